package page

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
)

// Coverage is what a check reached, and what it did not.
type Coverage struct {
	Compared           bool
	Total, Reachable   int
	Reached, Unchecked []Rule
	Properties         []Property
	Closings, Moves    string
}

// Rule is a rule, with its text in the dialect.
type Rule struct{ ID, Text, Origin string }

// Property is what became of a property.
type Property struct {
	Name, Text, Status string
	Held, Broken       bool
}

// newCoverage puts the rules' and the properties' texts beside the evidence.
func newCoverage(e checker.Evidence, moves map[string]int) *Coverage {
	c := &Coverage{Compared: e.Compared, Total: e.RulesTotal, Reachable: e.RulesReachable, Closings: report.Counts(e.Closings), Moves: report.Counts(moves)}
	dialects := e.Dialects()
	for _, rule := range model.Rules() {
		shown := Rule{rule.ID, rule.Text, rule.Origin()}
		if len(dialects) == 1 {
			shown.Text = rule.TextIn(dialects[0])
		}
		if slices.Contains(e.Unreached, rule.ID) {
			c.Unchecked = append(c.Unchecked, shown)
		} else if slices.ContainsFunc(dialects, rule.InDialect) {
			c.Reached = append(c.Reached, shown)
		}
	}
	texts := map[string]string{}
	for _, p := range monitor.Properties() {
		texts[p.Name] = p.Text
	}
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		status := e.Properties[name]
		c.Properties = append(c.Properties, Property{
			Name: name, Text: texts[name], Status: status,
			Held: status == checker.Held || status == checker.Seen, Broken: status == checker.KnownWeakness || status == checker.Waived,
		})
	}
	return c
}
