package props

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Fuzz lets go test -fuzz steer the generator by the engine's own code coverage. Each byte of an
// input is about one choice. A crasher is shrunk and saved, as by [Check].
func Fuzz[E protocol.Engine](f *testing.F, newEngine func(protocol.Init) E, options ...Option) {
	f.Helper()
	s := newSubject(f, newEngine, options)
	for _, input := range seeds() {
		f.Add(input)
	}
	if *traceFlag == "" {
		s.requireStrongSeeds(f)
	}
	minimizeBriefly()
	f.Fuzz(func(t *testing.T, input []byte) {
		run := s.generate(input)
		s.judge(t, traces.New(run.Init, run.Messages), run.Outcomes, "Found by fuzzing")
	})
}

func (s *subject) generate(input []byte) *generators.Run {
	choices := generators.Bytes(input)
	return generators.Generate(choices, s.generator(s.versions[choices.IntN(len(s.versions))]))
}

// requireStrongSeeds holds the seeds to the floor of a search, since the fuzzer judges each input alone.
func (s *subject) requireStrongSeeds(f *testing.F) {
	f.Helper()
	var tally checker.Tally
	for _, input := range seeds() {
		run := s.generate(input)
		result, err := checker.Check(s.target(), traces.New(run.Init, run.Messages), s.options)
		if err != nil || result.Failure != nil {
			return // that input's own test reports it
		}
		tally.Add(result)
	}
	s.requireStrength(f, &tally)
}

// minimizeBriefly lowers the default of -fuzzminimizetime. Dropping a byte shifts every later choice,
// so the fuzzer would spend its whole minute in vain on each interesting input.
func minimizeBriefly() {
	if limit := flag.Lookup("test.fuzzminimizetime"); limit != nil && limit.Value.String() == limit.DefValue {
		_ = limit.Value.Set("5x") // it is a valid count
	}
}

// seeds are the empty input, which spells an honest deal, and inputs long enough for a whole transcript.
func seeds() [][]byte {
	inputs := [][]byte{{}}
	random := rand.NewChaCha8([32]byte{})
	for range 32 {
		input := make([]byte, 1024)
		_, _ = random.Read(input) // it never fails
		inputs = append(inputs, input)
	}
	return inputs
}
