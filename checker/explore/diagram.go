package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Diagram is the state machine of one deal.
type Diagram struct {
	Version protocol.Version `json:"protocol_version"`
	Arrows  []Arrow          `json:"arrows"`
}

// Arrow leads from one state of a deal to another, or to the same with something else changed.
type Arrow struct {
	From   protocol.State `json:"from"` // "" for an unused id
	To     protocol.State `json:"to"`
	Causes []string       `json:"causes"`
}

// Draw explores a version, and gathers every transition that changes a deal by the states at its ends.
func Draw(ctx context.Context, version protocol.Version) (*Diagram, error) {
	r := newRunner(ctx, Config{Versions: []protocol.Version{version}, Bounds: smallBounds()})
	plan, err := r.plan()
	if err != nil {
		return nil, err
	}
	d := &Diagram{Version: version}
	for _, graph := range plan {
		x := r.start(graph)
		if err := x.levelByLevel(func() {}); err != nil {
			return nil, err
		}
		x.eachReached(func(from *tableEntry, spentElsewhere int, set *edgeSet) {
			for _, e := range set.edges {
				d.addEdge(x.dealTable, from, spentElsewhere, e)
			}
		})
	}
	slices.SortFunc(d.Arrows, func(a, b Arrow) int { return cmp.Or(compareStates(a.From, b.From), compareStates(a.To, b.To)) })
	return d, nil
}

func (e *tableEntry) state() protocol.State {
	if e.monitored == nil {
		return ""
	}
	return e.monitored.State // as replies spell it
}

func (d *Diagram) addEdge(t *dealTable, from *tableEntry, spentElsewhere int, e edge) {
	if e.to == dead || t.entries[e.to] == from {
		return
	}
	message := t.letters[e.letter].message
	to := t.entries[e.to].state()
	cause := message.Type()
	switch reply := t.step(from.dealState, int64(spentElsewhere), message).outcome.Reply; {
	case cause == protocol.TypeTick && to == from.state():
		return // only time has passed
	case cause == protocol.TypeTick:
		cause = "deadline"
	case !reply.OK && reply.Error.Code == protocol.CodeTermMutation:
		cause = "changed terms"
	case !reply.OK:
		cause = "rejected message"
	case cause == protocol.TypeVerdict:
		cause += " " + message.Get("result").Text()
	}
	d.add(from.state(), to, cause)
	if e.created != unused {
		d.add("", t.entries[e.created].state(), cause)
	}
}

func (d *Diagram) add(from, to protocol.State, cause string) {
	i := slices.IndexFunc(d.Arrows, func(a Arrow) bool { return a.From == from && a.To == to })
	if i < 0 {
		i = len(d.Arrows)
		d.Arrows = append(d.Arrows, Arrow{From: from, To: to})
	}
	if at, known := slices.BinarySearch(d.Arrows[i].Causes, cause); !known {
		d.Arrows[i].Causes = slices.Insert(d.Arrows[i].Causes, at, cause)
	}
}

// compareStates orders the open states as a deal meets them, and then the closed ones.
func compareStates(a, b protocol.State) int {
	backwards := []protocol.State{
		protocol.Settling, protocol.Adjudicating, protocol.Held, protocol.AcceptedPendingHold, protocol.Accepted, protocol.Offered, protocol.Proposed, "",
	}
	return cmp.Or(slices.Index(backwards, b)-slices.Index(backwards, a), cmp.Compare(a, b))
}

func (d *Diagram) closedStates() (closed []protocol.State) {
	for _, a := range d.Arrows {
		if a.To.Closed() {
			closed = append(closed, a.To)
		}
	}
	slices.Sort(closed)
	return slices.Compact(closed)
}

// Mermaid writes the diagram as a Mermaid state diagram.
func (d *Diagram) Mermaid() string {
	id := strings.NewReplacer("Closed:", "", "(", "_", ":", "_", ")", "")
	var b strings.Builder
	b.WriteString("stateDiagram-v2\n")
	for _, state := range d.closedStates() {
		fmt.Fprintf(&b, "    state %q as %s\n", state, id.Replace(string(state)))
	}
	for _, a := range d.Arrows {
		fmt.Fprintf(&b, "    %s --> %s: %s\n", cmp.Or(string(a.From), "[*]"), id.Replace(string(a.To)), strings.Join(a.Causes, ", "))
	}
	return b.String()
}

// DOT writes the diagram for Graphviz.
func (d *Diagram) DOT() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %q {\n    node [shape=box, style=rounded];\n    \"start\" [shape=point];\n", d.Version)
	for _, state := range d.closedStates() {
		fmt.Fprintf(&b, "    %q [peripheries=2];\n", state)
	}
	for _, a := range d.Arrows {
		fmt.Fprintf(&b, "    %q -> %q [label=%q];\n", cmp.Or(a.From, "start"), a.To, strings.Join(a.Causes, "\n"))
	}
	return b.String() + "}\n"
}
