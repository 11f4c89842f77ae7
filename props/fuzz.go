package props

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Fuzz lets go test -fuzz steer the generator by the engine's own code coverage. Each byte of an
// input is about one choice. A crasher is shrunk and saved, as by [Check].
func Fuzz[E protocol.Engine](f *testing.F, newEngine func(protocol.Init) E, options ...Option) {
	f.Helper()
	s := newSubject(f, newEngine, options)
	addSeeds(f)
	minimizeBriefly()
	f.Fuzz(func(t *testing.T, input []byte) {
		choices := generators.Bytes(input)
		run := generators.Generate(choices, generators.Config{Version: s.versions[choices.IntN(len(s.versions))], Profile: s.profile})
		s.judge(t, traces.New(run.Init, run.Messages), run.Outcomes, "Found by fuzzing")
	})
}

// minimizeBriefly lowers the default of -fuzzminimizetime. Dropping a byte shifts every later choice,
// so the fuzzer would spend its whole minute in vain on each interesting input.
func minimizeBriefly() {
	if limit := flag.Lookup("test.fuzzminimizetime"); limit != nil && limit.Value.String() == limit.DefValue {
		_ = limit.Value.Set("5x") // it is a valid count
	}
}

// addSeeds adds the empty input, which spells an honest deal, and inputs long enough for a whole transcript.
func addSeeds(f *testing.F) {
	f.Add([]byte{})
	random := rand.NewChaCha8([32]byte{})
	for range 32 {
		input := make([]byte, 1024)
		_, _ = random.Read(input) // it never fails
		f.Add(input)
	}
}
