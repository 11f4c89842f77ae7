package explore

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// findCycle looks, in a search that has finished, for a run with endless ticks that keeps a deal
// open: a cycle of the graph with a Tick on it.
//
// Along such a cycle the open deal goes round a cycle of its own. So the strongly connected
// components of one deal's states say which worlds can lie on one, and only those are searched.
func (s *search) findCycle(g *goal) (*Finding, error) {
	component := s.tickingComponents()
	if len(component) == 0 {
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
	type node struct {
		state  worldState
		ticked bool
	}
	paths := map[node][]transition{{start, false}: nil}
	for queue := []node{{start, false}}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for tr := range sp.transitionsFrom(from.state) {
			to := node{tr.next, from.ticked || sp.isTick(tr.letter)}
			if _, known := paths[to]; known || !sp.survives(tr) || !allowed(tr.next) {
				continue
			}
			paths[to] = append(slices.Clip(paths[from]), tr)
			queue = append(queue, to)
			if to == (node{start, true}) {
				return paths[to]
			}
		}
	}
	return nil
}

// tickingComponents numbers, from 1, the strongly connected components of open deal states that have a Tick inside.
func (t *dealTable) tickingComponents() map[dealStateID]int {
	successors := make([][]dealStateID, t.expanded)
	type tickEdge struct{ from, to dealStateID }
	var ticks []tickEdge
	for from, e := range t.entries[:t.expanded] {
		if e.model == nil || e.model.State.Closed() {
			continue
		}
		for i := range e.rows {
			for s := range scopes {
				for _, dealEdge := range e.rows[i][s].edges {
					if dealEdge.to >= dealStateID(t.expanded) {
						continue
					}
					if s == everyDeal && t.isTick(dealEdge.letter) {
						ticks = append(ticks, tickEdge{dealStateID(from), dealEdge.to})
					}
					if dealEdge.to != dealStateID(from) {
						successors[from] = append(successors[from], dealEdge.to)
					}
				}
			}
		}
	}
	component := components(successors)
	ticking := map[int]bool{}
	for _, tick := range ticks {
		if component[tick.from] == component[tick.to] {
			ticking[component[tick.from]] = true
		}
	}
	result := map[dealStateID]int{}
	for id, c := range component {
		if ticking[c] {
			result[dealStateID(id)] = c
		}
	}
	return result
}
