package linearize

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// This file is the partial-order reduction, by stubborn sets. Ticks, supersedes, funds and ledger
// Queries couple the deals, so a history can't be split once and for all. Instead, in each state
// the set starts with the open call that returns first, and is closed under two rules:
//
//   - for an enabled call, which can come next, add every call that is dependent on it;
//   - for a disabled call, add calls of which one must come before it (a necessary enabling set).
//
// Any order of the rest of the history can be rearranged to start with a call of the set.

// expansion is the working-out of one state's successors.
type expansion struct {
	*orderSearch
	from       *state
	candidates []candidate // for each open call
}

// candidate is what is known of one open call in the state.
type candidate struct {
	effect                *effect // nil if it would get another reply
	tried, inSet, enabled bool
}

// usualSetSize is room enough for most stubborn sets, which then need no allocation.
const usualSetSize = 16

// successors lists the states that the search must try after this one.
func (s *orderSearch) successors(from *state) (next []*state) {
	if from.firstToReturn.kind == indeterminate { // its cutoff has been placed, so it never happened
		return []*state{s.child(from, from.firstToReturn)}
	}
	s.scratch = slices.Grow(s.scratch[:0], len(from.open))[:len(from.open)]
	clear(s.scratch)
	x := expansion{s, from, s.scratch}
	first := slices.Index(from.open, from.firstToReturn)
	x.candidates[first].inSet = true
	stubborn := append(make([]int, 0, usualSetSize), first)
	for k := 0; k < len(stubborn); k++ {
		if s.stops() {
			return nil
		}
		i := stubborn[k]
		enabled, mustAdd := x.closureOf(i)
		x.candidates[i].enabled = enabled
		if enabled && from.open[i].readOnly && !s.everyOrder {
			return []*state{s.after(from, from.open[i], x.effectAt(i))} // it changes nothing, so taking it now loses no order
		}
		for j := range x.candidates {
			if !x.candidates[j].inSet && (s.everyOrder || mustAdd(j)) {
				x.candidates[j].inSet = true
				stubborn = append(stubborn, j)
			}
		}
	}
	for _, i := range stubborn {
		if x.candidates[i].enabled {
			next = append(next, s.after(from, from.open[i], x.effectAt(i)))
		}
	}
	if next == nil {
		x.noteDeadEnd(stubborn)
	}
	return next
}

// noteDeadEnd keeps the dead end that is furthest on, and blames a call whose reply is wrong there.
func (x *expansion) noteDeadEnd(stubborn []int) {
	if old := x.furthest.state; old != nil && !x.from.isFurtherThan(old) {
		return
	}
	wrong := slices.IndexFunc(stubborn, func(i int) bool { return x.from.open[i].Reply != nil && x.effectAt(i) == nil })
	if wrong < 0 {
		wrong = 0 // no reply is wrong, so blame the first to return
	}
	x.furthest = impasse{x.from, x.from.open[stubborn[wrong]]}
}

func (s *state) isFurtherThan(other *state) bool {
	return cmp.Or(s.firstToReturn.end-other.firstToReturn.end, s.depth-other.depth) > 0
}

// effectAt considers the i-th open call, once.
func (x *expansion) effectAt(i int) *effect {
	if !x.candidates[i].tried {
		x.candidates[i].effect = x.consider(x.from, x.from.open[i])
		x.candidates[i].tried = true
	}
	return x.candidates[i].effect
}

// closureOf reports whether an open call is enabled, and which others a stubborn set with it must have.
func (x *expansion) closureOf(i int) (enabled bool, mustAdd func(int) bool) {
	open, now := x.from.open, x.from.now
	a := open[i]
	if a.kind == cutoff {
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
	if party := x.mismatchedParty(a); party != 0 && len(x.known) == 0 {
		return false, func(j int) bool { return open[j].writesBalances&party != 0 }
	}
	if x.effectAt(i) == nil {
		wouldChange := x.effectOf(x.from, a).deals
		return false, func(j int) bool { return enables(open[j], a, wouldChange) }
	}
	return true, func(j int) bool { return open[j].kind != cutoff && x.dependent(i, j) }
}

// mismatchedParty names a party whose balance must change before a ledger Query can get its reply.
func (x *expansion) mismatchedParty(q *call) (party partySet) {
	if !q.readsLedger || q.Reply == nil || q.Reply.View == nil || !x.history.Profile.Compares(protocol.FieldView) {
		return 0
	}
	x.moveTo(x.from)
	for _, balances := range []map[string]int64{q.Reply.View.Net, x.net} {
		for name := range balances {
			if q.Reply.View.Net[name] != x.net[name] {
				party = max(party, partyBit(name)) // one party is enough; max picks the same one whatever the map's order
			}
		}
	}
	return party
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

// dependent reports whether the order of an enabled call and another open one may matter.
func (x *expansion) dependent(i, j int) bool {
	switch a, b := x.from.open[i], x.from.open[j]; {
	case a.deals.intersects(b.deals):
		return true
	case a.writesBalances&b.readsBalances != 0, b.writesBalances&a.readsBalances != 0:
		return true
	case b.readsLedger && (a.writesBalances != 0 || a.ticks):
		return true
	case b.ticks:
		return a.ticks || b.eventsUnknown || !x.commutesWithTicks(i)
	case a.ticks && a.eventsUnknown:
		return true
	case a.ticks && b.readOnly:
		return false
	case a.ticks: // what b does now holds for later only if no other call can get at its deal first
		rival := func(other *call) bool { return other != b && !other.readOnly && other.deals.intersects(b.deals) }
		return !x.commutesWithTicks(j) || slices.ContainsFunc(x.from.open, rival)
	}
	return false
}

// commutesWithTicks reports whether an open call does the same before and after any Tick that it overlaps.
func (x *expansion) commutesWithTicks(i int) bool {
	b := x.from.open[i]
	if b.Reply == nil || x.from.now < b.earliest || x.effectAt(i) == nil || len(x.effectAt(i).deals) == 0 {
		return false
	}
	x.moveTo(x.from)
	return !slices.ContainsFunc(x.effectAt(i).deals, func(d effectOnDeal) bool {
		switch before := x.deals[d.ID]; {
		case before.closesBy(b.latest): // a Tick may close it first
			return true
		case d.newDue:
			return !b.dueIrrelevant
		}
		return d.closesBy(b.latest) // it may be overdue as it enters a state with a time-out
	})
}
