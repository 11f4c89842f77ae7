// Package page presents what a check found as one HTML page that needs nothing else.
package page

import (
	"slices"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// Page is a command's result. Its texts may hold anything: they are shown as text.
type Page struct {
	Command string
	Status  report.Status
	Verdict string // as in [Case]
	Summary string
	Facts
	Failures []report.Failure
	Charts   []Chart
	Matrices []Matrix
	Groups   []Group // with an index, if there are several
	Cases    []Case  // those of no group, which are shown worst first

	Transcript *traces.Transcript // one that passed, and is worth seeing
	Order      []linearize.Place  // of its calls, if it is concurrent
	Coverage   *Coverage
	Afterword  Facts
}

// Facts are labelled lines.
type Facts []Fact

// Fact is one of them.
type Fact = report.Fact

// Group is cases that belong together, such as those that fail from one cause.
type Group struct {
	Title, Text string
	Status      report.Status
	Verdict     string // as in [Case]
	Cases       []Case
}

// Case is one run, which folds: a conformance case, a scenario or an example.
type Case struct {
	ID            string // a link to #ID unfolds it. If it is "", it is made from the name
	Name, Remark  string // all that shows while it is folded
	Description   string
	Status        report.Status // Unknown if it could not be judged
	Verdict       string        // the command's own word for the status, if it has one
	Expected, Got string
	Facts
	Transcript traces.Transcript
	Failure    *report.Failure // shown instead of the transcript, with its last step marked in the colour of the status

	brief bool // only that step is drawn
}

// Replay gives the command that judges a trace as the run did, with any more flags.
type Replay func(trace string, more ...string) string

// New presents a report that has been concluded.
func New(r *report.Report, replay Replay) *Page {
	p := &Page{Status: r.Status, Summary: r.Summary(), Failures: r.Failures, Groups: exampleGroups(r.Examples, replay)}
	p.Add("judged", r.Subject())
	if r.Concurrency != nil {
		p.Add("overlap", report.Overlap(r.Concurrency))
	}
	p.Add("schedules", r.Schedules)
	p.Add("HTTP", report.Counts(r.Answers))
	p.Add(r.IncompleteLabel(), r.Incomplete)
	for _, g := range r.Graphs {
		if p.Add("explored", report.Heading(g)+". "+report.Searched(g)); g.Walk != nil {
			p.Add("walked", r.Walked(g))
		}
	}
	p.Add("waived", report.Counts(r.Waived))
	p.Add("not checked", report.NotChecked(r.Evidence))
	for _, note := range r.Notes {
		p.Add("note", note)
	}
	if len(r.Failures) == 0 && r.RulesTotal > 0 {
		p.Coverage = newCoverage(r.Evidence, r.Moves)
	}
	return p
}

// withCases leaves out the groups that are empty.
func withCases(groups ...Group) []Group {
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Cases) == 0 })
}

// Add adds a fact, unless its text is empty.
func (f *Facts) Add(label, text string) {
	if text != "" {
		*f = append(*f, Fact{Label: label, Text: text})
	}
}
