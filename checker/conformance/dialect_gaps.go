package conformance

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance/internal/focus"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// How many generated runs are searched. Every rule can be met, but a change may make no difference at all.
const (
	runsForRules   = 20_000
	runsForChanges = 500
)

// A gap is something that a dialect's cases must show: a rule at work, or that the dialect is not its neighbour.
type gap struct {
	name      string
	rule      *model.Rule
	neighbour *protocol.Dialect
}

// shownAfter returns the number of the first message that shows it, or 0. Those before the index first don't count.
func (g gap) shownAfter(t traces.Transcript, first int) int {
	world := model.New(t.Init)
	var other *model.World
	if g.neighbour != nil {
		start := g.neighbour.Init()
		start.Funds = t.Init.Funds
		other = model.New(start)
	}
	unaddressed := protocol.Profile{Reports: protocol.Profile{Reports: []protocol.ReplyField{protocol.FieldTo}}.Unreported()}
	for i, step := range t.Steps {
		outcome := world.Apply(step.Message)
		shown := g.rule != nil && outcome.Rules.Has(g.rule)
		if other != nil {
			theirs := &other.Apply(step.Message).Reply
			shown = !checker.Agree(outcome.Nearest(theirs, unaddressed), theirs, unaddressed)
		}
		if outcome.Unspecified() {
			return 0
		}
		if shown && i >= first {
			return i + 1
		}
	}
	return 0
}

// changes has a gap for each changed option, or entry of one, whose neighbour is the dialect without that change.
func changes(dialect *protocol.Dialect) (gaps []gap) {
	file := dialect.Object()
	add := func(name string, without protocol.Object) {
		if neighbour, err := protocol.ReadDialect(without, dialect.Base); err == nil {
			gaps = append(gaps, gap{name: "option." + name, neighbour: neighbour})
		}
	}
	for _, change := range dialect.Changes() {
		entries, isMap := change.Value.AsObject()
		if !isMap {
			add(change.Key, file.Without(change.Key))
		}
		for _, entry := range entries {
			add(change.Key+"."+entry.Key, file.With(change.Key, entries.Without(entry.Key).Value()))
		}
	}
	return gaps
}

// fillGaps adds a case for each rule that has none, and for each change that no case shows.
func fillGaps(cases []Case, dialect *protocol.Dialect) []Case {
	gaps := slices.DeleteFunc(changes(dialect), func(g gap) bool {
		return slices.ContainsFunc(cases, func(c Case) bool {
			return g.shownAfter(traces.New(c.world(), c.Messages), len(c.Messages)-len(c.Replies)) > 0 && c.Replies[0].Has("events")
		})
	})
	for _, rule := range model.Rules() {
		if rule.InDialect(dialect) && !slices.ContainsFunc(cases, func(c Case) bool { return c.Rule == rule.ID }) {
			gaps = append(gaps, gap{name: rule.ID, rule: rule})
		}
	}
	for seed := uint64(0); seed < runsForRules && len(gaps) > 0; seed++ {
		run := generators.Generate(generators.Seeded(seed), generators.Config{Dialect: dialect})
		gaps = slices.DeleteFunc(gaps, func(g gap) bool {
			c, found := g.caseFrom(run)
			if found {
				cases = append(cases, c)
			}
			return found || g.rule == nil && seed >= runsForChanges
		})
	}
	return cases
}

func (g gap) caseFrom(run *generators.Run) (c Case, found bool) {
	if g.rule != nil && !slices.ContainsFunc(run.Outcomes, func(o *model.Outcome) bool { return o.Rules.Has(g.rule) }) {
		return c, false
	}
	t := traces.New(run.Init, run.Messages)
	if t.Steps = t.Steps[:g.shownAfter(t, 0)]; len(t.Steps) == 0 {
		return c, false
	}
	t, _ = shrink.Minimize(t, func(t traces.Transcript) (int, error) { return g.shownAfter(t, 0), nil }) // only the predicate could fail
	last := len(t.Steps) - 1
	if g.rule != nil {
		return generated(g.name, g.rule, traces.New(t.Init, append(t.Messages(), focus.Probes(g.rule, t)...)), last), true
	}
	_, outcome := focus.Replay(t)
	c = generated(g.name, outcome.Decision, t, last)
	c.Replies[0] = expecting(t).Replies[last].Without("to")
	c.Description = "The dialect differs from its base here. " + c.Description
	return c, true
}
