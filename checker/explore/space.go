package explore

import (
	"iter"

	"github.com/dealverify/dealverify/internal/monitor"
)

// A worldState is a world, packed: a slot with a [dealStateID] for each deal. The ledger is the sum
// of the deals' parts of it, and the clock always reads [finite.Now].
type worldState = uint64

// emptyWorld is the start, in which every id is unused.
const emptyWorld worldState = 0

// slots is a state, unpacked.
type slots [maxDeals]dealStateID

// slotBits shares out a worldState's 64 bits. A dealStateID has only 32.
func slotBits(deals int) uint { return uint(min(32, 64/deals)) }

// space puts a table's deals together into worlds.
type space struct {
	*dealTable
	deals     int
	bits      uint
	symmetric bool // worlds that differ only in which deal has which id are one state, with its slots in falling order
}

func newSpace(t *dealTable, symmetric bool) space {
	return space{t, t.bounds.Deals, slotBits(t.bounds.Deals), symmetric}
}

func (sp *space) slot(s worldState, i int) dealStateID {
	return dealStateID(s>>(sp.bits*uint(i))) & sp.slotMask
}

func (sp *space) withSlot(s worldState, i int, id dealStateID) worldState {
	shift := sp.bits * uint(i)
	return s&^(worldState(sp.slotMask)<<shift) | worldState(id)<<shift
}

// superseded is the world after the edge has replaced the deal in slot i with a new one in slot j.
func (sp *space) superseded(s worldState, i, j int, e dealEdge) worldState {
	return sp.withSlot(sp.withSlot(s, i, e.to), j, e.created)
}

// unpack gives each slot's deal state, and its edges given what C1 has spent in the other deals.
func (sp *space) unpack(s worldState, ids *slots, rows *[maxDeals]*row) {
	spent := 0
	for i := range sp.deals {
		ids[i] = sp.slot(s, i)
		spent += sp.entries[ids[i]].spent
	}
	for i := range sp.deals {
		e := sp.entries[ids[i]]
		spentElsewhere := spent - e.spent
		rows[i] = &e.rows[spentElsewhere]
	}
}

// canonical is the one state that stands for s. It takes an insertion sort, the quickest for so few slots.
func (sp *space) canonical(s worldState) worldState {
	if !sp.symmetric {
		return s
	}
	var sorted slots
	for i := range sp.deals {
		id := sp.slot(s, i)
		j := i
		for ; j > 0 && sorted[j-1] < id; j-- {
			sorted[j] = sorted[j-1]
		}
		sorted[j] = id
	}
	s = 0
	for i := sp.deals - 1; i >= 0; i-- {
		s = s<<sp.bits | worldState(sorted[i])
	}
	return s
}

// mirrorsPrevious reports whether symmetry makes the transitions of slot i the same as those of the slot before it.
func (sp *space) mirrorsPrevious(ids *slots, i int) bool {
	return sp.symmetric && i > 0 && ids[i] == ids[i-1]
}

// canSupersedeInto reports whether slot j is an unused id to try for a deal that supersedes the one in slot i.
// Under symmetry all unused slots are alike, so only the first that is not i is tried.
func (sp *space) canSupersedeInto(ids *slots, i, j int) bool {
	return j != i && sp.entries[ids[j]].model == nil && (!sp.mirrorsPrevious(ids, j) || j-1 == i)
}

// stepAll takes the k-th of the edges that every deal takes together. A Tick that one of them waits for is not sent.
func (sp *space) stepAll(rows *[maxDeals]*row, k int) (next worldState, broken monitor.Set, isSent bool) {
	for i := range sp.deals {
		e := &rows[i][everyDeal].edges[k]
		if e.waits {
			return 0, 0, false
		}
		next |= worldState(e.to) << (sp.bits * uint(i))
		broken |= e.broken
	}
	return next, broken, true
}

// transition is one message in one world.
type transition struct {
	next        worldState // not yet canonical; meaningless if broken has a fatal property
	letter      uint16
	accepted    bool
	broken      monitor.Set
	slot, other uint8 // of the deal that it is sent to, and of the one that it opens
}

func (e dealEdge) leadingTo(next worldState, slot, other int) transition {
	return transition{next: next, letter: e.letter, accepted: e.accepted, broken: e.broken, slot: uint8(slot), other: uint8(other)}
}

// transitionsFrom yields every transition from a state. [expander.expand] is an optimized copy; keep the two in step.
func (sp *space) transitionsFrom(s worldState) iter.Seq[transition] {
	return func(yield func(transition) bool) {
		var ids slots
		var rows [maxDeals]*row
		sp.unpack(s, &ids, &rows)
		for i := range sp.deals {
			if sp.mirrorsPrevious(&ids, i) {
				continue
			}
			for _, e := range rows[i][oneDeal].edges {
				if !yield(e.leadingTo(sp.withSlot(s, i, e.to), i, 0)) {
					return
				}
			}
			for _, e := range rows[i][twoDeals].edges {
				for j := range sp.deals {
					if sp.canSupersedeInto(&ids, i, j) && !yield(e.leadingTo(sp.superseded(s, i, j, e), i, j)) {
						return
					}
				}
			}
		}
		for k, e := range rows[0][everyDeal].edges {
			next, broken, isSent := sp.stepAll(&rows, k)
			if isSent && !yield(transition{next: next, letter: e.letter, accepted: e.accepted, broken: broken}) {
				return
			}
		}
	}
}

func (sp *space) survives(tr transition) bool { return tr.broken&sp.fatal == 0 }
