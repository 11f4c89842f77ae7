package props

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/schedule"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const interleaveCommand = "github.com/dealverify/dealverify/cmd/interleave"

// A round is one search under the scheduler. Two clients are cheap, and most races need only one preemption, so those come first.
type round struct {
	clients, historiesPerCheck int
	deep                       bool // up to -props.preemptions, rather than one
}

var rounds = []round{{2, 10, false}, {3, 1, false}, {2, 10, true}, {3, 1, true}}

// counting is a scheduler that adds up what all the rounds have checked.
type counting struct {
	*schedule.Target
	total linearize.Report
}

// Interleave implements [linearize.Scheduler].
func (c *counting) Interleave(ctx context.Context, plan traces.Transcript, judge func(traces.Transcript) (*linearize.Result, error)) (*linearize.Result, error) {
	result, err := c.Target.Interleave(ctx, plan, judge)
	if err == nil {
		c.total.Counts.Add(result)
		result.AddTo(&c.total.Tally)
	}
	return result, err
}

// addRound adds what only a search knows.
func (c *counting) addRound(found *linearize.Report) {
	total := &c.total
	total.Elapsed += found.Elapsed
	for scene, n := range found.Scenes {
		total.Scenes[scene] += n
	}
	if total.Pairs == 0 {
		total.Pairs, total.MissedPairs = found.Pairs, slices.Clone(found.MissedPairs)
	}
	total.MissedPairs = slices.DeleteFunc(total.MissedPairs, func(pair string) bool { return !slices.Contains(found.MissedPairs, pair) })
	total.PairsOverlapped = total.Pairs - len(total.MissedPairs)
}

// scheduled returns the engine under the scheduler, and else why that can't be.
func (s *subject) scheduled(seed int64) (*schedule.Target, error) {
	if *preemptionsFlag < 1 {
		return nil, errors.New("-props.preemptions must be at least 1")
	}
	checked := *s
	var uncontrolled error
	checked.newEngine = func(world protocol.Init) protocol.Engine {
		engine := s.newEngine(world)
		uncontrolled = schedule.Controls(engine)
		return engine
	}
	world := protocol.Init{Version: s.versions[0]}
	if s.dialect != nil {
		world = s.dialect.Init()
	}
	_, _, err := protocol.Play(checked.target(), world, nil)
	if err != nil {
		return nil, err
	}
	target := schedule.New(func() protocol.Target { return s.inProcess() }, seed, patience())
	target.Preemptions = *preemptionsFlag
	return target, uncontrolled
}

// searchSchedules ends the test if it finds a race. It returns the report of a pass, or else why real threads must be used.
func (s *subject) searchSchedules(t *testing.T, config linearize.Config) (pass *report.Report, fallBack string) {
	t.Helper()
	target, err := s.scheduled(config.Seed)
	if err != nil {
		return nil, whyUncontrolled(t, err)
	}
	all := &counting{Target: target, total: linearize.Report{Scenes: map[string]int{}}}
	config.Target = all
	checks, histories := config.Checks, 0
	for _, round := range rounds {
		config.Clients, config.Checks = round.clients, checks*round.historiesPerCheck
		target.Preemptions = 1
		if round.deep {
			target.Preemptions = *preemptionsFlag
		}
		found, err := linearize.Search(s.savingDrafts(t), config)
		if err != nil {
			return nil, whyUncontrolled(t, err)
		}
		all.addRound(found)
		histories += found.Histories // without the runs that shrank a failure
		if found.Found != nil {
			s.failConcurrent(t, found.Found, fmt.Sprintf("Found in %s, at history %d (-rapid.seed=%d)", report.Seconds(all.total.Elapsed.Seconds()), histories, config.Seed))
		}
		if found.Incomplete != "" && found.Incomplete != linearize.NoOverlap { // calls without a conflict need no overlap
			t.Fatal("props:", found.Incomplete)
		}
	}
	if target.Inexact != "" {
		return nil, target.Inexact
	}
	pass = s.concurrentReport(&all.total, config.Seed)
	pass.Schedules = bound(target)
	return pass, ""
}

// rerunSchedules runs a history under its own schedule and then under every other, and ends the test if one fails.
// Without a result, it says why real threads must be used.
func (s *subject) rerunSchedules(t *testing.T, history traces.Transcript) (pass *linearize.Result, fallBack string) {
	t.Helper()
	target, err := s.scheduled(history.Meta.Seed)
	if err != nil {
		return nil, whyUncontrolled(t, err)
	}
	result, err := linearize.Rerun(t.Context(), linearize.Config{Target: target, Options: s.options}, history, func(*linearize.Result) {})
	switch {
	case err != nil:
		return nil, whyUncontrolled(t, err)
	case result.Failed():
		failure := report.HistoryFailure(result)
		failure.Story = []string{fmt.Sprintf("It failed under schedule %d. The first is the trace's own, if it has one.", target.Schedules)}
		t.Fatal(renderFailure(failure))
	case target.Inexact != "":
		return nil, target.Inexact
	case target.Cut > 0:
		return nil, "a race has too many schedules to run them all"
	case result.Incomplete != "" && result.Incomplete != linearize.NoOverlap && result.Ordered.Omitted == "":
		t.Fatal("props:", result.Incomplete)
	}
	return result, ""
}

// bound says how far a search that passed went.
func bound(target *schedule.Target) string {
	text := fmt.Sprintf("every one with up to %s, in %s; %s in all, of which %s at random",
		describe.Count(target.Preemptions, "preemption"), describe.Count(target.Exhausted[target.Preemptions], "different race"),
		describe.Number(target.Schedules), describe.Number(target.Random))
	if target.Cut > 0 {
		text += fmt.Sprintf("; %s had too many to run them all", describe.Count(target.Cut, "other race"))
	}
	return text
}

// whyUncontrolled ends the test at any other error.
func whyUncontrolled(t *testing.T, err error) string {
	t.Helper()
	var why schedule.Uncontrolled
	if !errors.As(err, &why) {
		t.Fatal("props:", err)
	}
	return string(why)
}

// sayRealThreads makes sure that a user who asked for the scheduler learns that it was not used.
func sayRealThreads(t *testing.T, why string) (note string) {
	note = "the schedule is not controlled, so real threads are used: " + why
	fmt.Printf("props: %s: %s\n", t.Name(), note) // a log would show only with -v
	return note
}
