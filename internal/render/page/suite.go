package page

import (
	"cmp"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
)

// Suite presents a conformance run. reproduce gives the command that runs one case again.
func Suite(r *conformance.Results, judged string, reproduce func(id string) string) *Page {
	p := &Page{Status: report.Status(r.Status), Summary: report.SuiteSummary(r)}
	p.Add(report.TooWeak, r.Shortfall)
	p.Add("judged", judged)
	if r.Dialect != nil {
		p.Add("dialect", r.Dialect.String())
	}
	p.Add("not checked", report.NotChecked(checker.Evidence{Unreported: r.Unreported, Omitted: r.Omitted, Shared: r.Shared}))
	for _, problem := range r.Problems {
		p.Add("problem", problem)
	}
	for _, result := range r.Results {
		c := Case{
			Name: result.ID, Remark: result.Description, Status: report.Unknown, Verdict: string(result.Status), Transcript: result.Transcript,
		}
		switch result.Status {
		case conformance.Pass:
			c.Status = report.Pass
		case conformance.Fail:
			c.Status, c.Failure = report.Fail, caseFailure(result, reproduce(result.ID))
		default:
			c.Remark, c.Description = result.Reason, result.Description
		}
		for _, known := range result.Known {
			c.Status, c.Verdict = report.Unknown, string(result.Status)+", known"
			c.Add("known difference", known.Reason)
		}
		c.Add("suite", strings.Trim(strings.Join([]string{result.Suite, string(result.Version), result.Category}, ", "), ", "))
		c.Add("file", result.File)
		p.Cases = append(p.Cases, c)
	}
	return p
}

// caseFailure ends at the first mismatch, since what follows may only be its consequence.
func caseFailure(result conformance.Result, reproduce string) *report.Failure {
	step := result.Mismatches[0].Step
	f := &report.Failure{
		Rule: cmp.Or(result.Rule, "case.expectation"), Text: result.Reason, Version: result.Version, Dialect: result.Dialect,
		Transcript: result.Transcript, Reproduce: []string{reproduce}, Waiver: &checker.Waiver{TestID: result.ID, Reason: "…"},
	}
	if rule := model.Lookup(result.Rule); rule != nil {
		f.Text = rule.TextIn(result.Rules())
		f.SetOrigin(rule, result.Mismatches[0].Field)
	}
	f.Transcript.Steps = f.Transcript.Steps[:step]
	f.Fault = f.Transcript.Steps[step-1].Fault
	for _, m := range result.Mismatches {
		if m.Step == step && f.Fault == nil {
			f.Differences = append(f.Differences, checker.Difference{Expected: m.Field + ": " + m.Expected, Got: m.Got})
		}
	}
	if len(result.Known) > 0 {
		f.Waiver = nil
	}
	return f
}
