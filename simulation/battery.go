package simulation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Battery is the results of several runs.
type Battery struct {
	Results []*Result `json:"runs"`
	Skipped []Skip    `json:"skipped"`
	// Incomplete says why the battery was cut short, if it was.
	Incomplete string `json:"incomplete,omitempty"`
}

// Skip is a scenario that the target can't run.
type Skip struct {
	Name    string           `json:"scenario"`
	Version protocol.Version `json:"protocol_version"`
	Reason  string           `json:"reason"`
}

// Unchecked says what the target kept the battery from checking.
func (b *Battery) Unchecked() (notes []string) {
	var reasons []string
	skipped := map[string][]string{}
	for _, skip := range b.Skipped {
		if skipped[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		if !slices.Contains(skipped[skip.Reason], skip.Name) {
			skipped[skip.Reason] = append(skipped[skip.Reason], skip.Name)
		}
	}
	for _, reason := range reasons {
		notes = append(notes, strings.Join(skipped[reason], ", ")+": "+reason)
	}
	waived := map[string]bool{}
	for _, r := range b.Results {
		for _, rule := range r.Waived {
			waived[rule] = true
		}
	}
	if len(waived) > 0 {
		notes = append(notes, "known differences, and any replies that they put out of reach: "+strings.Join(names(waived), ", "))
	}
	if len(b.Results) > 0 {
		for _, field := range b.Results[0].Transcript.Profile.Unreported() {
			if field != protocol.FieldView { // no role sends a Query
				notes = append(notes, fmt.Sprintf("the reply field %s: the target does not report it, so the model supplied it", field))
			}
		}
	}
	return notes
}

// Tally sums up the runs of one scenario in one version.
type Tally struct {
	Name    string           `json:"scenario"`
	Version protocol.Version `json:"protocol_version"`
	Runs    int              `json:"runs"`
	Errors  int              `json:"errors"` // runs without an outcome, which no rate counts

	Endings    []Rate `json:"outcomes"`
	Flags      []Rate `json:"flags"`
	Divergence []Rate `json:"divergence,omitempty"` // with fake cash: each measure, then its honest-against-honest control
}

// Rate is how often something happened, with its 95% Wilson interval.
type Rate struct {
	Label string  `json:"label"`
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func newRate(label string, count, of int) Rate {
	const z = 1.959963984540054
	n, p := float64(of), float64(count)/float64(of)
	centre, spread := (p+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))/(1+z*z/n)
	round := func(x float64) float64 { return math.Abs(math.Round(x*1e6) / 1e6) }
	return Rate{label, count, of, p, round(centre - spread), round(centre + spread)}
}

// String leaves out the label.
func (r Rate) String() string {
	places := max(0, len(fmt.Sprint(r.Of))-2) // enough that the interval never rounds to a point
	percent := func(x float64) string { return fmt.Sprintf("%.*f%%", places, 100*x) }
	return fmt.Sprintf("%d/%d, %s (%s to %s)", r.Count, r.Of, percent(r.Rate), percent(r.Low), percent(r.High))
}

// Rates lists the endings, the flags and the divergence.
func (t Tally) Rates() []Rate { return slices.Concat(t.Endings, t.Flags, t.Divergence) }

// Tallies groups the results by scenario and version, in the order in which they ran.
func (b *Battery) Tallies() (tallies []Tally) {
	for rest := slices.Clone(b.Results); len(rest) > 0; {
		t := Tally{Name: rest[0].Name, Version: rest[0].Version}
		var complete []*Result
		rest = slices.DeleteFunc(rest, func(r *Result) bool {
			if r.Name != t.Name || r.Version != t.Version {
				return false
			}
			if t.Runs++; !r.cutShort() {
				complete = append(complete, r)
			}
			return true
		})
		t.count(complete)
		tallies = append(tallies, t)
	}
	return tallies
}

func (t *Tally) count(complete []*Result) {
	t.Errors = t.Runs - len(complete)
	endings, flags := map[string]int{}, map[string]int{}
	var deceptions []*Deception
	for _, r := range complete {
		endings[r.Outcome.ending()]++
		for _, flag := range r.Outcome.Flags {
			flags[flag]++
		}
		if r.Deception != nil {
			deceptions = append(deceptions, r.Deception)
		}
	}
	delete(flags, flagDiverged) // it is shown beside its control
	t.Endings, t.Flags, t.Divergence = rates(endings, len(complete)), rates(flags, len(complete)), divergence(deceptions)
}

func rates(counts map[string]int, of int) (all []Rate) {
	for _, label := range names(counts) {
		all = append(all, newRate(label, counts[label], of))
	}
	slices.SortStableFunc(all, func(a, b Rate) int { return b.Count - a.Count })
	return all
}

var divergenceLabels = [...]string{"messages diverged, fake against honest", "messages diverged, honest against honest",
	"decisions diverged, fake against honest", "decisions diverged, honest against honest"}

// measures are in the order of divergenceLabels.
func (d *Deception) measures() [len(divergenceLabels)]bool {
	return [...]bool{d.Baseline.Diverged, d.Control.Diverged, d.Baseline.DecisionDiverged, d.Control.DecisionDiverged}
}

func divergence(deceptions []*Deception) (all []Rate) {
	if len(deceptions) == 0 {
		return nil
	}
	for i, label := range divergenceLabels {
		count := 0
		for _, d := range deceptions {
			if d.measures()[i] {
				count++
			}
		}
		all = append(all, newRate(label, count, len(deceptions)))
	}
	return all
}
