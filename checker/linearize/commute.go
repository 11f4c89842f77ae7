package linearize

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// This file is the partitioning. Ticks, supersedes, funds and ledger Queries couple the
// deals, so a history can't be split once and for all. Instead the search splits the open
// calls in each state, and tries only the group of the first to return (a stubborn set):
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

// candidate is what is known of one open call in the state.
type candidate struct {
	effect                *effect // nil if it would get another reply
	tried, grouped, canGo bool
}

// usualGroupSize is room enough for most groups, which then need no allocation.
const usualGroupSize = 16

// successors lists the states that the search must try after this one.
func (s *orderSearch) successors(from *state) (next []*state) {
	if from.firstToReturn.kind == uncertain { // its lapse has passed
		return []*state{s.child(from, from.firstToReturn)}
	}
	s.scratch = slices.Grow(s.scratch[:0], len(from.open))[:len(from.open)]
	clear(s.scratch)
	x := expansion{s, from, s.scratch}
	first := slices.Index(from.open, from.firstToReturn)
	x.candidates[first].grouped = true
	group := append(make([]int, 0, usualGroupSize), first)
	for k := 0; k < len(group); k++ {
		if s.stops() {
			return nil
		}
		i := group[k]
		canGo, goesWith := x.companions(i)
		x.candidates[i].canGo = canGo
		if canGo && from.open[i].readOnly && !s.everyOrder {
			return []*state{s.after(from, from.open[i], x.try(i))} // it changes nothing, so taking it now loses no order
		}
		for j := range x.candidates {
			if !x.candidates[j].grouped && (s.everyOrder || goesWith(j)) {
				x.candidates[j].grouped = true
				group = append(group, j)
			}
		}
	}
	for _, i := range group {
		if x.candidates[i].canGo {
			next = append(next, s.after(from, from.open[i], x.try(i)))
		}
	}
	if next == nil {
		x.noteDeadEnd(group)
	}
	return next
}

// noteDeadEnd keeps the dead end that is furthest on, and blames a call whose reply is wrong there.
func (x *expansion) noteDeadEnd(group []int) {
	if old := x.furthest.state; old != nil && cmp.Or(x.from.firstToReturn.end-old.firstToReturn.end, x.from.depth-old.depth) <= 0 {
		return
	}
	wrong := slices.IndexFunc(group, func(i int) bool { return x.from.open[i].Reply != nil && x.try(i) == nil })
	x.furthest = impasse{x.from, x.from.open[group[max(wrong, 0)]]}
}

func (x *expansion) try(i int) *effect {
	if !x.candidates[i].tried {
		x.candidates[i].effect = x.consider(x.from, x.from.open[i])
		x.candidates[i].tried = true
	}
	return x.candidates[i].effect
}

// companions reports whether an open call can come next, and which others go with it.
func (x *expansion) companions(i int) (canGo bool, goesWith func(int) bool) {
	open, now := x.from.open, x.from.now
	a := open[i]
	if a.kind == lapse {
		return true, func(j int) bool { return open[j].index == a.index }
	}
	if now < a.earliest || now > a.latest {
		return false, func(j int) bool { return now < a.earliest && open[j].ticks }
	}
	if a.ticks {
		then := now + a.advance()
		mustPrecede := func(b *call) bool { return b != a && b.Reply != nil && b.kind == certain && b.latest < then }
		if first := slices.IndexFunc(open, mustPrecede); first >= 0 {
			return false, func(j int) bool { return j == first }
		}
	}
	if lacking := x.ledgerLacks(a); lacking != 0 && len(x.known) == 0 {
		return false, func(j int) bool { return open[j].writesBalances&lacking != 0 }
	}
	if x.try(i) == nil {
		wouldChange := x.effectOf(x.from, a).deals
		return false, func(j int) bool { return enables(open[j], a, wouldChange) }
	}
	return true, func(j int) bool { return open[j].kind != lapse && x.coupled(i, j) }
}

// ledgerLacks names a party whose balance must change before a ledger Query can get its reply.
func (x *expansion) ledgerLacks(q *call) (lacking partySet) {
	if !q.readsLedger || q.Reply == nil || q.Reply.View == nil || !x.history.Profile.Compares(protocol.FieldView) {
		return 0
	}
	x.moveTo(x.from)
	for _, balances := range []map[string]int64{q.Reply.View.Net, x.net} {
		for name := range balances {
			if q.Reply.View.Net[name] != x.net[name] {
				lacking = max(lacking, partyBit(name)) // any one will do, but not one that hangs on the map's order
			}
		}
	}
	return lacking
}

// enables reports whether b may change the reply that a would get.
func enables(b, a *call, wouldChange []effectOnDeal) bool {
	switch {
	case b.readOnly:
		return false
	case b.deals.intersects(a.deals):
		return true
	case b.writesBalances&a.readsBalances != 0, a.readsLedger && b.writesBalances != 0:
		return true
	case b.ticks && (b.eventsUnknown || a.ticks || a.readsLedger):
		return true
	case a.ticks: // b may save a deal that the Tick would close
		return a.eventsUnknown || slices.ContainsFunc(wouldChange, func(d effectOnDeal) bool { return slices.Contains(b.deals, d.ID) })
	}
	return false
}

// coupled reports whether the order of a call that can come next and another open one may matter.
func (x *expansion) coupled(i, j int) bool {
	switch a, b := x.from.open[i], x.from.open[j]; {
	case a.deals.intersects(b.deals):
		return true
	case a.writesBalances&b.readsBalances != 0, b.writesBalances&a.readsBalances != 0:
		return true
	case b.readsLedger && (a.writesBalances != 0 || a.ticks):
		return true
	case b.ticks:
		return a.ticks || b.eventsUnknown || !x.timeless(i)
	case a.ticks && (a.eventsUnknown || b.readOnly):
		return a.eventsUnknown
	case a.ticks: // what b does now holds for later only if no other call can get at its deal first
		rival := func(other *call) bool { return other != b && !other.readOnly && other.deals.intersects(b.deals) }
		return !x.timeless(j) || slices.ContainsFunc(x.from.open, rival)
	}
	return false
}

// timeless reports whether an open call does the same before and after any Tick that it overlaps.
func (x *expansion) timeless(i int) bool {
	b := x.from.open[i]
	if b.Reply == nil || x.from.now < b.earliest || x.try(i) == nil || len(x.try(i).deals) == 0 {
		return false
	}
	x.moveTo(x.from)
	return !slices.ContainsFunc(x.try(i).deals, func(d effectOnDeal) bool {
		switch before := x.deals[d.ID]; {
		case before.closesBy(b.latest): // a Tick may close it first
			return true
		case d.newDue:
			return !b.dueIrrelevant
		}
		return d.closesBy(b.latest) // it may be overdue as it enters a state with a time-out
	})
}
