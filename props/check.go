package props

import (
	"flag"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Beside the comparison with the model, the second run of oracle_secrecy adds little, so few transcripts get one.
const secondRunEvery = 12

// Check generates -rapid.checks transcripts for each version, and judges the engine's replies to
// them. newEngine returns an empty world. With -v, a pass says what it reached.
func Check[E protocol.Engine](t *testing.T, newEngine func(protocol.Init) E, options ...Option) {
	t.Helper()
	s := newSubject(t, newEngine, options)
	if *traceFlag != "" {
		s.replay(t, *traceFlag)
		return
	}
	var stop atomic.Bool
	var running sync.WaitGroup
	lanes := make([]lane, len(s.versions))
	for i, version := range s.versions {
		running.Go(func() { lanes[i].run(t, s, version, &stop) })
		if !s.parallel {
			running.Wait()
		}
	}
	running.Wait()
	for _, l := range lanes {
		if l.err != nil {
			t.Fatal("props: ", l.err)
		}
		if l.found != nil {
			s.shrinkAndFail(t, t.Name(), l.found, fmt.Sprintf("Found at check %d", l.Transcripts))
		}
	}
	for _, l := range lanes {
		if wanted := checksWanted(); l.Transcripts < max(1, wanted) {
			t.Fatalf("props: %d checks ran, and -rapid.checks asks for %d", l.Transcripts, wanted)
		}
		r := report.New(s.name, &l.Tally, s.options.Known)
		r.Seconds = l.elapsed.Seconds()
		conclude(t, r)
	}
}

// checksWanted is how many checks rapid has been asked for.
func checksWanted() int {
	checks, _ := strconv.Atoi(flag.Lookup("rapid.checks").Value.String()) // an integer flag
	if testing.Short() {
		return checks / 5
	}
	return checks
}

// lane checks one version.
type lane struct {
	checker.Tally
	found   *checker.Result
	err     error
	elapsed time.Duration
}

// run never fails within rapid, whose shrinker takes a hundred times as many runs as that of transcripts.
func (l *lane) run(t *testing.T, s *subject, version protocol.Version, stop *atomic.Bool) {
	config := generators.Config{Version: version, Profile: s.profile, Guide: new(generators.Guide)}
	target, start := s.target(), time.Now()
	rapid.Check(quiet{t}, func(choices *rapid.T) {
		if stop.Load() {
			return
		}
		run, options := generators.Generate(generators.Rapid(choices), config), s.options
		options.Expected = run.Outcomes
		options.SingleRun = options.SingleRun || !options.PropertiesOnly && l.Transcripts%secondRunEvery != 0
		result, err := checker.Check(target, traces.New(run.Init, run.Messages), options)
		if l.err = err; err == nil {
			l.Add(result)
			config.Guide.Learn(run, result.Judged, result.EndedBy())
		}
		if err != nil || result.Failure != nil {
			l.found = result
			stop.Store(true)
		}
	})
	l.elapsed = time.Since(start)
}

// quiet keeps rapid from announcing a pass, which is not its to judge, and from seeing the
// test's deadline, near which it would stop early.
type quiet struct{ *testing.T }

func (quiet) Logf(string, ...any) {}

// Failed hides the test's earlier failures, at which rapid would end it.
func (quiet) Failed() bool { return false }
