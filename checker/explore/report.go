package explore

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
)

// addGraph adds a graph to the report. Of two findings for one property and version, the shorter stays.
func (r *runner) addGraph(x *exploration) {
	r.Graphs = append(r.Graphs, x.Graph)
	r.rules.Merge(x.rules)
	for _, g := range x.goals.all {
		if !x.isReported(g) {
			continue
		}
		i := slices.IndexFunc(r.Findings, func(f Finding) bool {
			return f.Property == g.name && f.Transcript.Init.Version == x.Version && f.Status == g.status
		})
		if i < 0 {
			r.Findings = append(r.Findings, *g.finding)
		} else if len(g.finding.Transcript.Steps) < len(r.Findings[i].Transcript.Steps) {
			r.Findings[i] = *g.finding
		}
	}
}

// precedence says which status a property gets if graphs differ: the first.
var precedence = []string{
	checker.Failed, checker.Waived, checker.KnownWeakness, checker.Seen, Unfinished, checker.Held, checker.NeverSeen, checker.NeverExercised,
}

func (r *runner) conclude(plan []Graph) {
	if len(r.Targets) > 0 {
		r.Evidence = r.Tally.Evidence(r.Options.Known)
		for _, f := range r.Findings {
			if f.Loop > 0 {
				r.Evidence.Properties[f.Property] = f.Status
			}
		}
	} else {
		r.Evidence = r.modelEvidence(len(r.Graphs) < len(plan))
		r.Evidence.RulesReachable = r.Evidence.RulesTotal
		if r.Dialect != nil {
			r.Evidence.Dialect = r.Dialect.Init().Dialect
		}
		r.Evidence.Shortfall = r.Evidence.Unmet(r.Options)
	}
	for _, p := range r.Options.Properties {
		// An example in any version will do. Without one, a search that finished has shown that there is none.
		complete := len(r.Graphs) == len(plan) && r.CutShort == nil && r.Failure == nil && len(r.Targets) == 0
		if complete && r.Evidence.Properties[p.Name] == checker.NeverSeen && !r.Options.Known.Lists(p.Name) {
			r.Findings = append(r.Findings, Finding{
				Violation: checker.Violation{Property: p.Name, Text: p.Text, Detail: "no run within the bounds meets its condition"},
				Status:    checker.Failed,
			})
		}
	}
}

func (r *runner) modelEvidence(graphsLeft bool) checker.Evidence {
	e := checker.Evidence{Properties: map[string]string{}, Waived: map[string]int{}}
	note := func(name, status string) {
		if old, known := e.Properties[name]; !known || slices.Index(precedence, status) < slices.Index(precedence, old) {
			e.Properties[name] = status
		}
	}
	for _, graph := range r.Graphs {
		e.Versions = append(e.Versions, graph.Version)
		for name, status := range graph.Properties {
			note(name, status)
			if graphsLeft {
				note(name, Unfinished)
			}
			if status == checker.Waived {
				e.Waived[name]++
			}
		}
	}
	e.Versions = slices.Compact(slices.Sorted(slices.Values(e.Versions)))
	for _, rule := range model.Rules() {
		if !slices.ContainsFunc(r.Graphs, func(g Graph) bool { return rule.InDialect(g.Rules()) }) {
			continue
		}
		e.RulesTotal++
		if r.rules.Has(rule) {
			e.RulesReached++
		} else {
			e.Unreached = append(e.Unreached, rule.ID)
		}
	}
	return e
}
