package explore

import (
	"iter"
	"slices"
)

// tour plans runs from the start that together take every transition of a graph.
//
// Deals only move forward, so a run can't turn back and the runs' shared beginnings are the cost
// to keep down. A run heads for the nearest state that has transitions left, tries there all that
// change nothing, and goes on for as long as it can find more within a few messages.
type tour struct {
	*space
	nodes     []*node // nearest first
	followUps [][]*arc
}

type node struct {
	state          worldState
	arcs           []arc // the moves that change the state
	untaken        int   // how many of them no run has taken
	selfLoopsTaken bool  // the other moves have been taken
	parent         *node
	via            *arc
	longestKnown   *longestRoute // the longest way on, once it is known
}

type arc struct {
	transition
	to    *node
	taken bool
}

func newTour(s *search) (*tour, error) {
	t := &tour{space: &s.space, nodes: []*node{{}}}
	index := map[worldState]*node{0: t.nodes[0]}
	for i := 0; i < len(t.nodes); i++ {
		if err := s.workers.stopped(); err != nil {
			return nil, err
		}
		n := t.nodes[i]
		for tr := range t.transitionsFrom(n.state) {
			if tr.next != n.state {
				n.arcs = append(n.arcs, arc{transition: tr})
			}
		}
		n.untaken = len(n.arcs)
		for k := range n.arcs {
			a, next := &n.arcs[k], t.canonical(n.arcs[k].next)
			if a.to = index[next]; a.to == nil {
				a.to = &node{state: next, parent: n, via: a}
				index[next], t.nodes = a.to, append(t.nodes, a.to)
			}
		}
	}
	t.followUps = t.planFollowUps()
	return t, nil
}

func (n *node) pending() bool { return n.untaken > 0 || !n.selfLoopsTaken }

// paths yields the runs that take every transition, and then the follow-ups.
func (t *tour) paths() iter.Seq[path] {
	return func(yield func(path) bool) {
		for _, n := range t.nodes {
			for n.pending() {
				if !yield(t.pathThrough(n)) {
					return
				}
			}
		}
		for _, route := range t.followUps {
			if !yield(t.followUp(route)) {
				return
			}
		}
	}
}

// route is a shortest way from the start to the node.
func (n *node) route() (route []*arc) {
	for ; n.parent != nil; n = n.parent {
		route = append(route, n.via)
	}
	slices.Reverse(route)
	return route
}

func (t *tour) pathThrough(first *node) path {
	w := t.newPathWriter()
	for route := first.route(); ; {
		for _, a := range route {
			if a.taken {
				w.follow(a, revisit)
				continue
			}
			a.taken = true
			w.at.untaken--
			w.follow(a, newChange)
			w.probeDeals()
		}
		if !w.at.selfLoopsTaken {
			w.at.selfLoopsTaken = true
			w.takeSelfLoops()
		}
		if route = w.at.onward(); route == nil {
			return w.finish()
		}
	}
}

// onward returns a short route to a new transition, or nil. It prefers to end where the most is left.
func (n *node) onward() []*arc {
	var best *arc
	for k := range n.arcs {
		a := &n.arcs[k]
		if a.taken == (n.untaken == 0) && (!a.taken || a.to.pending()) && (best == nil || a.to.untaken > best.to.untaken) {
			best = a
		}
	}
	if best != nil {
		return []*arc{best}
	}
	for k := range n.arcs {
		for j, second := range n.arcs[k].to.arcs {
			if second.to.pending() {
				return []*arc{&n.arcs[k], &n.arcs[k].to.arcs[j]}
			}
		}
	}
	return nil
}
