// Package schedule finds races in a Go engine by running one call at a time, and choosing where each
// gives way to another. It is the controlled mode of props.Concurrent.
//
// It needs an engine that the command interleave has rewritten to call the functions in hooks.go,
// channels.go and sync.go. Those are exported for that code alone.
//
// A [Target] searches the schedules of a plan (search.go), each of which is a run (run.go). Only an
// access that conflicts with another call's is worth a preemption (conflict.go).
package schedule

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Target is an engine under the scheduler. It is a [linearize.Scheduler], and serves one caller at a time.
type Target struct {
	protocol.Target // for calls outside any schedule

	Preemptions int // the bound up to which every schedule of a race is run
	Counts

	fresh    func() protocol.Target
	patience time.Duration
	random   *rand.Rand
	passed   map[[32]byte]int // the plans that have passed, and up to which bound
	buffer   []access         // for one run after another
	// A run that seemed stuck stayed so on real threads, so later ones need not wait to be believed.
	reallyStuck bool
}

// Counts say how far a search went.
type Counts struct {
	Schedules int         // that were run
	Random    int         // of those, how many were drawn at random
	Exhausted map[int]int // how many races had every schedule run, by the bound on preemptions
	Cut       int         // races that had too many schedules for that
	// Inexact says why the engine's steps did not follow from the schedule alone, if so. The bound then doesn't hold.
	Inexact string
}

// New returns a target that takes a fresh one for each run. It gives up on a call that neither returns nor waits within the patience.
func New(fresh func() protocol.Target, seed int64, patience time.Duration) *Target {
	return &Target{
		Target: fresh(), Counts: Counts{Exhausted: map[int]int{}},
		fresh: fresh, patience: patience, random: rand.New(rand.NewPCG(uint64(seed), 0)), passed: map[[32]byte]int{},
	}
}

// Uncontrolled is the error for an engine that does something beyond the scheduler's control. It says what.
type Uncontrolled string

func (u Uncontrolled) Error() string { return string(u) }

// Interleave implements [linearize.Scheduler]. A schedule that the plan holds is run first.
func (t *Target) Interleave(ctx context.Context, plan traces.Transcript, judge func(traces.Transcript) (*linearize.Result, error)) (*linearize.Result, error) {
	if linearize.Restarts(plan) > 0 {
		return nil, Uncontrolled("the history has a restart")
	}
	s := newSearch(ctx, t, plan, judge)
	s.all()
	return s.result, s.err
}

// Play implements [protocol.Player], so that a call which waits for a lock that nobody will release fails at once.
func (t *Target) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	plan := traces.New(world, messages)
	history, err := newRun(t, plan, linearize.Waves(plan)).execute()
	var replies []protocol.Reply
	for _, step := range history.Steps {
		if step.Fault != nil {
			return history.Profile, replies, step.Fault
		}
		replies = append(replies, *step.Reply)
	}
	return history.Profile, replies, err
}

var rewritten sync.Map // of packages' paths

// Rewritten is called by each package that has been rewritten.
func Rewritten(path string) { rewritten.Store(path, true) }

// Built reports whether the command interleave built this program.
func Built() bool {
	built := os.Getenv("DEALVERIFY_INTERLEAVE") != "" // it may have found nothing to rewrite
	rewritten.Range(func(_, _ any) bool { built = true; return false })
	return built
}

// Controls returns an [Uncontrolled] unless the engine's package has been rewritten.
func Controls(engine protocol.Engine) error {
	kind := reflect.TypeOf(engine)
	if kind == nil {
		return nil
	}
	for kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	if _, ok := rewritten.Load(kind.PkgPath()); !ok {
		return Uncontrolled(fmt.Sprintf("the package of %s was not rewritten, since it uses cgo or lies outside the main module", kind))
	}
	return nil
}
