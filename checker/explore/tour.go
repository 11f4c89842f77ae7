package explore

import (
	"iter"
	"slices"
)

// tour plans paths from the start that together take every transition of a graph.
//
// A closed deal never opens again, so a path can't turn back and the paths' shared beginnings are the cost
// to keep down. A path heads for the nearest state that has transitions left, tries there all that
// change nothing, and goes on for as long as it can find more within a few messages.
type tour struct {
	*space
	nodes     []*node // nearest first
	followUps [][]*tourEdge
}

// node is a state of the graph.
type node struct {
	state          worldState
	arcs           []tourEdge // the transitions that change the state
	untaken        int        // how many of them no path has taken
	selfLoopsTaken bool

	parent       *node     // on a shortest route from the start
	via          *tourEdge // from the parent
	longestKnown *longestRoute
}

// tourEdge is a transition from one node to another.
type tourEdge struct {
	transition
	to    *node
	taken bool
}

func newTour(s *search) (*tour, error) {
	t := &tour{space: &s.space, nodes: []*node{{}}}
	index := map[worldState]*node{emptyWorld: t.nodes[0]}
	for i := 0; i < len(t.nodes); i++ {
		if err := s.workers.stopped(); err != nil {
			return nil, err
		}
		n := t.nodes[i]
		for tr := range t.transitionsFrom(n.state) {
			if tr.next != n.state {
				n.arcs = append(n.arcs, tourEdge{transition: tr})
			}
		}
		n.untaken = len(n.arcs)
		for k := range n.arcs {
			a := &n.arcs[k]
			next := t.canonical(a.next)
			if index[next] == nil {
				index[next] = &node{state: next, parent: n, via: a}
				t.nodes = append(t.nodes, index[next])
			}
			a.to = index[next]
		}
	}
	t.followUps = t.planFollowUps()
	return t, nil
}

func (n *node) pending() bool { return n.untaken > 0 || !n.selfLoopsTaken }

// paths yields the paths that take every transition, and then the follow-ups.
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
func (n *node) route() (route []*tourEdge) {
	for ; n.parent != nil; n = n.parent {
		route = append(route, n.via)
	}
	slices.Reverse(route)
	return route
}

func (t *tour) pathThrough(first *node) path {
	w := t.newPathWriter()
	route := first.route()
	for {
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
		route = w.at.onward()
		if route == nil {
			return w.finish()
		}
	}
}

// onward returns a route of one or two arcs to a new transition, or nil. It prefers to end where the most is left.
func (n *node) onward() []*tourEdge {
	useful := func(a *tourEdge) bool { return !a.taken }
	if n.untaken == 0 {
		useful = func(a *tourEdge) bool { return a.to.pending() }
	}
	var best *tourEdge
	for k := range n.arcs {
		a := &n.arcs[k]
		if useful(a) && (best == nil || a.to.untaken > best.to.untaken) {
			best = a
		}
	}
	if best != nil {
		return []*tourEdge{best}
	}
	for k := range n.arcs {
		first := &n.arcs[k]
		for j := range first.to.arcs {
			if second := &first.to.arcs[j]; second.to.pending() {
				return []*tourEdge{first, second}
			}
		}
	}
	return nil
}
