package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// These bound a page's size.
const (
	mostFailuresDrawn = 20 // whole; the causes share them, but each gets one
	mostPassesDrawn   = 60 // of a suite with more, none is
)

// Suite presents a conformance run, with its failures grouped by cause. reproduce gives the command that runs one case again.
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

	var failing []Case
	var passing []conformance.Result
	unjudged := Group{Title: "Not judged", Status: report.Unknown, Verdict: string(conformance.Error), Text: "These neither pass nor fail."}
	known := Group{Title: "Known differences", Status: report.Unknown, Verdict: "KNOWN", Text: "These do not pass, but are listed as deliberate."}
	for _, result := range r.Results {
		switch {
		case len(result.Known) > 0:
			known.Cases = append(known.Cases, suiteCase(result, reproduce))
		case result.Status == conformance.Fail:
			failing = append(failing, suiteCase(result, reproduce))
		case result.Status == conformance.Pass:
			passing = append(passing, result)
		default:
			unjudged.Cases = append(unjudged.Cases, suiteCase(result, reproduce))
		}
	}
	causes := byCause(failing)
	drawnOfEach := max(1, mostFailuresDrawn/max(1, len(causes)))
	for _, g := range append(causes, known) {
		for i := drawnOfEach; i < len(g.Cases); i++ {
			g.Cases[i].brief = true
		}
	}
	p.Groups = slices.Concat(causes, withCases(unjudged, known), passingGroups(passing, reproduce))
	if len(failing) > 0 {
		p.Summary = fmt.Sprintf("%s of %s failed, from %s. %s.",
			describe.Number(len(failing)), describe.Count(len(r.Results), "case"), describe.Count(len(causes), "cause"), p.Summary)
	}
	return p
}

func suiteCase(result conformance.Result, reproduce func(id string) string) Case {
	c := Case{Name: result.ID, Remark: result.Description, Status: report.Unknown, Verdict: string(result.Status), Transcript: result.Transcript}
	switch result.Status {
	case conformance.Pass:
		c.Status = report.Pass
	case conformance.Fail:
		c.Status, c.Failure = report.Fail, new(report.CaseFailure(result))
		c.Failure.Reproduce = []string{reproduce(result.ID)}
		if len(result.Known) == 0 {
			c.Failure.Waiver = &checker.Waiver{TestID: result.ID, Reason: "…"}
		}
	default:
		c.Remark, c.Description = result.Reason, result.Description
	}
	for _, known := range result.Known {
		c.Status, c.Verdict = report.Unknown, string(result.Status)+", known"
		c.Add("known difference", known.Reason)
	}
	c.Add("suite", strings.Trim(strings.Join([]string{result.Suite, string(result.Version), result.Category}, ", "), ", "))
	c.Add("file", result.File)
	return c
}

// byCause groups cases that fail: the commonest cause first, and of each the shortest case first.
func byCause(failing []Case) (groups []Group) {
	slices.SortStableFunc(failing, func(a, b Case) int { return len(a.Failure.Transcript.Steps) - len(b.Failure.Transcript.Steps) })
	for _, c := range failing {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Title == c.Failure.Rule })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{Title: c.Failure.Rule, Status: report.Fail})
		}
		groups[i].Cases = append(groups[i].Cases, c)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(len(b.Cases), len(a.Cases)) })
	return groups
}

func passingGroups(passing []conformance.Result, reproduce func(id string) string) (groups []Group) {
	for _, suite := range conformance.BySuite(passing) {
		g := Group{Title: "Passing, " + suite.Name, Status: report.Pass}
		drawn := len(suite.Results) <= mostPassesDrawn
		if !drawn {
			g.Text = "These are too many to draw. To draw some, choose them with --run."
		}
		for _, result := range suite.Results {
			if !drawn {
				result.Transcript = traces.Transcript{}
			}
			g.Cases = append(g.Cases, suiteCase(result, reproduce))
		}
		groups = append(groups, g)
	}
	return groups
}
