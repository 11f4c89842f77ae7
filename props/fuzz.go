package props

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/loop"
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
	drills := s.drillSeeds()
	for _, input := range slices.Sorted(maps.Keys(drills)) {
		f.Add([]byte(input))
	}
	if *traceFlag == "" {
		s.requireStrongSeeds(f)
	}
	minimizeBriefly()
	failed := false
	f.Fuzz(func(t *testing.T, input []byte) {
		defer func() { failed = failed || t.Failed() }()
		run := s.generate(input)
		if drill := drills[string(input)]; drill != nil {
			if failed {
				t.Skip("an earlier input has failed, and a drill takes long to shrink")
			}
			run = drill()
		}
		s.judge(t, traces.New(run.Init, run.Messages), run.Outcomes, "Found by fuzzing")
	})
}

func (s *subject) generate(input []byte) *generators.Run {
	choices := generators.Bytes(input)
	return generators.Generate(choices, s.generator(s.versions[choices.IntN(len(s.versions))]))
}

// drillSeeds has an input for each drill of each version. Any change to one makes it an ordinary input,
// so the fuzzer plays each drill once, and spends no more time on runs of that size.
func (s *subject) drillSeeds() map[string]func() *generators.Run {
	seeds := map[string]func() *generators.Run{}
	for _, version := range s.versions {
		for i, drill := range generators.Drills() {
			if !loop.Affords(s.options, drill) {
				continue
			}
			seeds[fmt.Sprintf("drill %02d of %s", i, version)] = func() *generators.Run {
				return drill.Generate(generators.Seeded(uint64(i)), s.generator(version))
			}
		}
	}
	return seeds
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
