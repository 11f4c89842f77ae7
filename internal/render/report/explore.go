package report

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Example is a run that is worth showing and fails nothing: one that a user's property asks for, or a known weakness.
type Example struct {
	Status string `json:"status"` // checker.Seen, checker.KnownWeakness or checker.Waived
	Failure
	Sent []protocol.Message `json:"transcript"`
}

// NewExample presents an example of a user's property.
func NewExample(e checker.Example) Example {
	return Example{checker.Seen, ofRun(e.Name, e.Text, e.Transcript), e.Transcript.Messages()}
}

func ofRun(property, text string, t traces.Transcript) Failure {
	return Failure{Property: property, Text: text, Version: t.Init.Version, Dialect: t.Init.Dialect, Messages: len(t.Steps), Transcript: t}
}

// Explored starts the report of an exhaustive search. The failures that it lists are the model's, and are not saved yet.
func Explored(judged string, found *explore.Report, known checker.Known) *Report {
	r := New(judged, &found.Tally, known)
	r.Evidence, r.Graphs = found.Evidence, found.Graphs
	for _, graph := range found.Graphs {
		r.States, r.Transitions = r.States+graph.States, r.Transitions+graph.Transitions
	}
	if len(found.Graphs) > 0 && !slices.ContainsFunc(found.Graphs, func(g explore.Graph) bool { return g.Bounds.Items > 1 }) {
		r.Notes = append(r.Notes, "each stage has one item, so none is disclosed in part; --items 2 tries that")
	}
	for _, finding := range found.Findings {
		f := ofRun(finding.Property, finding.Text, finding.Transcript)
		if finding.Detail != "" {
			f.Violations = []checker.Violation{finding.Violation}
		}
		switch {
		case finding.Loop > 0:
			f.Story = []string{"A trace is finite, so its replay shows one turn of the loop and does not fail."}
		case f.Messages > 0:
			f.Minimality = "No run within the bounds is shorter."
			f.Story = []string{f.Minimality}
		}
		if finding.Status == checker.Failed {
			r.Failures = append(r.Failures, f)
			continue
		}
		if finding.Status == checker.KnownWeakness {
			f.Story[0] += fmt.Sprintf(" It is a known weakness of v0.2, and fails only with --property %s.", f.Property)
		}
		r.Examples = append(r.Examples, Example{finding.Status, f, f.Transcript.Messages()})
	}
	return r
}
