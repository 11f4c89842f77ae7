// Package page presents what a check found as one HTML page that needs nothing else.
package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/diagram"
	"github.com/dealverify/dealverify/internal/report"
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
	p.Add("cut short", r.Incomplete)
	for _, g := range r.Graphs {
		if p.Add("explored", report.Heading(g)+". "+report.Searched(g)); g.Walk != nil {
			p.Add("walked", r.Walked(g))
		}
	}
	for _, e := range r.Examples {
		p.Cases = append(p.Cases, Case{Name: e.Property, Description: e.Text, Status: report.Pass, Verdict: e.Status, Transcript: e.Transcript})
	}
	p.Add("waived", report.Counts(r.Waived))
	p.Add("not checked", report.NotChecked(r.Evidence))
	for _, note := range r.Notes {
		p.Add("note", note)
	}
	if len(r.Failures) == 0 && r.RulesTotal > 0 {
		p.Coverage = NewCoverage(r.Evidence, r.Moves)
	}
	return p
}

// Add adds a fact, unless its text is empty.
func (f *Facts) Add(label, text string) {
	if text != "" {
		*f = append(*f, Fact{label, text})
	}
}

//go:embed *.tmpl style.css
var files embed.FS

var pageTemplate = template.Must(template.Must(template.New("page.tmpl").Funcs(template.FuncMap{
	"text":      describe.Printable,
	"log":       logText,
	"number":    describe.Number,
	"upper":     func(s report.Status) string { return strings.ToUpper(string(s)) },
	"diagram":   diagram.New,
	"ofFailure": diagram.OfFailure,
	"arrange":   arrange,
	"history":   newHistory,
	"timeline":  timeline,
	"legend":    func() string { return diagram.Legend },
	"laneX":     laneX,
	"align":     align,
}).Parse(diagram.Marks)).ParseFS(files, "*.tmpl", "style.css"))

// HTML renders the page.
func (p *Page) HTML() ([]byte, error) {
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, p)
	return out.Bytes(), err
}

type foldedCase struct {
	Case
	Open bool
}

// arrange puts the worst cases first. One fault can fail many, so only a few start unfolded.
func arrange(cases []Case) []foldedCase {
	const mostOpen = 3
	var all []foldedCase
	for _, status := range []report.Status{report.Fail, report.Unknown, report.Pass} {
		for _, c := range cases {
			if c.Status == status {
				all = append(all, foldedCase{c, len(cases) == 1 || status == report.Fail && len(all) < mostOpen})
			}
		}
	}
	return all
}

func logText(log string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(log), "\n")
	for i, line := range lines {
		lines[i] = describe.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// laneX places a lane in percent, so that the diagram fits any screen while its text keeps its size.
func laneX(d *diagram.Diagram, lane int) string {
	return fmt.Sprintf("%.2f%%", 100*(float64(lane)+0.5)/float64(max(1, len(d.Lanes))))
}

// align puts a step's label by its arrow, on the side that has more room.
func align(d *diagram.Diagram, s diagram.Step) template.CSS {
	left, right, last := s.Sender, s.Sender, len(d.Lanes)-1
	if s.Addressee != diagram.None {
		left, right = min(left, s.Addressee), max(right, s.Addressee)
	}
	switch {
	case last < 1 || left < 0:
		return "text-align: center"
	case left > last-right:
		return template.CSS("text-align: right; margin-right: " + laneX(d, last-right))
	}
	return template.CSS("margin-left: " + laneX(d, left))
}
