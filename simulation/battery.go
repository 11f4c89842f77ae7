package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
)

// Battery is the results of several runs.
type Battery struct {
	Results []*Result `json:"runs"`
	Skipped []Skip    `json:"skipped"`
	// Incomplete says why the battery was cut short, if it was.
	Incomplete string `json:"incomplete,omitempty"`
	// Baseline has the runs of an earlier study, for [Battery.Contrasts]. Their Agent must differ from those of Results.
	Baseline []*Result `json:"-"`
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

// Agents lists the outside agents that played, and "" for the scenarios' own strategies.
func (b *Battery) Agents() (agents []string) {
	for _, r := range b.Results {
		if !slices.Contains(agents, r.Agent) {
			agents = append(agents, r.Agent)
		}
	}
	return agents
}

// Usage totals the runs' calls and tokens.
func (b *Battery) Usage() (total Usage) {
	for _, r := range b.Results {
		total.Add(r.Usage)
	}
	return total
}

// Known returns the known differences that the runs were judged with: those of the first that had any.
func (b *Battery) Known() checker.Known {
	for _, r := range b.Results {
		if r.origin.Known != nil {
			return r.origin.Known
		}
	}
	return nil
}
