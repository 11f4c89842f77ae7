package linearize

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// This file is the partitioning. Ticks, supersedes, funds and ledger Queries couple the
// deals, so a history can't be split once and for all. Instead the search splits the open
// calls in each state, and tries only the group of the urgent one (a stubborn set):
//
//   - with a call that can come next go all that may not commute with it;
//   - with one that can't go some calls of which one must come before it.
//
// Any order of the rest of the history can be rearranged to start with one of the group.

// expansion is the working-out of one state's successors.
type expansion struct {
	*orderSearch
	from       *state
	candidates []candidate // for each open call
}

type candidate struct {
	effect                *effect // nil if it would get another reply
	tried, grouped, canGo bool
}

// successors lists the states that the search must try after this one.
func (s *orderSearch) successors(from *state) (next []*state) {
	if from.firstToReturn.kind == uncertain { // its lapse has passed
		return []*state{s.child(from, from.firstToReturn)}
	}
	s.scratch = slices.Grow(s.scratch[:0], len(from.open))[:len(from.open)]
	clear(s.scratch)
	c := expansion{s, from, s.scratch}
	group := append(make([]int, 0, 16), slices.Index(from.open, from.firstToReturn))
	c.candidates[group[0]].grouped = true
	for k := 0; k < len(group); k++ {
		if s.stops() {
			return nil
		}
		i := group[k]
		canGo, goesWith := c.companions(i)
		if c.candidates[i].canGo = canGo; canGo && from.open[i].readOnly && !s.everyOrder {
			return []*state{s.after(from, from.open[i], c.try(i))} // it changes nothing, so taking it now loses no order
		}
		for j := range c.candidates {
			if !c.candidates[j].grouped && (s.everyOrder || goesWith(j)) {
				c.candidates[j].grouped, group = true, append(group, j)
			}
		}
	}
	for _, i := range group {
		if c.candidates[i].canGo {
			next = append(next, s.after(from, from.open[i], c.try(i)))
		}
	}
	if next == nil {
		c.noteDeadEnd(group)
	}
	return next
}

// noteDeadEnd keeps the dead end that is furthest on, and blames a call whose reply is wrong there.
func (c *expansion) noteDeadEnd(group []int) {
	if old := c.furthest.state; old != nil && cmp.Or(c.from.firstToReturn.end-old.firstToReturn.end, c.from.depth-old.depth) <= 0 {
		return
	}
	wrong := slices.IndexFunc(group, func(i int) bool { return c.from.open[i].Reply != nil && c.try(i) == nil })
	c.furthest = impasse{c.from, c.from.open[group[max(wrong, 0)]]}
}

func (c *expansion) try(i int) *effect {
	if !c.candidates[i].tried {
		c.candidates[i].tried, c.candidates[i].effect = true, c.consider(c.from, c.from.open[i])
	}
	return c.candidates[i].effect
}

// companions reports whether an open call can come next, and which others go with it.
func (c *expansion) companions(i int) (canGo bool, goesWith func(int) bool) {
	open, now := c.from.open, c.from.now
	a := open[i]
	if a.kind == lapse {
		return true, func(j int) bool { return open[j].index == a.index }
	}
	if now < a.earliest || now > a.latest {
		return false, func(j int) bool { return now < a.earliest && open[j].ticks }
	}
	if then := now + a.advance(); a.ticks {
		if first := slices.IndexFunc(open, func(b *call) bool { return b != a && b.Reply != nil && b.kind == certain && b.latest < then }); first >= 0 {
			return false, func(j int) bool { return j == first }
		}
	}
	if lacking := c.ledgerLacks(a); lacking != 0 && len(c.known) == 0 {
		return false, func(j int) bool { return open[j].writesBalances&lacking != 0 }
	}
	if c.try(i) == nil {
		wouldChange := c.effectOf(c.from, a).deals
		return false, func(j int) bool { return enables(open[j], a, wouldChange) }
	}
	return true, func(j int) bool { return open[j].kind != lapse && c.coupled(i, j) }
}

// ledgerLacks names a party whose balance must change before a ledger Query can get its reply.
func (c *expansion) ledgerLacks(q *call) (lacking partySet) {
	if !q.readsLedger || q.Reply == nil || q.Reply.View == nil || !c.history.Profile.Compares(protocol.FieldView) {
		return 0
	}
	c.moveTo(c.from)
	for _, balances := range []map[string]int64{q.Reply.View.Net, c.net} {
		for name := range balances {
			if q.Reply.View.Net[name] != c.net[name] {
				lacking = max(lacking, partyBit(name))
			}
		}
	}
	return lacking
}

// enables reports whether b may change the reply that a would get.
func enables(b, a *call, wouldChange []effectOnDeal) bool {
	return !b.readOnly && (b.deals.intersects(a.deals) || b.writesBalances&a.readsBalances != 0 || a.readsLedger && b.writesBalances != 0 ||
		b.ticks && (b.eventsUnknown || a.ticks || a.readsLedger) ||
		a.ticks && (a.eventsUnknown || slices.ContainsFunc(wouldChange, func(d effectOnDeal) bool { return slices.Contains(b.deals, d.ID) })))
}

// coupled reports whether the order of a call that can come next and another open one may matter.
func (c *expansion) coupled(i, j int) bool {
	switch a, b := c.from.open[i], c.from.open[j]; {
	case a.deals.intersects(b.deals), a.writesBalances&b.readsBalances != 0, b.writesBalances&a.readsBalances != 0, b.readsLedger && (a.writesBalances != 0 || a.ticks):
		return true
	case b.ticks:
		return a.ticks || b.eventsUnknown || !c.timeless(i)
	case a.ticks && (a.eventsUnknown || b.readOnly):
		return a.eventsUnknown
	case a.ticks: // what b does now holds for later only if no other call can get at its deal first
		rival := func(other *call) bool { return other != b && !other.readOnly && other.deals.intersects(b.deals) }
		return !c.timeless(j) || slices.ContainsFunc(c.from.open, rival)
	}
	return false
}

// timeless reports whether an open call does the same before and after any Tick that it overlaps.
func (c *expansion) timeless(i int) bool {
	b := c.from.open[i]
	if b.Reply == nil || c.from.now < b.earliest || c.try(i) == nil || len(c.try(i).deals) == 0 {
		return false
	}
	c.moveTo(c.from)
	return !slices.ContainsFunc(c.try(i).deals, func(d effectOnDeal) bool {
		before := c.deals[d.ID].Deal
		return before != nil && before.Due <= b.latest || startsTurn(before, d.Deal) && !b.dueIrrelevant
	})
}
