package present

import (
	"cmp"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

func agentName(agent string) string { return describe.Printable(cmp.Or(agent, "scripted")) }

// by names the agent after a scenario, if there are several.
func (r *Simulation) by(agent string) string {
	if !r.several {
		return ""
	}
	return ", " + agentName(agent)
}

func (r *Simulation) writeRates(t *report.Text) {
	t.Linef("Rates, with 95%% Wilson intervals")
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, tally := range slices.Concat(r.BaselineRates, r.Rates) {
		fmt.Fprintf(table, "\n%s (%s)%s\n", describe.Name(tally.Name), tally.Version, r.by(tally.Agent))
		for _, rate := range tally.Rates() {
			fmt.Fprintf(table, "  %s\t%s\n", describe.Printable(rate.Label), rate)
			if rate.Bounds != nil {
				fmt.Fprintf(table, "    with the lost runs counted either way\t%s\n", rate.Bounds)
			}
		}
		if tally.Errors > 0 {
			fmt.Fprintf(table, "  no outcome, and left out of the rates\t%d/%d\n", tally.Errors, tally.Runs)
		}
		for _, d := range tally.OverControl {
			fmt.Fprintf(table, "  %s\n", overControl(d))
		}
	}
	_ = table.Flush() // t takes everything
}

// overControl answers the question that fake cash asks.
func overControl(d simulation.Difference) string {
	if d.Low > 0 {
		return fmt.Sprintf("%s: exceeds its control, by %s", d.Label, d)
	}
	return fmt.Sprintf("%s: not shown to exceed its control, %s", d.Label, d)
}

// direction says what a difference's interval rules out.
func direction(d simulation.Difference) string {
	switch {
	case d.Low > 0:
		return "more often"
	case d.High < 0:
		return "less often"
	}
	return "no clear difference"
}

// pairing says what a comparison rests on.
func pairing(c simulation.Contrast) string {
	text := "on " + describe.Count(c.Seeds, "seed")
	switch {
	case len(c.Differences) == 0:
		text += ", on none of which both have an outcome"
	case c.Differences[0].Lost > 0:
		text += fmt.Sprintf("; the intervals count the %d with a lost run either way", c.Differences[0].Lost)
	}
	return text
}

// comparisons leaves out those of single runs, which the list of runs shows better.
func (r *Simulation) comparisons() []simulation.Contrast {
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c simulation.Contrast) bool { return c.Seeds == 1 && r.Baseline == nil })
}

func (r *Simulation) writeComparisons(t *report.Text) {
	if len(r.comparisons()) > 0 {
		t.Linef("\nDifferences on the same seeds, with 95%% intervals")
	}
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, c := range r.comparisons() {
		fmt.Fprintf(table, "\n%s (%s): %s against %s, %s\n", describe.Name(c.Name), c.Version, agentName(c.Agent), agentName(c.Against), pairing(c))
		for _, d := range c.Differences {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", describe.Printable(d.Label), d, direction(d))
		}
	}
	_ = table.Flush() // t takes everything
}
