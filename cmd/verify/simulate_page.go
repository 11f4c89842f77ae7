package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

// page shows, of each scenario's runs, the first with each outcome.
func (c *simulator) page(r *simulationReport) *page.Page {
	p := &page.Page{Status: r.Status, Summary: r.summary()}
	p.Add("judged", c.target.judged())
	p.Add("agent", c.agent)
	for _, item := range r.items() {
		p.Add(item[0], item[1])
	}
	for _, tally := range r.Rates {
		shown := map[string]bool{}
		for _, result := range r.Results {
			outcome := fmt.Sprint(result.Status, result.Observed())
			if result.Name != tally.Name || result.Version != tally.Version || shown[outcome] {
				continue
			}
			shown[outcome] = true
			p.Cases = append(p.Cases, c.pageCase(result, tally))
		}
	}
	p.Afterword.Add("gaps", strings.Join(describe.BatteryGaps(), " "))
	p.Afterword.Add("not claimed", strings.Join(describe.BatteryNonClaims(), " "))
	return p
}

func (c *simulator) pageCase(r *simulation.Result, tally simulation.Tally) page.Case {
	shown := page.Case{
		Name: fmt.Sprintf("%s (%s)", r.Name, r.Version), Remark: r.Observed(), Description: r.Scenario.Description,
		Status: report.Pass, Verdict: strings.ToUpper(string(r.Status)), Transcript: r.Transcript,
		Expected: cmp.Or(r.Expected.String(), "anything"), Got: r.Observed(),
	}
	switch r.Status {
	case simulation.Fail:
		shown.Status = report.Fail
	case simulation.Errored:
		shown.Status = report.Unknown
	}
	if r.Changed != nil && r.Status != simulation.Fail {
		shown.Status = report.Unknown
		shown.Add("the dialect changes", strings.Join(r.Changed, "; "))
	}
	if r.Broken != nil {
		shown.Failure = new(c.failure(r))
	}
	for _, problem := range r.Problems {
		shown.Add("problem", problem)
	}
	for _, item := range evidenceOf(r) {
		shown.Add(item[0], item[1])
	}
	if tally.Runs > 1 {
		shown.Add("runs", describe.Count(tally.Runs, "run")+", of which this is the first with its outcome. Rates have 95% Wilson intervals.")
		for _, rate := range tally.Rates() {
			shown.Add(rate.Label, rate.String())
		}
	}
	shown.Add("receipt", r.Receipt)
	return shown
}
