package explore

import (
	"iter"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
)

// A worldState is a world, packed: one local for each id. The ledger is the sum of the deals' parts of
// it, and the clock is always 0. The start is state 0.
type worldState = uint64

// slots is a state, unpacked.
type slots [maxDeals]dealStateID

func slotBits(deals int) uint { return uint(min(32, 64/deals)) }

// space puts a machine's deals together into worlds.
type space struct {
	*dealTable
	deals     int
	bits      uint
	symmetric bool // worlds that differ only in which deal has which id are one state, with its slots in falling order
}

func newSpace(m *dealTable, symmetric bool) space {
	return space{m, m.bounds.Deals, slotBits(m.bounds.Deals), symmetric}
}

func (sp *space) slot(s worldState, i int) dealStateID {
	return dealStateID(s>>(sp.bits*uint(i))) & sp.maxID
}

func (sp *space) withSlot(s worldState, i int, l dealStateID) worldState {
	shift := sp.bits * uint(i)
	return s&^(worldState(sp.maxID)<<shift) | worldState(l)<<shift
}

// unpack gives each slot's local, and its row in this world.
func (sp *space) unpack(s worldState, ids *slots, rows *[maxDeals]*row) {
	spent := 0
	for i := range sp.deals {
		ids[i] = sp.slot(s, i)
		spent += sp.entries[ids[i]].spent
	}
	for i := range sp.deals {
		e := sp.entries[ids[i]]
		rows[i] = &e.rows[spent-e.spent]
	}
}

// canonical is the one state that stands for s.
func (sp *space) canonical(s worldState) worldState {
	if !sp.symmetric {
		return s
	}
	var sorted slots
	for i := range sp.deals {
		l, j := sp.slot(s, i), i
		for ; j > 0 && sorted[j-1] < l; j-- {
			sorted[j] = sorted[j-1]
		}
		sorted[j] = l
	}
	s = 0
	for i := sp.deals - 1; i >= 0; i-- {
		s = s<<sp.bits | worldState(sorted[i])
	}
	return s
}

// mirrorsPrevious reports whether symmetry makes the moves of slot i the same as those of the slot before it.
func (sp *space) mirrorsPrevious(ids *slots, i int) bool {
	return sp.symmetric && i > 0 && ids[i] == ids[i-1]
}

// canSupersedeInto reports whether slot j is an unused id to try for a deal that supersedes the one in slot i.
func (sp *space) canSupersedeInto(ids *slots, i, j int) bool {
	return j != i && ids[j] == unused && (!sp.mirrorsPrevious(ids, j) || j-1 == i)
}

// stepAll is the k-th edge that every deal takes together.
func (sp *space) stepAll(rows *[maxDeals]*row, k int) (next worldState, broken monitor.Set) {
	for i := range sp.deals {
		e := &rows[i][everyDeal].edges[k]
		next, broken = next|worldState(e.to)<<(sp.bits*uint(i)), broken|e.broken
	}
	return next, broken
}

// transition is one transition of the graph.
type transition struct {
	next        worldState // not yet canonical; meaningless if broken has a fatal property
	letter      uint16
	accepted    bool
	broken      monitor.Set
	slot, other uint8
}

// transitionsFrom yields every transition from a state. [worker.expand] is its fast twin.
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
				if !yield(transition{sp.withSlot(s, i, e.to), e.letter, e.accepted, e.broken, uint8(i), 0}) {
					return
				}
			}
			for _, e := range rows[i][twoDeals].edges {
				for j := range sp.deals {
					if sp.canSupersedeInto(&ids, i, j) && !yield(transition{sp.withSlot(sp.withSlot(s, i, e.to), j, e.created), e.letter, e.accepted, e.broken, uint8(i), uint8(j)}) {
						return
					}
				}
			}
		}
		for k, e := range rows[0][everyDeal].edges {
			if next, broken := sp.stepAll(&rows, k); !yield(transition{next: next, letter: e.letter, accepted: e.accepted, broken: broken}) {
				return
			}
		}
	}
}

func (sp *space) survives(tr transition) bool { return tr.broken&sp.fatal == 0 }

// transcriber spells out a path as messages. Under symmetry it keeps track of which deal is in which slot.
type transcriber struct {
	space    *space
	ids      [maxDeals]int
	messages []protocol.Message
}

func (sp *space) newTranscriber() *transcriber {
	t := &transcriber{space: sp}
	for i := range t.ids {
		t.ids[i] = i
	}
	return t
}

func (t *transcriber) take(tr transition) {
	sp := t.space
	t.messages = append(t.messages, sp.letters[tr.letter].to(t.ids[tr.slot], t.ids[tr.other]))
	for s, i := tr.next, 1; sp.symmetric && i < sp.deals; i++ {
		for j := i; j > 0 && sp.slot(s, j-1) < sp.slot(s, j); j-- {
			s = sp.withSlot(sp.withSlot(s, j-1, sp.slot(s, j)), j, sp.slot(s, j-1))
			t.ids[j-1], t.ids[j] = t.ids[j], t.ids[j-1]
		}
	}
}
