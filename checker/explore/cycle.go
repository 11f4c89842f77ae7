package explore

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/protocol"
)

// findCycle looks, in a search that has finished, for a run with endless ticks that keeps a deal
// open: a cycle of the graph with a Tick on it.
//
// Along such a cycle the open deal goes round a cycle of its own. So the strongly connected
// components of one deal's states say which worlds can lie on one, and only those are searched.
func (s *search) findCycle(g *goal) (*Finding, error) {
	component := finite.TickingComponents(s.expanded, s.openArcs)
	if slices.Max(component) == 0 {
		return nil, nil
	}
	plain := newSpace(s.dealTable, false) // under symmetry, a path back to a state may have swapped two deals
	for depth, level := range s.levels {
		for _, from := range slices.Sorted(level.all()) {
			if err := s.workers.stopped(); err != nil {
				return nil, err
			}
			for slot := range s.deals {
				c := component[s.slot(from, slot)]
				if c == 0 {
					continue
				}
				if loop := plain.loop(from, func(next worldState) bool { return component[s.slot(next, slot)] == c }); loop != nil {
					t := s.transcribeTo(from, depth)
					t.space = &plain
					for _, tr := range loop {
						t.take(tr)
					}
					f := s.finding(g, s.replay(g, t.messages))
					f.Loop = len(loop)
					f.Detail = fmt.Sprintf("messages %d to %d can be repeated for ever, and %s stays open", depth+1, len(t.messages), dealID(t.ids[slot]))
					return f, nil
				}
			}
		}
	}
	return nil, nil
}

func (t *dealTable) isTick(letter uint16) bool {
	return t.letters[letter].message.Type() == protocol.TypeTick
}

// loop returns a shortest path with a Tick from a state back to itself, through states that are allowed.
func (sp *space) loop(start worldState, allowed func(worldState) bool) []transition {
	edges := func(from worldState) iter.Seq2[transition, worldState] {
		return func(yield func(transition, worldState) bool) {
			for tr := range sp.transitionsFrom(from) {
				if sp.survives(tr) && allowed(tr.next) && !yield(tr, tr.next) {
					return
				}
			}
		}
	}
	return finite.Loop(start, edges, func(tr transition) bool { return sp.isTick(tr.letter) })
}

// openArcs yields the edges that leave the open states of one deal.
func (t *dealTable) openArcs(yield func(finite.Arc) bool) {
	for from, entry := range t.entries[:t.expanded] {
		if !entry.isOpen() {
			continue
		}
		for i := range entry.rows {
			for s := range scopes {
				for _, e := range entry.rows[i][s].edges {
					isTaken := e.to < dealStateID(t.expanded) && !e.waits
					if isTaken && !yield(finite.Arc{From: dealStateID(from), To: e.to, IsTick: s == everyDeal && t.isTick(e.letter)}) {
						return
					}
				}
			}
		}
	}
}
