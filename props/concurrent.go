package props

import (
	"fmt"
	"testing"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/schedule"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const (
	concurrentClients = 4
	rerunsPerCheck    = 10 // a saved race is short, and shows only now and then
	// On a busy machine, calls that take a microsecond may need many tries to overlap at all.
	overlapPatience = time.Minute
)

// Concurrent races clients on the engine, whose Handle must be safe for concurrent callers, and checks
// that -rapid.checks histories, spread over the versions, are linearizable. It never passes unless some calls
// really overlapped. Run it with -race too: the clients of a race share nothing that would hide a data race.
//
// In a test that the command interleave has built, it controls the schedule: it runs one call at a time, tries
// every schedule with up to -props.preemptions preemptions, and saves a failing one with the trace.
func Concurrent[E protocol.Engine](t *testing.T, newEngine func(protocol.Init) E, options ...Option) {
	t.Helper()
	s := newSubject(t, newEngine, options)
	if *traceFlag != "" {
		s.replay(t, *traceFlag)
		return
	}
	config := linearize.Config{
		Target: s.target(), Versions: s.versions, Dialect: s.dialect, Options: s.options,
		Clients: concurrentClients, Checks: max(len(s.versions), checksWanted()), Seed: seedWanted(),
	}
	var notes []string
	if schedule.Built() {
		pass, fallBack := s.searchSchedules(t, config)
		if pass != nil {
			conclude(t, pass)
			return
		}
		notes = append(notes, sayRealThreads(t, fallBack))
	}
	for began := time.Now(); ; config.Seed++ {
		found, err := linearize.Search(s.savingDrafts(t), config)
		switch {
		case err != nil:
			t.Fatal("props:", err)
		case found.Found != nil:
			s.failConcurrent(t, found.Found, fmt.Sprintf("Found at check %d (-rapid.seed=%d)", found.Histories, config.Seed))
		case found.Incomplete == linearize.NoOverlap && time.Since(began) < overlapPatience:
			continue
		case found.Incomplete != "":
			t.Fatal("props:", found.Incomplete)
		default:
			r := s.concurrentReport(found, config.Seed)
			r.Notes = append(r.Notes, notes...)
			conclude(t, r)
			return
		}
	}
}

func (s *subject) concurrentReport(found *linearize.Report, seed int64) *report.Report {
	r := report.New(s.name, &found.Tally, s.options.Known)
	r.Seed, r.Seconds, r.Moves, r.Concurrency = seed, found.Elapsed.Seconds(), found.Scenes, &found.Counts
	return r
}

func (s *subject) failConcurrent(t *testing.T, found *linearize.Counterexample, story string) {
	t.Helper()
	if plain := found.Sequential; plain != nil {
		plain.Transcript.Meta.Target = s.name
		saveAndFail(t, t.Name(), report.Shrunk(plain, story), plain.Transcripts()...)
	}
	failure := report.ShrunkHistory(found, story)
	failure.Transcript.Meta.Target = s.name
	saveAndFail(t, t.Name(), failure, failure.Transcript)
}

// rerun replays a concurrent history many times with the same overlap. It returns the feature that the engine omits, if any,
// and whether the schedule was controlled.
func (s *subject) rerun(t *testing.T, history traces.Transcript, tally *checker.Tally) (omitted string, controlled bool) {
	t.Helper()
	if schedule.Built() {
		result, fallBack := s.rerunSchedules(t, history)
		if result != nil {
			tally.Add(result.Ordered)
			return string(result.Ordered.Omitted), true
		}
		sayRealThreads(t, fallBack)
	}
	config := linearize.Config{Target: s.target(), Options: s.options, Checks: rerunsPerCheck * max(1, checksWanted())}
	for began := time.Now(); ; {
		result, err := linearize.Rerun(t.Context(), config, history, func(r *linearize.Result) { tally.Add(r.Ordered) })
		switch {
		case err != nil:
			t.Fatal("props:", err)
		case result.Failed():
			t.Fatal(renderFailure(report.HistoryFailure(result)))
		case result.Incomplete == "" || result.Ordered.Omitted != "":
			return string(result.Ordered.Omitted), false
		case result.Incomplete != linearize.NoOverlap || time.Since(began) > overlapPatience:
			t.Fatal("props:", result.Incomplete)
		}
	}
}
