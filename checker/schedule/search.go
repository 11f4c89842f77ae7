package schedule

import (
	"cmp"
	"context"
	"crypto/sha256"
	"reflect"
	"slices"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/traces"
)

const (
	mostSchedules = 20_000 // of one race
	// A random schedule may preempt at any access, and so finds some races whose conflict lies within a library.
	mostRandomPreemptions = 2
	// Two calls seldom need a second preemption, so they get a smaller sample of those.
	pairSampleShare = 4
)

// A turn lets a call run until it is preempted at a place or, without one, until it returns or has to wait.
type turn struct {
	call int // its index in the plan
	place
}

// place is the nth time in a turn that a call comes to a site.
type place struct {
	site  string
	visit int
}

// search runs one plan under many schedules.
type search struct {
	*Target
	ctx    context.Context
	plan   traces.Transcript
	waves  [][]int
	judge  func(traces.Transcript) (*linearize.Result, error)
	judged map[string][]traces.Transcript // the histories that have passed, by their order of starts and returns

	result *linearize.Result
	err    error
}

func newSearch(ctx context.Context, t *Target, plan traces.Transcript, judge func(traces.Transcript) (*linearize.Result, error)) *search {
	return &search{Target: t, ctx: ctx, plan: plan, waves: linearize.Waves(plan), judge: judge, judged: map[string][]traces.Transcript{}}
}

func (s *search) over() bool {
	return s.err != nil || s.result != nil && (s.result.Failed() || s.result.Incomplete != "" || s.ctx.Err() != nil)
}

// all searches each race of the plan in turn, while the calls of the others come one at a time.
func (s *search) all() {
	first := s.newRun()
	if s.plan.Scheduled() {
		first.wanted = savedTurns(s.plan)
	}
	s.try(first)
	key := planKey(s.plan)
	bound, passed := s.passed[key]
	for _, race := range s.waves {
		if len(race) == 1 {
			continue
		}
		if !passed || bound < s.Preemptions {
			s.exhaust(race, sites{})
		}
		s.tryAtRandom(race, first.accessesIn(race))
	}
	if !s.over() {
		s.passed[key] = max(bound, s.Preemptions)
	}
}

func planKey(plan traces.Transcript) [32]byte {
	text := sha256.New()
	plan.Meta = traces.Meta{}
	_ = traces.Write(text, plan) // a hash takes everything
	return [32]byte(text.Sum(nil))
}

func (s *search) newRun() *run { return newRun(s.Target, s.plan, s.waves) }

// try executes a run, and judges its history unless an earlier one had the same replies and overlap.
func (s *search) try(r *run) {
	r.accesses = s.buffer[:0]
	history, err := r.execute()
	s.buffer = r.accesses
	s.Schedules++
	s.Inexact = cmp.Or(s.Inexact, r.inexact)
	if err != nil {
		s.err = err
		return
	}
	if slices.ContainsFunc(s.judged[string(r.order)], func(passed traces.Transcript) bool { return slices.EqualFunc(passed.Steps, history.Steps, sameAnswer) }) {
		return
	}
	s.judged[string(r.order)] = append(s.judged[string(r.order)], history)
	result, err := s.judge(history)
	if err != nil || s.result == nil || result.Failed() || result.Incomplete != "" || result.Overlapped > s.result.Overlapped {
		s.result, s.err = result, err
	}
}

func sameAnswer(a, b traces.Step) bool {
	return a.Fault == b.Fault && reflect.DeepEqual(a.Reply, b.Reply)
}

// exhaust runs every schedule of a race up to the bound, those with the fewest preemptions first.
// It starts over whenever a run shows a new site to be worth a preemption.
func (s *search) exhaust(race []int, known sites) {
	var queues [][][]turn // by the number of preemptions
	startOver := func() {
		queues = make([][][]turn, max(s.Preemptions, mostRandomPreemptions)+1)
		queues[0] = [][]turn{nil}
	}
	startOver()
	for runs := 0; !s.over(); runs++ {
		preemptions := slices.IndexFunc(queues[:s.Preemptions+1], func(q [][]turn) bool { return len(q) > 0 })
		if preemptions < 0 {
			s.Exhausted[s.Preemptions]++
			s.sample(race, known, slices.Concat(queues...), runs)
			return
		}
		if runs == mostSchedules {
			s.Cut++
			return
		}
		r := s.tryTurns(race, known, queues[preemptions][0])
		queues[preemptions] = queues[preemptions][1:]
		switch {
		case s.over():
		case learn(r.accesses):
			startOver()
		default:
			r.branch(queues[preemptions:])
		}
	}
}

func (s *search) tryTurns(race []int, known sites, wanted []turn) *run {
	r := s.newRun()
	r.focus, r.sites, r.wanted = race, known, wanted
	s.try(r)
	if !s.over() && (r.strayed || len(r.taken) < len(r.wanted)) {
		s.Inexact = cmp.Or(s.Inexact, "the engine took other steps when a schedule was run again")
	}
	return r
}

// sample runs so many of the schedules just beyond the bound, so that a deeper race need not wait for a search of them all.
func (s *search) sample(race []int, known sites, beyond [][]turn, count int) {
	if len(race) == 2 {
		count /= pairSampleShare
	}
	for _, i := range s.random.Perm(len(beyond))[:min(count, len(beyond))] {
		s.Random++
		s.tryTurns(race, known, beyond[i])
		if s.over() {
			s.Preemptions = mostRandomPreemptions // the smaller plans that come next may need as many
			return
		}
	}
}

// branch queues the schedules that follow the run as far as it was told, and then differ from it by one choice.
// The first queue is for those with no more preemptions than the run's.
func (r *run) branch(queues [][][]turn) {
	for _, f := range r.forks {
		before := slices.Clip(r.taken[:f.turn])
		switch preempts := f.site != ""; {
		case !preempts && f.turn >= len(r.wanted):
			queues[0] = append(queues[0], append(before, turn{call: f.other}))
		case preempts && f.turn >= len(r.wanted)-1 && len(queues) > 1:
			queues[1] = append(queues[1], append(before, turn{r.taken[f.turn].call, f.place}, turn{call: f.other}))
		}
	}
}

// tryAtRandom runs one schedule whose preemptions fall anywhere among so many accesses.
func (s *search) tryAtRandom(race []int, accesses int) {
	if s.over() {
		return
	}
	if accesses == 0 {
		s.err = Uncontrolled("the engine's calls ran no rewritten code")
		return
	}
	r := s.newRun()
	r.focus, r.sites = race, sites{}
	for range 1 + s.random.IntN(mostRandomPreemptions) {
		r.preemptAt = append(r.preemptAt, s.random.IntN(accesses))
	}
	s.Random++
	s.try(r)
	if s.err != nil || !s.result.Failed() {
		return
	}
	// Fewer of its preemptions may do. The bound rises, since the smaller plans that come next may need as many.
	s.Preemptions = max(s.Preemptions, mostRandomPreemptions)
	found, stops := s.result, sites{}
	for _, t := range r.taken {
		stops.named(t.site).switches = true
	}
	s.result, s.judged = nil, map[string][]traces.Transcript{}
	s.exhaust(race, stops)
	if s.err == nil && !s.result.Failed() {
		s.result = found
	}
}

// savedTurns is the schedule that a history holds, for the calls that overlap another.
func savedTurns(history traces.Transcript) (turns []turn) {
	for _, t := range history.Turns() {
		turns = append(turns, turn{t.Step, place{t.Stop.At, t.Stop.Visit}})
	}
	return turns
}
