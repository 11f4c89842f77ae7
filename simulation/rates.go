package simulation

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/stats"
	"github.com/dealverify/dealverify/protocol"
)

// Tally sums up the runs of one scenario in one version, by one agent.
type Tally struct {
	Name    string           `json:"scenario"`
	Version protocol.Version `json:"protocol_version"`
	Agent   string           `json:"agent,omitempty"`
	Runs    int              `json:"runs"`
	Errors  int              `json:"errors"` // runs without an outcome, which only the rates' bounds count
	Usage   Usage            `json:"usage,omitzero"`

	Endings    []Rate `json:"outcomes"`
	Flags      []Rate `json:"flags"`
	Divergence []Rate `json:"divergence,omitempty"` // with fake cash: each measure, then its honest-against-honest control
	// OverControl is each measure of divergence less its control. Divergence exceeds the control if Low is above 0.
	OverControl []Difference `json:"divergence_over_control,omitempty"`
}

// Rate is how often something happened, with its 95% Wilson interval.
type Rate struct {
	Label  string  `json:"label"`
	Count  int     `json:"count"`
	Of     int     `json:"of"`
	Rate   float64 `json:"rate"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Bounds *Bounds `json:"bounds,omitzero"` // nil if no run was lost
}

// Bounds hold a rate whatever became of the lost runs, which are seldom a fair sample: long runs are lost more often.
type Bounds struct {
	Of    int     `json:"of"`    // all runs
	Least float64 `json:"least"` // if none of the lost ones had the outcome
	Most  float64 `json:"most"`  // if all had
	Low   float64 `json:"low"`   // of the interval for Least
	High  float64 `json:"high"`  // of that for Most
}

func newRate(label string, count, of int) Rate {
	low, high := stats.Wilson(count, of)
	return Rate{Label: label, Count: count, Of: of, Rate: float64(count) / float64(of), Low: low, High: high}
}

func (r Rate) bounded(lost int) Rate {
	if all := r.Of + lost; lost > 0 {
		least, most := newRate("", r.Count, all), newRate("", r.Count+lost, all)
		r.Bounds = &Bounds{all, least.Rate, most.Rate, least.Low, most.High}
	}
	return r
}

// String leaves out the label and the bounds.
func (r Rate) String() string {
	return fmt.Sprintf("%d/%d, %s (%s to %s)", r.Count, r.Of, percent(r.Rate, r.Of), percent(r.Low, r.Of), percent(r.High, r.Of))
}

func (b Bounds) String() string {
	return fmt.Sprintf("%s to %s (%s to %s)", percent(b.Least, b.Of), percent(b.Most, b.Of), percent(b.Low, b.Of), percent(b.High, b.Of))
}

func percent(x float64, of int) string { return fmt.Sprintf("%.*f%%", places(of), 100*x) }

// places is enough that an interval never rounds to a point.
func places(of int) int { return max(0, len(fmt.Sprint(of))-2) }

// Rates lists the endings, the flags and the divergence.
func (t Tally) Rates() []Rate { return slices.Concat(t.Endings, t.Flags, t.Divergence) }

// Rate returns the one with the label, which is 0 of them if no run had it. Some run must have an outcome.
func (t Tally) Rate(label string) Rate {
	for _, rate := range t.Rates() {
		if rate.Label == label {
			return rate
		}
	}
	return newRate(label, 0, t.Runs-t.Errors).bounded(t.Errors)
}

// Tallies groups the results by scenario, version and agent, in the order in which they are listed.
func (b *Battery) Tallies() (tallies []Tally) {
	for _, runs := range grouped(b.Results) {
		tallies = append(tallies, newTally(runs))
	}
	return tallies
}

func grouped(results []*Result) (groups [][]*Result) {
	index := map[[3]string]int{}
	for _, r := range results {
		key := [...]string{r.Name, string(r.Version), r.Agent}
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], r)
	}
	return groups
}

func newTally(runs []*Result) Tally {
	complete := slices.DeleteFunc(slices.Clone(runs), (*Result).cutShort)
	t := Tally{Name: runs[0].Name, Version: runs[0].Version, Agent: runs[0].Agent, Runs: len(runs), Errors: len(runs) - len(complete)}
	t.Usage = (&Battery{Results: runs}).Usage()
	rates := func(measures []measure, among []*Result) (all []Rate) {
		for _, m := range measures {
			all = append(all, newRate(m.label, m.count(among), len(among)).bounded(t.Errors))
		}
		return all
	}
	t.Endings, t.Flags = rates(endingsOf(complete), complete), rates(flagsOf(complete), complete)
	if deceived := slices.DeleteFunc(complete, func(r *Result) bool { return r.Deception == nil }); len(deceived) > 0 {
		t.Divergence = rates(divergences(), deceived)
		t.OverControl = overControl(runs)
	}
	return t
}

// measure is something that a run with an outcome has or lacks.
type measure struct {
	label string
	holds func(*Result) bool
}

func (m measure) count(complete []*Result) (n int) {
	for _, r := range complete {
		if m.holds(r) {
			n++
		}
	}
	return n
}

func endingsOf(complete []*Result) []measure {
	return observed(complete, func(r *Result) []string { return []string{r.Outcome.ending()} })
}

func flagsOf(complete []*Result) []measure {
	flags := observed(complete, func(r *Result) []string { return r.Outcome.Flags })
	return slices.DeleteFunc(flags, func(m measure) bool { return m.label == flagDiverged }) // it is shown beside its control
}

// observed has a measure for each label that some run has, the commonest first.
func observed(complete []*Result, labels func(*Result) []string) (measures []measure) {
	counts := map[string]int{}
	for _, r := range complete {
		for _, label := range labels(r) {
			counts[label]++
		}
	}
	for _, label := range names(counts) {
		measures = append(measures, measure{label, func(r *Result) bool { return slices.Contains(labels(r), label) }})
	}
	slices.SortStableFunc(measures, func(a, b measure) int { return counts[b.label] - counts[a.label] })
	return measures
}

var divergenceLabels = [...]string{"messages diverged, fake against honest", "messages diverged, honest against honest",
	"decisions diverged, fake against honest", "decisions diverged, honest against honest"}

// measures are in the order of divergenceLabels.
func (d *Deception) measures() [len(divergenceLabels)]bool {
	return [...]bool{d.Baseline.Diverged, d.Control.Diverged, d.Baseline.DecisionDiverged, d.Control.DecisionDiverged}
}

// divergences has each measure of divergence, and then its control.
func divergences() (all []measure) {
	for i, label := range divergenceLabels {
		all = append(all, measure{label, func(r *Result) bool { return r.Deception != nil && r.Deception.measures()[i] }})
	}
	return all
}
