// Package page presents what a check found as one HTML page that needs nothing else.
package page

import (
	"io"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// Page is a command's result. Its texts may hold anything: they are shown as text.
type Page struct {
	Command string
	Status  report.Status
	Summary string
	Facts
	Failures []report.Failure
	Cases    []Case

	Transcript *traces.Transcript    // one that passed, and is worth seeing
	Timeline   func(io.Writer) error // porcupine's page for it, if it is concurrent
	Coverage   *Coverage
	Afterword  Facts
}

// Facts are labelled lines.
type Facts []Fact

// Fact is one of them.
type Fact struct{ Label, Text string }

// Case is a conformance case or a scenario.
type Case struct {
	Name, Remark  string // all that shows while it is folded
	Description   string
	Status        report.Status // Unknown if it could not be judged
	Verdict       string        // the command's own word for the status, if it has one
	Expected, Got string
	Facts
	Transcript traces.Transcript
	Failure    *report.Failure // shown instead of the transcript
}

// New presents a report that has been concluded.
func New(r *report.Report) *Page {
	p := &Page{Status: r.Status, Summary: r.Summary(), Failures: r.Failures}
	p.Add("judged", r.Subject())
	if r.Concurrency != nil {
		p.Add("overlap", report.Overlap(r.Concurrency))
	}
	p.Add(r.IncompleteLabel(), r.Incomplete)
	for _, g := range r.Graphs {
		if p.Add("explored", report.Heading(g)+". "+report.Searched(g)); g.Walk != nil {
			p.Add("walked", r.Walked(g))
		}
	}
	for _, e := range r.Examples {
		p.Cases = append(p.Cases, example(e))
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

// example is a run that fails nothing. A weakness must still not look like a pass.
func example(e report.Example) Case {
	c := Case{Name: e.Property + " (" + describe.Rules(e.Version, e.Dialect) + ")", Remark: e.Text, Status: report.Unknown, Verdict: "KNOWN", Transcript: e.Transcript}
	if e.Status == checker.Seen {
		c.Status, c.Verdict = report.Pass, "SEEN"
	}
	for _, v := range e.Violations {
		c.Add("breaks it", v.Detail)
	}
	c.Add("note", strings.Join(e.Story, " "))
	c.Add("trace", e.Trace)
	return c
}

// Add adds a fact, unless its text is empty.
func (f *Facts) Add(label, text string) {
	if text != "" {
		*f = append(*f, Fact{label, text})
	}
}
