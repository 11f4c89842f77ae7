package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
)

// Suite adds the results of a conformance run: the failures in full, a line for each case that does
// not pass, and the totals. reproduce gives the command that runs one case again.
func (t *Text) Suite(r *conformance.Results, judged string, reproduce func(id string) string) {
	const mostExplained = 5
	var explained []string
	for _, result := range r.Results {
		// One fault can fail many cases, and is shown once.
		if result.Status != conformance.Fail || len(result.Known) > 0 || len(explained) == mostExplained ||
			result.Rule != "" && slices.Contains(explained, result.Rule) {
			continue
		}
		explained = append(explained, result.Rule)
		t.failedCase(result)
		t.Linef("Reproduce: %s\n", reproduce(result.ID))
	}
	for _, suite := range conformance.BySuite(r.Results) {
		t.cases(suite)
	}
	t.Linef("%s  %s", t.Badge(Status(r.Status)), SuiteSummary(r))
	t.Item("judged", describe.Printable(judged))
	if r.Dialect != nil {
		t.Item("dialect", describe.Printable(r.Dialect.String()))
	}
	if r.Shortfall != "" {
		t.Item(TooWeak, r.Shortfall)
	}
	t.limits(checker.Evidence{Unreported: r.Unreported, Omitted: r.Omitted, Shared: r.Shared})
}

// SuiteSummary says how many cases of each suite pass.
func SuiteSummary(r *conformance.Results) string {
	var totals []string
	for _, suite := range conformance.BySuite(r.Results) {
		totals = append(totals, fmt.Sprintf("%d of %d %s", suite.Passed, suite.Total, suite.Name))
	}
	return strings.Join(totals, ", ") + " cases pass"
}

// CaseFailure presents a case that fails. It ends at the first wrong reply, since what follows may only be its consequence.
func CaseFailure(result conformance.Result) Failure {
	f := Failure{
		Rule: cmp.Or(result.Rule, "case.expectation"), Text: result.Reason, Version: result.Version, Dialect: result.Dialect,
		Transcript: result.Transcript,
	}
	wrong := result.Mismatches
	if len(result.Earlier) > 0 {
		wrong = result.Earlier
		f.Story = []string{"The case does not check this, and fails later, at " + result.Reason + "."}
	}
	if rule := model.Lookup(result.Rule); rule != nil {
		f.Text = rule.TextIn(result.Rules())
		f.SetOrigin(rule, wrong[0].Field)
	}
	step := wrong[0].Step
	f.Transcript.Steps = f.Transcript.Steps[:step]
	f.Fault = f.Transcript.Steps[step-1].Fault
	for _, m := range wrong {
		if m.Step == step && f.Fault == nil {
			f.Differences = append(f.Differences, checker.Difference{Field: m.Field, Expected: m.Expected, Got: m.Got})
		}
	}
	return f
}

func (t *Text) failedCase(result conformance.Result) {
	const indent = "       "
	t.Linef("%s  %s (%s)", t.Badge(Fail), describe.Printable(result.ID), describe.Rules(result.Version, result.Dialect))
	t.wrap("      ", describe.Printable(result.Description))
	t.Linef("")
	f := CaseFailure(result)
	t.Transcript(f.Transcript, false)
	for _, d := range f.Differences {
		t.wrap(indent+"expected  ", d.Field+": "+d.Expected)
		t.wrap(indent+"got       ", d.Got)
	}
	t.findings(Failure{Fault: f.Fault})
	t.Linef("")
	for _, sentence := range f.Story {
		t.wrap("", sentence)
	}
	if rule := model.Lookup(result.Rule); rule != nil {
		t.wrap("", fmt.Sprintf("The rule is %s (%s): %s", rule.ID, Origin(rule), describe.Printable(rule.TextIn(result.Rules()))))
	} else if result.Rule == "" {
		t.wrap("", "These replies agree with the model. The case expects something else, or words in an error's message, which only a case checks.")
	}
}

// cases lists a suite's results. The extended suite is long, so those that don't pass are grouped by their cause.
func (t *Text) cases(suite conformance.Group) {
	width, before := 0, t.Len()
	var causes []string
	ids := map[string][]string{}
	for _, result := range suite.Results {
		width = max(width, len(describe.Printable(result.ID)))
	}
	for _, result := range suite.Results {
		status, cause := t.caseBadge(result), describe.Printable(caseRemark(result))
		passed := result.Status == conformance.Pass
		switch {
		case passed && !t.Verbose:
		case passed || suite.Name != conformance.SuiteExtended:
			t.Linef("%s  %-*s  %s", status, width, describe.Printable(result.ID), cause)
		default:
			if result.Rule != "" && len(result.Known) == 0 {
				cause = "because of " + result.Rule
			}
			if cause = status + "  " + cause; ids[cause] == nil {
				causes = append(causes, cause)
			}
			ids[cause] = append(ids[cause], result.ID)
		}
	}
	for _, cause := range causes {
		const mostNamed = 8
		names := ids[cause]
		t.Linef("%s: %s", cause, describe.Count(len(names), "extended case"))
		if len(names) > mostNamed {
			names = append(names[:mostNamed], "…")
		}
		t.wrap("       ", strings.Join(names, ", "))
	}
	if t.Len() > before {
		t.Linef("")
	}
}

func (t *Text) caseBadge(result conformance.Result) string {
	switch result.Status {
	case conformance.Pass:
		return t.Badge(Pass) + " "
	case conformance.Fail:
		return t.Badge(Fail) + " "
	}
	return strings.Replace(t.Badge(Unknown), "UNKNOWN", string(conformance.Error), 1)
}

// caseRemark is what one line can say of a result.
func caseRemark(result conformance.Result) string {
	switch {
	case len(result.Known) > 0:
		return "known difference: " + result.Known[0].Reason
	case result.Status == conformance.Pass:
		return result.Description
	}
	return result.Reason
}
