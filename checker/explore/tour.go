package explore

import (
	"iter"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// tour plans runs from the start that together take every transition of a graph.
//
// Deals only move forward, so a run can't turn back and the runs' shared beginnings are the cost
// to keep down. A run heads for the nearest state that has transitions left, tries there all that
// change nothing, and goes on for as long as it can find more within a few messages.
type tour struct {
	*space
	nodes []*node // nearest first
	probe bool    // a run ends by looking at what its last message did
}

type node struct {
	state  state
	arcs   []arc // the moves that change the state
	left   int   // how many of them no run has taken
	swept  bool  // the other moves have been taken
	parent *node
	via    *arc
}

type arc struct {
	move
	to    *node
	taken bool
}

// leg is one run of a tour.
type leg struct {
	messages []protocol.Message
	roles    []role
}

// role says what a message of a leg is for.
type role uint8

const (
	passing role = iota // an earlier leg took this transition
	moving              // it takes a new transition to another state
	staying             // it takes a new transition that changes nothing
)

func newTour(s *search) (*tour, error) {
	t := &tour{space: &s.space, nodes: []*node{{}}, probe: !s.bounds.omits(protocol.FeatureQuery)}
	index := map[state]*node{0: t.nodes[0]}
	for i := 0; i < len(t.nodes); i++ {
		if err := s.crew.limit(); err != nil {
			return nil, err
		}
		n := t.nodes[i]
		for mv := range t.moves(n.state) {
			if mv.next != n.state {
				n.arcs = append(n.arcs, arc{move: mv})
			}
		}
		n.left = len(n.arcs)
		for k := range n.arcs {
			a, next := &n.arcs[k], t.canonical(n.arcs[k].next)
			if a.to = index[next]; a.to == nil {
				a.to = &node{state: next, parent: n, via: a}
				index[next], t.nodes = a.to, append(t.nodes, a.to)
			}
		}
	}
	return t, nil
}

func (n *node) pending() bool { return n.left > 0 || !n.swept }

func (t *tour) legs() iter.Seq[leg] {
	return func(yield func(leg) bool) {
		for _, n := range t.nodes {
			for n.pending() {
				if !yield(t.legThrough(n)) {
					return
				}
			}
		}
	}
}

func (t *tour) legThrough(first *node) leg {
	var route []*arc
	for n := first; n.parent != nil; n = n.parent {
		route = append(route, n.via)
	}
	slices.Reverse(route)
	trail, at := t.newTrail(), t.nodes[0]
	var roles []role
	for {
		for _, a := range route {
			role := passing
			if !a.taken {
				role, a.taken = moving, true
				at.left--
			}
			trail.take(a.move)
			at, roles = a.to, append(roles, role)
		}
		if !at.swept {
			for mv := range t.moves(at.state) {
				if mv.next == at.state {
					trail.take(mv)
					roles = append(roles, staying)
				}
			}
			at.swept = true
		}
		if route = at.onward(); route == nil {
			break
		}
	}
	if last := len(roles) - 1; t.probe && roles[last] == moving {
		return leg{append(trail.messages, protocol.Query(trail.messages[last].OfferID())), append(roles, passing)}
	}
	return leg{trail.messages, roles}
}

// onward returns a short route to a new transition, or nil. It prefers to end where the most is left.
func (n *node) onward() []*arc {
	var best *arc
	for k := range n.arcs {
		a := &n.arcs[k]
		if a.taken == (n.left == 0) && (!a.taken || a.to.pending()) && (best == nil || a.to.left > best.to.left) {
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
