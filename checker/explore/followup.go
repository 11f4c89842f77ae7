package explore

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// A view does not show a deal's tries, its evidence, its audit or who has settled, so a target may
// reach two states where the model has one. A follow-up takes a transition, and then runs on to an
// end at which such a difference shows.

// An ending chooses the next step from a node, or nil to stop.
type ending func(*node) *tourEdge

// change is what a letter does to one deal, whatever the others are doing.
type change struct {
	from, to dealStateID
	letter   uint16
}

// planFollowUps returns a route for each ending of each change that leaves a deal open.
func (t *tour) planFollowUps() (routes [][]*tourEdge) {
	seen := map[change]bool{}
	for _, n := range t.nodes {
		for k := range n.arcs {
			a := &n.arcs[k]
			isNew := t.noteChanges(seen, n, a)
			if isNew {
				routes = append(routes, t.endingsAfter(append(n.route(), a))...)
			}
		}
	}
	return routes
}

// With unlimited tries the graph has a cycle. A follow-up goes round it once more than any limit allows.
const mostLaps = protocol.MaxTries + 1

// endingsAfter continues a route in each way that differs.
func (t *tour) endingsAfter(start []*tourEdge) (routes [][]*tourEdge) {
	for _, next := range []ending{t.takeLongest, t.withholdEvidence, t.timeOut} {
		route := slices.Clone(start)
		laps := map[*tourEdge]int{}
		for a := next(route[len(route)-1].to); a != nil && laps[a] < mostLaps; a = next(a.to) {
			laps[a]++
			route = append(route, a)
		}
		if !slices.ContainsFunc(routes, func(r []*tourEdge) bool { return slices.Equal(r, route) }) {
			routes = append(routes, route)
		}
	}
	return routes
}

// noteChanges reports whether the arc makes a new change that leaves a deal open.
func (t *tour) noteChanges(seen map[change]bool, from *node, a *tourEdge) (isNew bool) {
	for i := range t.deals {
		c := change{t.slot(from.state, i), t.slot(a.next, i), a.letter}
		if c.from != c.to && !seen[c] && t.entries[c.to].isOpen() {
			seen[c] = true
			isNew = true
		}
	}
	return isNew
}

func (t *tour) followUp(route []*tourEdge) path {
	w := t.newPathWriter()
	for _, a := range route {
		w.follow(a, revisit)
	}
	w.probeDeals()
	p := w.finish()
	p.followUp = true
	return p
}

// longestRoute is the longest run of accepted messages from a node.
type longestRoute struct {
	first  *tourEdge
	length int
}

// longest is exact where deals only move forward. With unlimited tries, it counts each loop about once.
func (n *node) longest() *longestRoute {
	if n.longestKnown == nil {
		n.longestKnown = new(longestRoute) // set first, so that a cycle ends the recursion
		for k := range n.arcs {
			a := &n.arcs[k]
			if !a.accepted {
				continue
			}
			if rest := a.to.longest().length; rest >= n.longestKnown.length {
				*n.longestKnown = longestRoute{a, rest + 1}
			}
		}
	}
	return n.longestKnown
}

// takeLongest takes the longest way, which uses every try and lets time pass before each turn.
// It shows a target that has less of either left than the model.
func (t *tour) takeLongest(n *node) *tourEdge { return n.longest().first }

// withholdEvidence discloses nothing more. It shows what evidence a target has kept, and that its tries run out.
func (t *tour) withholdEvidence(n *node) *tourEdge {
	for _, wanted := range []func(protocol.Message) bool{
		func(m protocol.Message) bool { return m.Get("result").Text() == protocol.Inconclusive },
		func(m protocol.Message) bool {
			return m.Type() == protocol.TypeDisclosure && len(m.Get("artifacts").Items()) == 0 && len(m.Get("claims").Items()) == 0
		},
		func(m protocol.Message) bool { return m.Type() != protocol.TypeTick && m.Type() != protocol.TypeOffer },
	} {
		if a := t.furthest(n, wanted); a != nil {
			return a
		}
	}
	return t.takeLongest(n)
}

// timeOut lets the deadlines pass. It shows what a target holds to be earned, and whom it blames.
func (t *tour) timeOut(n *node) *tourEdge {
	return t.furthest(n, func(m protocol.Message) bool { return m.Get("steps").IntOr(0) > 1 }) // the long Tick
}

// furthest returns the wanted, accepted step that leaves the longest way on, or nil.
func (t *tour) furthest(n *node, wanted func(protocol.Message) bool) (best *tourEdge) {
	for k := range n.arcs {
		a := &n.arcs[k]
		if a.accepted && wanted(t.letters[a.letter].message) && (best == nil || a.to.longest().length > best.to.longest().length) {
			best = a
		}
	}
	return best
}
