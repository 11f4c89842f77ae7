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
	plain := newSpace(s.machine, false) // under symmetry, a path back to a state may have swapped two deals
	for depth, level := range s.levels {
		for _, from := range slices.Sorted(level.all()) {
			if err := s.crew.limit(); err != nil {
				return nil, err
			}
			for slot := range s.deals {
				c := component[s.slot(from, slot)]
				if c == 0 {
					continue
				}
				if loop := plain.loop(from, func(next state) bool { return component[s.slot(next, slot)] == c }); loop != nil {
					t := s.trailTo(from, depth)
					t.space = &plain
					for _, mv := range loop {
						t.take(mv)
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

func (m *machine) ticks(letter uint16) bool {
	return m.letters[letter].message.Type() == protocol.TypeTick
}

// loop returns a shortest path with a Tick from a state back to itself, through states that are allowed.
func (sp *space) loop(start state, allowed func(state) bool) []move {
	type node struct {
		state  state
		ticked bool
	}
	paths := map[node][]move{{start, false}: nil}
	for queue := []node{{start, false}}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for mv := range sp.moves(from.state) {
			to := node{mv.next, from.ticked || sp.ticks(mv.letter)}
			if _, known := paths[to]; known || !sp.survives(mv) || !allowed(mv.next) {
				continue
			}
			paths[to], queue = append(slices.Clip(paths[from]), mv), append(queue, to)
			if to == (node{start, true}) {
				return paths[to]
			}
		}
	}
	return nil
}

// tickingComponents numbers, from 1, the strongly connected components of open locals that have a Tick inside.
func (m *machine) tickingComponents() map[local]int {
	successors := make([][]local, m.expanded)
	var ticks [][2]local
	for from, e := range m.locals[:m.expanded] {
		if e.model == nil || e.model.State.Closed() {
			continue
		}
		for i := range e.rows {
			for s := range scopes {
				for _, edge := range e.rows[i][s].edges {
					if edge.to >= local(m.expanded) {
						continue
					}
					if s == everyDeal && m.ticks(edge.letter) {
						ticks = append(ticks, [2]local{local(from), edge.to})
					}
					if edge.to != local(from) {
						successors[from] = append(successors[from], edge.to)
					}
				}
			}
		}
	}
	component, ticking, result := components(successors), map[int]bool{}, map[local]int{}
	for _, tick := range ticks {
		if component[tick[0]] == component[tick[1]] {
			ticking[component[tick[0]]] = true
		}
	}
	for l, c := range component {
		if ticking[c] {
			result[local(l)] = c
		}
	}
	return result
}

// components is Tarjan's algorithm. It gives each node the number, from 1, of its strongly connected component.
func components(successors [][]local) []int {
	component, low := make([]int, len(successors)), make([]int, len(successors))
	var stack []local
	var visited int
	var visit func(v local)
	visit = func(v local) {
		visited++
		order, height := visited, len(stack)
		low[v], stack = order, append(stack, v)
		for _, w := range successors[v] {
			if low[w] == 0 {
				visit(w)
			}
			if component[w] == 0 {
				low[v] = min(low[v], low[w])
			}
		}
		if low[v] == order {
			for _, w := range stack[height:] {
				component[w] = order
			}
			stack = stack[:height]
		}
	}
	for v := range successors {
		if low[v] == 0 {
			visit(local(v))
		}
	}
	return component
}
