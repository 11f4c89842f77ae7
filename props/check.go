package props

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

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
		if l.found != nil {
			s.shrinkAndFail(t, t.Name(), l.found, time.Now(), fmt.Sprintf("Found at check %d", l.Transcripts))
		}
	}
	for _, l := range lanes {
		if l.err != nil {
			t.Fatal("props:", l.err)
		}
	}
	for _, l := range lanes {
		if l.Transcripts == 0 {
			t.Fatalf("props: 0 checks ran, since -rapid.checks is %d", checksWanted())
		}
		r := report.New(s.name, &l.Tally, s.options.Known)
		r.Seconds = l.elapsed.Seconds()
		conclude(t, r)
	}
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
	start := time.Now()
	target := s.target()
	search := loop.NewLane(s.generator(version))
	check := func(choices generators.Choices) {
		if stop.Load() {
			return
		}
		trial := search.TryNth(l.Transcripts, target, choices, s.options)
		if trial.Err == nil {
			trial.Learn(&l.Tally)
		}
		if !trial.Passed() {
			l.found, l.err = trial.Result, trial.Err
			stop.Store(true)
		}
	}
	refuseFailFile := func(err error) {
		l.err = err
		stop.Store(true)
	}
	rapid.Check(quiet{t, refuseFailFile}, func(choices *rapid.T) { check(generators.Rapid(choices)) })
	// With -short, rapid runs fewer than are wanted, or none.
	for seed := seedWanted(); l.Transcripts < checksWanted() && !stop.Load(); {
		check(generators.Seeded(uint64(seed), uint64(l.Transcripts)))
	}
	l.elapsed = time.Since(start)
}

// quiet keeps rapid from announcing a pass, which is not its to judge, and from seeing the
// test's deadline, near which it would stop early.
type quiet struct {
	*testing.T
	refuseFailFile func(error)
}

// Logf drops all but the news that -rapid.failfile could not be read.
func (q quiet) Logf(format string, args ...any) {
	cause, ignored := strings.CutPrefix(fmt.Sprintf(format, args...), "[rapid] ignoring fail file: ")
	if ignored && flagValue[string]("rapid.failfile") != "" {
		q.refuseFailFile(failFileError(cause))
	}
}

// Failed hides the test's earlier failures, at which rapid would end it.
func (quiet) Failed() bool { return false }
