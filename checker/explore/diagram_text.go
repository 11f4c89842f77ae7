package explore

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// states lists those that an arrow leads to, by name.
func (d *Diagram) states() (states []protocol.State) {
	for _, a := range d.Arrows {
		states = append(states, a.To)
	}
	slices.Sort(states)
	return slices.Compact(states)
}

var notInMermaidID = regexp.MustCompile(`\W`)

// Mermaid writes the diagram as a Mermaid state diagram.
func (d *Diagram) Mermaid() string {
	var b strings.Builder
	b.WriteString("stateDiagram-v2\n")
	ids := map[protocol.State]string{"": "[*]"}
	taken := map[string]bool{}
	for _, state := range d.states() {
		id := strings.NewReplacer("Closed:", "", ")", "").Replace(string(state))
		id = notInMermaidID.ReplaceAllString(id, "_")
		for id == "" || taken[id] {
			id += "_"
		}
		taken[id] = true
		ids[state] = id
		if id != string(state) {
			fmt.Fprintf(&b, "    state %q as %s\n", state, id)
		}
	}
	for _, a := range d.Arrows {
		fmt.Fprintf(&b, "    %s --> %s: %s\n", ids[a.From], ids[a.To], strings.Join(a.Causes, ", "))
	}
	return b.String()
}

// DOT writes the diagram for Graphviz.
func (d *Diagram) DOT() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %q {\n    node [shape=box, style=rounded];\n    \"start\" [shape=point];\n", d.Version)
	for _, state := range d.states() {
		if d.rank(state) == closedRank {
			fmt.Fprintf(&b, "    %q [peripheries=2];\n", state)
		}
	}
	for _, a := range d.Arrows {
		fmt.Fprintf(&b, "    %q -> %q [label=%q];\n", cmp.Or(a.From, "start"), a.To, strings.Join(a.Causes, "\n"))
	}
	return b.String() + "}\n"
}
