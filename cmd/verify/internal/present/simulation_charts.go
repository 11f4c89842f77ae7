package present

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

func (r *Simulation) hasCharts() bool { return len(r.Rates) < len(r.Results) || r.Baseline != nil }

// charts has the rates of each scenario, failing ones first, and after each its comparisons.
func (r *Simulation) charts(samples []*sample) (charts []page.Chart) {
	if !r.hasCharts() {
		return nil
	}
	var blocks [][]page.Chart
	for rest := slices.Clone(r.Rates); len(rest) > 0; {
		first := rest[0]
		isOther := func(t simulation.Tally) bool { return t.Name != first.Name || t.Version != first.Version }
		block := []page.Chart{r.rateChart(slices.DeleteFunc(slices.Concat(rest, r.BaselineRates), isOther), samples)}
		for _, c := range r.comparisons() {
			if c.Name == first.Name && c.Version == first.Version {
				block = append(block, r.differenceChart(c))
			}
		}
		blocks = append(blocks, block)
		rest = slices.DeleteFunc(rest, func(t simulation.Tally) bool { return !isOther(t) })
	}
	slices.SortStableFunc(blocks, func(a, b []page.Chart) int { return severity(b[0].Status) - severity(a[0].Status) })
	return slices.Concat(blocks...)
}

func severity(status report.Status) int {
	return slices.Index([]report.Status{report.Pass, report.Unknown, report.Fail}, status)
}

// rateChart sets the agents' tallies of one scenario side by side.
func (r *Simulation) rateChart(tallies []simulation.Tally, samples []*sample) page.Chart {
	first := tallies[0]
	samples = slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.Name != first.Name || s.Version != first.Version })
	worst := slices.MaxFunc(samples, func(a, b *sample) int { return severity(a.status()) - severity(b.status()) })
	chart := page.Chart{Title: fmt.Sprintf("%s (%s)", first.Name, first.Version), Text: worst.Scenario.Description, Status: worst.status(), Verdict: worst.verdict()}
	if worst.Status == simulation.Errored {
		chart.Verdict = "RUNS LOST"
	}
	for _, label := range rateLabels(tallies) {
		row := page.ChartRow{Label: label, Meaning: inWords(label)}
		for _, t := range tallies {
			if t.Errors < t.Runs {
				row.Bars = append(row.Bars, r.rateBar(t, label, samples))
			}
		}
		chart.Rows = append(chart.Rows, row)
	}
	for _, s := range samples {
		if s.Status == simulation.Fail {
			chart.Notes = append(chart.Notes, fmt.Sprintf("%s failed%s: %s.", describe.Count(s.count, "run"), r.by(s.Agent), s.Problems[0]))
		}
	}
	for _, t := range tallies {
		lead := ""
		if r.several {
			lead = agentName(t.Agent) + ": "
		}
		if t.Errors > 0 {
			chart.Notes = append(chart.Notes, fmt.Sprintf("%s%d of %s had no outcome, and are left out of the rates.", lead, t.Errors, describe.Count(t.Runs, "run")))
		}
		for _, d := range t.OverControl {
			chart.Notes = append(chart.Notes, lead+overControl(d)+".")
		}
	}
	return chart
}

// rateLabels has the endings first, then the flags, then the divergence.
func rateLabels(tallies []simulation.Tally) (labels []string) {
	var endings, flags, divergence []simulation.Rate
	for _, t := range tallies {
		endings, flags, divergence = append(endings, t.Endings...), append(flags, t.Flags...), append(divergence, t.Divergence...)
	}
	for _, rate := range slices.Concat(endings, flags, divergence) {
		if !slices.Contains(labels, rate.Label) {
			labels = append(labels, rate.Label)
		}
	}
	return labels
}

func (r *Simulation) rateBar(t simulation.Tally, label string, samples []*sample) page.Bar {
	rate := t.Rate(label)
	bar := page.Bar{Series: r.series(t.Agent), Text: rate.String(), Value: rate.Rate, Interval: page.Span{Low: rate.Low, High: rate.High}}
	if r.several {
		bar.Name = agentName(t.Agent)
	}
	if rate.Bounds != nil {
		bar.Bounds, bar.Remark = &page.Span{Low: rate.Bounds.Low, High: rate.Bounds.High}, "with the lost runs, "+rate.Bounds.String()
	}
	failed := 0
	for _, s := range samples {
		if s.Agent != t.Agent || s.ending() != label && !slices.Contains(s.Outcome.Flags, label) {
			continue
		}
		if bar.Case = cmp.Or(bar.Case, s.id); s.Status == simulation.Fail {
			bar.Case, failed = s.id, failed+s.count
		}
	}
	if bar.Wrong = failed > 0; bar.Wrong {
		bar.Remark = fmt.Sprintf("%s of these failed", describe.Number(failed))
	}
	return bar
}

// series numbers an agent, so that it has one colour in every chart.
func (r *Simulation) series(agent string) int {
	var agents []string
	for _, t := range slices.Concat(r.Rates, r.BaselineRates) {
		if !slices.Contains(agents, t.Agent) {
			agents = append(agents, t.Agent)
		}
	}
	return slices.Index(agents, agent)
}

func (r *Simulation) differenceChart(c simulation.Contrast) page.Chart {
	chart := page.Chart{
		Title: fmt.Sprintf("%s against %s", agentName(c.Agent), agentName(c.Against)), Signed: true,
		Text: fmt.Sprintf("The first's rates in %s (%s) less the second's, in percentage points, %s.", c.Name, c.Version, pairing(c)),
	}
	for _, d := range c.Differences {
		bar := page.Bar{Series: r.series(c.Agent), Text: d.String(), Remark: direction(d), Value: d.Difference, Interval: page.Span{Low: d.Low, High: d.High}}
		chart.Rows = append(chart.Rows, page.ChartRow{Label: d.Label, Bars: []page.Bar{bar}})
	}
	return chart
}
