package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

// Page shows, of each scenario's runs, the first with each outcome.
func (r *Simulation) Page() *page.Page {
	p := &page.Page{Status: r.Status, Summary: r.summary()}
	p.Add("judged", r.setting.Judged)
	p.Add("agent", strings.Join(r.outsideAgents(), "; "))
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
			p.Cases = append(p.Cases, r.pageCase(result, tally))
		}
	}
	p.Afterword.Add("gaps", strings.Join(describe.BatteryGaps(), " "))
	p.Afterword.Add("not claimed", strings.Join(describe.BatteryNonClaims(), " "))
	return p
}

func (r *Simulation) pageCase(result *simulation.Result, tally simulation.Tally) page.Case {
	shown := page.Case{
		Name: fmt.Sprintf("%s (%s)", result.Name, result.Version), Remark: result.Observed(), Description: result.Scenario.Description,
		Status: report.Pass, Verdict: strings.ToUpper(string(result.Status)), Transcript: result.Transcript,
		Expected: cmp.Or(result.Expected.String(), "anything"), Got: result.Observed(),
	}
	switch result.Status {
	case simulation.Fail:
		shown.Status = report.Fail
	case simulation.Errored:
		shown.Status = report.Unknown
	}
	if result.Changed != nil && result.Status != simulation.Fail {
		shown.Status = report.Unknown
		shown.Add("the dialect changes", strings.Join(result.Changed, "; "))
	}
	if result.Broken != nil {
		shown.Failure = new(r.failure(result))
	}
	for _, problem := range result.Problems {
		shown.Add("problem", problem)
	}
	for _, item := range evidenceOf(result) {
		shown.Add(item[0], item[1])
	}
	if tally.Runs > 1 {
		shown.Add("runs", describe.Count(tally.Runs, "run")+", of which this is the first with its outcome. Rates have 95% Wilson intervals.")
		for _, rate := range tally.Rates() {
			shown.Add(rate.Label, rate.String())
		}
	}
	shown.Add("receipt", result.Receipt)
	return shown
}
