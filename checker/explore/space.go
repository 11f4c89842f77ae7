package explore

import (
	"iter"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
)

// A state is a world, packed: one local for each id. The ledger is the sum of the deals' parts of
// it, and the clock is always 0. The start is state 0.
type state = uint64

// slots is a state, unpacked.
type slots [maxDeals]local

func slotBits(deals int) uint { return uint(min(32, 64/deals)) }

// space puts a machine's deals together into worlds.
type space struct {
	*machine
	deals     int
	bits      uint
	symmetric bool // worlds that differ only in which deal has which id are one state, with its slots in falling order
}

func newSpace(m *machine, symmetric bool) space {
	return space{m, m.bounds.Deals, slotBits(m.bounds.Deals), symmetric}
}

func (sp *space) slot(s state, i int) local { return local(s>>(sp.bits*uint(i))) & sp.limit }

func (sp *space) with(s state, i int, l local) state {
	shift := sp.bits * uint(i)
	return s&^(state(sp.limit)<<shift) | state(l)<<shift
}

// unpack gives each slot's local, and its row in this world.
func (sp *space) unpack(s state, locals *slots, rows *[maxDeals]*row) {
	spent := 0
	for i := range sp.deals {
		locals[i] = sp.slot(s, i)
		spent += sp.locals[locals[i]].spent
	}
	for i := range sp.deals {
		e := sp.locals[locals[i]]
		rows[i] = &e.rows[spent-e.spent]
	}
}

// canonical is the one state that stands for s.
func (sp *space) canonical(s state) state {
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
		s = s<<sp.bits | state(sorted[i])
	}
	return s
}

// repeats reports whether symmetry makes the moves of slot i the same as those of the slot before it.
func (sp *space) repeats(locals *slots, i int) bool {
	return sp.symmetric && i > 0 && locals[i] == locals[i-1]
}

// vacant reports whether slot j is an unused id to try for a deal that supersedes the one in slot i.
func (sp *space) vacant(locals *slots, i, j int) bool {
	return j != i && locals[j] == unused && (!sp.repeats(locals, j) || j-1 == i)
}

// shared is the k-th edge that every deal takes together.
func (sp *space) shared(rows *[maxDeals]*row, k int) (next state, broken monitor.Set) {
	for i := range sp.deals {
		e := &rows[i][everyDeal].edges[k]
		next, broken = next|state(e.to)<<(sp.bits*uint(i)), broken|e.broken
	}
	return next, broken
}

// move is one transition of the graph.
type move struct {
	next        state // not yet canonical; meaningless if broken has a fatal property
	letter      uint16
	accepted    bool
	broken      monitor.Set
	slot, other uint8
}

// moves yields every transition from a state. [worker.expand] is its fast twin.
func (sp *space) moves(s state) iter.Seq[move] {
	return func(yield func(move) bool) {
		var locals slots
		var rows [maxDeals]*row
		sp.unpack(s, &locals, &rows)
		for i := range sp.deals {
			if sp.repeats(&locals, i) {
				continue
			}
			for _, e := range rows[i][oneDeal].edges {
				if !yield(move{sp.with(s, i, e.to), e.letter, e.accepted, e.broken, uint8(i), 0}) {
					return
				}
			}
			for _, e := range rows[i][twoDeals].edges {
				for j := range sp.deals {
					if sp.vacant(&locals, i, j) && !yield(move{sp.with(sp.with(s, i, e.to), j, e.created), e.letter, e.accepted, e.broken, uint8(i), uint8(j)}) {
						return
					}
				}
			}
		}
		for k, e := range rows[0][everyDeal].edges {
			if next, broken := sp.shared(&rows, k); !yield(move{next: next, letter: e.letter, accepted: e.accepted, broken: broken}) {
				return
			}
		}
	}
}

func (sp *space) survives(mv move) bool { return mv.broken&sp.fatal == 0 }

// trail spells out a path as messages. Under symmetry it keeps track of which deal is in which slot.
type trail struct {
	space    *space
	ids      [maxDeals]int
	messages []protocol.Message
}

func (sp *space) newTrail() *trail {
	t := &trail{space: sp}
	for i := range t.ids {
		t.ids[i] = i
	}
	return t
}

func (t *trail) take(mv move) {
	sp := t.space
	t.messages = append(t.messages, sp.letters[mv.letter].to(t.ids[mv.slot], t.ids[mv.other]))
	for s, i := mv.next, 1; sp.symmetric && i < sp.deals; i++ {
		for j := i; j > 0 && sp.slot(s, j-1) < sp.slot(s, j); j-- {
			s = sp.with(sp.with(s, j-1, sp.slot(s, j)), j, sp.slot(s, j-1))
			t.ids[j-1], t.ids[j] = t.ids[j], t.ids[j-1]
		}
	}
}
