package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
)

// Conflict says why no order explains a history. Calls are given by their indexes in it.
type Conflict struct {
	Step     int   // the call that no order gets past
	Relevant []int // those that a reader needs, in the order of their starts
	// Waves are the groups of relevant calls that overlapped.
	Waves [][]int
	// DeadEnds has every order if Exhaustive is set, and otherwise the one that gets furthest.
	DeadEnds   []DeadEnd
	Exhaustive bool
}

// DeadEnd is an order of calls, and the next call, whose reply it does not explain.
type DeadEnd struct {
	Order       []int // only the calls that overlap others, and of a long history the last few
	Step        int
	Rule        *model.Rule
	Differences []checker.Difference
}

// The limits on what a reader is shown.
const (
	shortHistory     = 40 // a history of up to so many calls is shown whole
	mostOrdersShown  = 6
	mostCallsInOrder = 8
)

func (s *orderSearch) explain(r *Result) *Conflict {
	c := &Conflict{Step: s.furthest.call.index}
	c.gather(r, s.concerned(s.furthest))
	if len(r.History.Steps) <= shortHistory && r.Unknown == 0 && !s.narrowed {
		c.Exhaustive = s.listDeadEnds(c, s.root)
	}
	if !c.Exhaustive {
		c.DeadEnds = []DeadEnd{s.deadEnd(c, s.furthest)}
	}
	return c
}

// gather picks the relevant calls: all of a short history, and otherwise those
// that overlap the call at which it is stuck, concern its deals or restart the target.
func (c *Conflict) gather(r *Result, concerned nameSet) {
	last := r.spans[c.Step]
	relevant := func(i int) bool {
		step, span := r.History.Steps[i], r.spans[i]
		switch {
		case last.end.before(span.start):
			return false
		case len(r.spans) <= shortHistory, step.Call != nil && step.Call.Restart, span.overlaps(last) && span.end.phase != never:
			return true
		}
		return footprintOf(&step, &r.History, nil).deals.intersects(concerned)
	}
	for _, i := range slices.Concat(waves(r.spans)...) {
		if relevant(i) {
			c.Relevant = append(c.Relevant, i)
		}
	}
	// Of too many, those around the call stay.
	after := slices.Index(c.Relevant, c.Step) + shortHistory/2
	c.Relevant = c.Relevant[:min(after, len(c.Relevant))]
	c.Relevant = c.Relevant[max(0, len(c.Relevant)-shortHistory):]
	shown := make([]span, len(c.Relevant))
	for k, i := range c.Relevant {
		shown[k] = r.spans[i]
	}
	for _, w := range waves(shown) {
		if len(w) > 1 {
			c.Waves = append(c.Waves, c.Relevant[w[0]:w[0]+len(w)])
		}
	}
}

// listDeadEnds tries every order, and reports false if there are too many to read.
func (s *orderSearch) listDeadEnds(c *Conflict, from *state) bool {
	for _, next := range from.open {
		if to := s.take(from, next); to == nil {
			c.DeadEnds = append(c.DeadEnds, s.deadEnd(c, impasse{state: from, call: next}))
		} else if !s.listDeadEnds(c, to) {
			return false
		}
		if len(c.DeadEnds) > mostOrdersShown {
			return false
		}
	}
	return true
}

func (s *orderSearch) deadEnd(c *Conflict, at impasse) DeadEnd {
	outcome := s.outcomeOf(at.state, at.call.Message)
	end := DeadEnd{Step: at.call.index, Rule: outcome.Decision}
	raced := slices.Concat(c.Waves...)
	for _, earlier := range at.state.path() {
		if slices.Contains(raced, earlier.index) {
			end.Order = append(end.Order, earlier.index)
		}
	}
	end.Order = end.Order[max(0, len(end.Order)-mostCallsInOrder):]
	if at.call.Reply != nil {
		end.Differences = checker.Compare(at.call.Message, outcome, at.call.Reply, s.history.Profile)
	}
	if len(end.Differences) > 0 {
		end.Rule = end.Differences[0].Rules[0]
		// Who is sent a message follows from the rest.
		end.Differences = append(end.Differences[:1], slices.DeleteFunc(end.Differences[1:], checker.Difference.Cosmetic)...)
		return end
	}
	end.Differences = []checker.Difference{{
		Field:    "now",
		Expected: fmt.Sprintf("a clock from %d to %d, by the times and deadlines that other replies show", at.call.earliest, at.call.latest),
		Got:      fmt.Sprintf("a clock of %d, and no Tick that can come first", at.state.now),
	}}
	return end
}
