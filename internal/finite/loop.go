package finite

import (
	"iter"
	"slices"
)

// Loop returns a shortest path with a Tick from a state back to itself, or nil. edges yields each edge with where it leads.
func Loop[State comparable, Edge any](start State, edges func(State) iter.Seq2[Edge, State], isTick func(Edge) bool) []Edge {
	type node struct {
		state  State
		ticked bool
	}
	paths := map[node][]Edge{{start, false}: nil}
	for queue := []node{{start, false}}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for edge, next := range edges(from.state) {
			to := node{next, from.ticked || isTick(edge)}
			if _, known := paths[to]; known {
				continue
			}
			paths[to] = append(slices.Clip(paths[from]), edge)
			queue = append(queue, to)
			if to == (node{start, true}) {
				return paths[to]
			}
		}
	}
	return nil
}

// Arc joins two nodes of a graph, which are numbered from 0.
type Arc struct {
	From, To uint32
	IsTick   bool
}

// TickingComponents numbers, from 1, the strongly connected components that have a Tick inside. Every other node gets 0.
func TickingComponents(nodes int, arcs iter.Seq[Arc]) []int {
	successors := make([][]uint32, nodes)
	for a := range arcs {
		if a.To != a.From {
			successors[a.From] = append(successors[a.From], a.To)
		}
	}
	component := components(successors)
	ticking := map[int]bool{}
	for a := range arcs {
		if a.IsTick && component[a.From] == component[a.To] {
			ticking[component[a.From]] = true
		}
	}
	for node, c := range component {
		if !ticking[c] {
			component[node] = 0
		}
	}
	return component
}
