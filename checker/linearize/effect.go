package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// effect is what the model makes of a call, given the deals, the clock and the balances that it reads.
type effect struct {
	key     uint64 // of what it read
	match   match
	now     int64
	deals   []effectOnDeal
	credits []credit
}

type effectOnDeal struct {
	*model.Deal
	timeOut
	hash   uint64 // of all but its due
	newDue bool   // counted from the clock at the call
}

// match says how a recorded reply compares with the model's.
type match int

const (
	differs match = iota
	agrees
	unjudgeable // the order ends here, at a known difference or an omitted feature
)

// effectsCached is how many effects each call remembers. The search is depth-first, so it soon needs them again or never.
const effectsCached = 3

// effectOf remembers the latest few effects of each call, which most states share.
func (s *orderSearch) effectOf(from *state, c *call) *effect {
	read := s.read(from, c.Message)
	for _, e := range c.effects {
		if e != nil && e.key == read.key {
			return e
		}
	}
	o := s.tryOn(read, c.Message)
	e := &effect{key: read.key, match: s.compare(from, c, o), now: o.Now, deals: make([]effectOnDeal, len(o.Deals))}
	o.EachCredit(func(party string, cash int64) { e.credits = append(e.credits, credit{party, cash}) })
	for i, d := range o.Deals {
		e.deals[i].Deal = d
		if e.match == agrees {
			isNew := s.deals[d.ID].Deal == nil
			e.deals[i] = effectOnDeal{Deal: d, timeOut: timeOutOf(s.init.Rules(), d), hash: hashDeal(d), newDue: isNew || o.RestartsDeadline()}
		}
	}
	copy(c.effects[1:], c.effects[:])
	c.effects[0] = e
	return e
}

func (s *orderSearch) compare(from *state, c *call, o *model.Outcome) match {
	profile := s.history.Profile
	if o.Omitted(c.Message, profile) != "" {
		return unjudgeable
	}
	var differences []checker.Difference
	if c.Reply != nil && !checker.Agree(o.Nearest(c.Reply, profile), c.Reply, profile) {
		if len(s.known) == 0 {
			return differs
		}
		differences = checker.Compare(c.Message, o, c.Reply, profile)
	}
	known, _ := s.known.At(differences, o.Rules, func() *custom.Step { // a broken condition waives nothing
		return lastStep(s.transcript(append(from.path(), c)))
	})
	switch {
	case slices.ContainsFunc(differences, func(d checker.Difference) bool { return known.Waives(d) == nil }):
		return differs
	case slices.ContainsFunc(differences, func(d checker.Difference) bool { return !d.Cosmetic() }), known.Silences(o.Rules) != nil:
		return unjudgeable
	}
	return agrees
}

// lastStep is the end of an order, as a waiver's condition reads it.
func lastStep(order traces.Transcript) (last *custom.Step) {
	run := watch.Start(order.Init, custom.Property{}) // one that may read any deal
	for _, step := range order.Steps {
		last = run.Step(step.Message, step.Reply)
	}
	return last
}

// consider returns what an open call would do if it came next, or nil if it can't.
// It records in s.excused the longest order that ends at an unjudgeable call.
func (s *orderSearch) consider(from *state, c *call) *effect {
	if c.kind == cutoff {
		return &effect{match: agrees, now: from.now}
	}
	e := s.effectOf(from, c)
	if e.match == unjudgeable && (s.excused == nil || from.depth > s.excused.state.depth) {
		s.excused = &impasse{from, c}
	}
	if e.match != agrees || c.kind == indeterminate && len(e.deals) == 0 && e.now == from.now {
		return nil
	}
	return e
}

// after is the state that a call's effect leads to.
func (s *orderSearch) after(from *state, c *call, e *effect) *state {
	s.moveTo(from)
	next := s.child(from, c)
	next.happened = c.kind != cutoff
	next.now = e.now
	next.hash ^= hashClock(from.now) ^ hashClock(e.now)
	next.credits = e.credits
	next.changes = make([]change, len(e.deals))
	for i, d := range e.deals {
		before := s.deals[d.ID]
		after := hashedDeal{Deal: d.Deal, timeOut: d.timeOut, hash: d.hash, dueIrrelevant: before.dueIrrelevant}
		if d.newDue {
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

// take returns the state after an open call, or nil if the call can't come next. Like consider, it may set s.excused.
func (s *orderSearch) take(from *state, c *call) *state {
	if e := s.consider(from, c); e != nil {
		return s.after(from, c, e)
	}
	return nil
}
