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

// Page charts the rates and shows, of each scenario's runs, the first with each outcome.
func (r *Simulation) Page() *page.Page {
	samples := r.samples()
	p := &page.Page{Status: r.Status, Verdict: r.verdict(), Summary: r.summary(), Charts: r.charts(samples)}
	p.Add("judged", r.setting.Judged)
	p.Add("agent", strings.Join(r.outsideAgents(), "; "))
	for _, item := range r.items() {
		p.Add(item[0], item[1])
	}
	for _, s := range samples {
		p.Cases = append(p.Cases, r.pageCase(s))
	}
	p.Afterword.Add("gaps", strings.Join(describe.BatteryGaps(), " "))
	p.Afterword.Add("not claimed", strings.Join(describe.BatteryNonClaims(), " "))
	return p
}

// sample is the first of the runs that ended alike, whatever they paid.
type sample struct {
	*simulation.Result
	id    string
	count int
}

func (r *Simulation) samples() (samples []*sample) {
	seen := map[string]*sample{}
	for _, result := range r.Results {
		s := &sample{Result: result, id: fmt.Sprint("run-", len(samples)+1)}
		kind := fmt.Sprintf("%q", []any{s.Name, s.Version, s.Agent, s.Status, s.ending(), s.Outcome.Flags})
		if seen[kind] == nil {
			seen[kind], samples = s, append(samples, s)
		}
		seen[kind].count++
	}
	return samples
}

// ending is the label of the rate that counts the run.
func (s *sample) ending() string {
	return simulation.Expectation{State: s.Outcome.State, Breach: s.Outcome.Breach}.String()
}

func (s *sample) status() report.Status {
	switch {
	case s.Status == simulation.Fail:
		return report.Fail
	case s.Status == simulation.Errored, s.Changed != nil:
		return report.Unknown
	}
	return report.Pass
}

func (s *sample) verdict() string { return strings.ToUpper(string(s.Status)) }

func (r *Simulation) pageCase(s *sample) page.Case {
	shown := page.Case{
		ID: s.id, Name: fmt.Sprintf("%s (%s)%s", s.Name, s.Version, r.by(s.Agent)), Remark: s.Observed(), Description: s.Scenario.Description,
		Status: s.status(), Verdict: s.verdict(), Transcript: s.Transcript,
		Expected: cmp.Or(s.Expected.String(), "anything"), Got: s.Observed(),
	}
	if words := inWords(s.Observed()); r.hasCharts() { // they have explained it, and the list stays short
		shown.Add("in words", words)
	} else if words != "" {
		shown.Remark += " (" + words + ")"
	}
	if s.Outside() && s.Expected.String() != "" {
		shown.Add("expected", "is what the scenario's own strategies give, and binds no outside agent")
	}
	if s.count > 1 {
		shown.Add("runs", fmt.Sprintf("%s ended this way; this is the first, with seed %d", describe.Number(s.count), s.Seed))
	}
	if s.Status != simulation.Fail {
		shown.Add("the dialect changes", strings.Join(s.Changed, "; "))
	}
	if s.Broken != nil {
		shown.Failure = new(r.failure(s.Result))
	}
	for _, problem := range s.Problems {
		shown.Add("problem", problem)
	}
	for _, item := range evidenceOf(s.Result) {
		shown.Add(item[0], item[1])
	}
	shown.Add("receipt", s.Receipt)
	return shown
}
