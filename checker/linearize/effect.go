package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
)

// effect is what the model makes of a call, given the deals, the clock and the balances that it reads.
type effect struct {
	key     uint64 // of what it read
	verdict verdict
	now     int64
	deals   []effectOnDeal
	credits []credit
}

type effectOnDeal struct {
	*model.Deal
	hash uint64 // of all but its due
}

type verdict int

const (
	differs verdict = iota
	agrees
	excused // the order ends here, at a known difference or an omitted feature
)

// effectOf remembers the latest few effects of each call, which most states share.
func (s *orderSearch) effectOf(from *state, c *call) *effect {
	key := s.read(from, c.Message).key
	for _, e := range c.effects {
		if e != nil && e.key == key {
			return e
		}
	}
	o := s.try(from, c.Message)
	e := &effect{key: key, verdict: s.compare(c, o), now: o.Now, credits: creditsOf(o), deals: make([]effectOnDeal, len(o.Deals))}
	for i, d := range o.Deals {
		if e.deals[i].Deal = d; e.verdict == agrees {
			e.deals[i].hash = hashDeal(d)
		}
	}
	copy(c.effects[1:], c.effects[:])
	c.effects[0] = e
	return e
}

func (s *orderSearch) compare(c *call, o *model.Outcome) verdict {
	profile := s.history.Profile
	if profile.Excludes(c.Message, o.Reply.Error) != "" {
		return excused
	}
	if c.Reply != nil && !checker.Agree(&o.Reply, c.Reply, profile) {
		if len(s.known) == 0 {
			return differs
		}
		differences := checker.Compare(c.Message, o, c.Reply, profile)
		if slices.ContainsFunc(differences, func(d checker.Difference) bool { return s.known.Waives(d) == nil }) {
			return differs
		}
		if slices.ContainsFunc(differences, func(d checker.Difference) bool { return !d.Cosmetic() }) {
			return excused
		}
	}
	if s.known.Silences(o.Rules) != nil {
		return excused
	}
	return agrees
}

// consider returns what an open call would do if it came next, or nil if it can't.
func (s *orderSearch) consider(from *state, c *call) *effect {
	if c.kind == lapse {
		return &effect{verdict: agrees, now: from.now}
	}
	e := s.effectOf(from, c)
	if e.verdict == excused && (s.excused == nil || from.depth > s.excused.state.depth) {
		s.excused = &impasse{from, c}
	}
	if e.verdict != agrees || c.kind == uncertain && len(e.deals) == 0 && e.now == from.now {
		return nil
	}
	return e
}

// startsTurn reports whether a deal gets a new due.
func startsTurn(before, after *model.Deal) bool {
	return !after.State.Closed() && (before == nil || turnOf(before.State) != turnOf(after.State))
}

// after is the state that a call's effect leads to.
func (s *orderSearch) after(from *state, c *call, e *effect) *state {
	s.moveTo(from)
	next := s.child(from, c)
	next.happened, next.now, next.credits, next.changes = c.kind != lapse, e.now, e.credits, make([]change, len(e.deals))
	next.hash ^= mix(1, from.now) ^ mix(1, e.now)
	for i, d := range e.deals {
		before := s.deals[d.ID]
		after := hashedDeal{Deal: d.Deal, hash: d.hash, dueIrrelevant: before.dueIrrelevant}
		if startsTurn(before.Deal, d.Deal) {
			after.dueIrrelevant = c.dueIrrelevant
		}
		if !after.dueIrrelevant && !d.State.Closed() {
			after.hash = mix(d.hash, d.Due)
		}
		next.changes[i] = change{before, after}
		next.hash ^= before.hash ^ after.hash
	}
	return next
}

// take returns the state after an open call, or nil if the call can't come next.
func (s *orderSearch) take(from *state, c *call) *state {
	if e := s.consider(from, c); e != nil {
		return s.after(from, c, e)
	}
	return nil
}

// child is the state in which the call is out of the way, and has changed nothing.
func (s *orderSearch) child(from *state, c *call) *state {
	next := &state{parent: from, depth: from.depth + 1, call: c, next: from.next, now: from.now, hash: from.hash ^ mix(0, int64(c.start))}
	next.open = slices.DeleteFunc(slices.Clone(from.open), func(open *call) bool { return open == c })
	s.admit(next)
	return next
}

// admit opens the calls that started before any open one returned.
func (s *orderSearch) admit(to *state) {
	for _, c := range to.open {
		if to.firstToReturn == nil || c.end < to.firstToReturn.end {
			to.firstToReturn = c
		}
	}
	for ; to.next < len(s.calls) && (to.firstToReturn == nil || s.calls[to.next].start < to.firstToReturn.end); to.next++ {
		c := s.calls[to.next]
		if to.open = append(to.open, c); to.firstToReturn == nil || c.end < to.firstToReturn.end {
			to.firstToReturn = c
		}
	}
}
