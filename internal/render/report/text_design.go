package report

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// Incentives adds the runs that are worth reading, and then the answers.
func (t *Text) Incentives(r *Incentives) {
	for _, risk := range r.Risks() {
		if risk.Fails {
			t.Failure(risk.Run)
			t.Linef("")
		}
	}
	for _, g := range r.Coalitions {
		if g.IsSmallest || g.Fails && t.Verbose {
			t.gain(g, r.Risks())
		}
	}
	for _, p := range r.Endless() {
		t.Linef("ENDLESS  %s\n", p.Claim)
		t.Transcript(p.Run.Transcript, false)
		t.Linef("\n%s\n", p.Run.Story[0])
	}
	t.Linef("%s  %s", t.Badge(r.Status), r.Summary())
	t.facts(r.Facts())
}

// gain does not print again a run that a risk has shown.
func (t *Text) gain(g *Gain, risks []*Risk) {
	i := slices.IndexFunc(risks, func(r *Risk) bool { return r.Fails && r.Trace == g.Trace })
	if i < 0 {
		t.Failure(g.Run)
	} else {
		t.Linef("%s  %s (%s)", t.Badge(Fail), g.Run.Property, g.Run.About())
		t.Linef("      %s gains %d in the run of %s, above.", g.Name, g.Gain, risks[i].Name)
	}
	t.Linef("")
}

func (t *Text) facts(facts []Fact) {
	for _, fact := range facts {
		t.Item(fact.Label, describe.Printable(fact.Text))
	}
}

// Comparison adds each change and each effect with its run, and then all of it in short.
func (t *Text) Comparison(c *Comparison) {
	for _, change := range c.Differences {
		t.change(change)
	}
	for _, e := range c.Effects {
		t.effect(e)
	}
	t.Linef("%s  %s", c.Verdict(), describe.Printable(c.Summary()))
	t.facts(c.Facts())
}

func (t *Text) change(c *Change) {
	t.wrap("DIFFERS  ", describe.Printable(c.Option+": "+c.Values()))
	t.wrap("      ", c.Meaning)
	t.Linef("")
	if c.Run == nil {
		t.wrap("      ", NeverShows)
	} else {
		t.Transcript(c.Run.Transcript, true)
		t.findings(*c.Run)
	}
	t.Linef("")
}

func (t *Text) effect(e *Effect) {
	t.wrap(strings.ToUpper(e.Verb())+"  ", describe.Printable(e.Property+", "+e.Causes()))
	t.wrap("      ", describe.Printable(e.Run.Text))
	t.Linef("\n      Only in %s:", describe.Printable(e.RunIn))
	t.Transcript(e.Run.Transcript, false)
	t.findings(e.Run)
	for _, command := range e.Run.Reproduce {
		t.Linef("\nReproduce: %s", command)
	}
	t.Linef("")
}
