package replay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
)

// Write adds the report to the text, after the transcript if there is only one and it does not fail.
func (r *Outcome) Write(text *report.Text) {
	alone := r.Report.Status != report.Fail && r.tally.Transcripts == 1
	if alone && r.last != nil {
		text.Transcript(r.last.Transcript, false)
		text.Linef("")
	} else if alone && r.history != nil && r.Report.Status == report.Pass {
		text.History(r.history.History)
		text.Linef("")
	}
	text.Report(r.Report)
}

// Page is the report as a page.
func (r *Outcome) Page() *page.Page {
	summary := r.Report
	p := page.New(summary, r.Saver.Reproduce)
	p.Add("trace", r.File.Path)
	if summary.Status != report.Fail && summary.Transcripts == 1 && r.last != nil {
		p.Transcript = &r.last.Transcript
		p.Add("note", r.unjudged())
	} else if summary.Status != report.Fail && r.history != nil {
		p.Transcript, p.Order = &r.history.History, r.history.Order(report.ShownCalls)
	}
	return p
}

// unjudged says where judging stopped, if a known difference or an omitted feature ended the last transcript early.
func (r *Outcome) unjudged() string {
	if r.last.Judged >= len(r.last.Transcript.Steps) {
		return ""
	}
	return fmt.Sprintf("The messages after number %d were not judged.", r.last.Judged)
}

// Diagram is that of the first failure, or else of the last transcript. It is nil if none was read.
func (r *Outcome) Diagram() (*diagram.Diagram, error) {
	summary := r.Report
	var d *diagram.Diagram
	which := "the last"
	switch {
	case len(summary.Failures) > 0 && summary.Failures[0].Transcript.Concurrent(), len(summary.Failures) == 0 && r.history != nil:
		return nil, errors.New("--format: the calls of a concurrent history have no one order to draw; use --html for a timeline")
	case len(summary.Failures) > 0:
		d, which = diagram.OfFailure(summary.Failures[0]), "the first that fails"
	case r.last != nil:
		d = diagram.New(r.last.Transcript)
		if note := r.unjudged(); note != "" {
			d.Notes = append(d.Notes, note)
		}
	default:
		return nil, nil
	}
	if summary.Transcripts > 1 {
		d.Notes = append(d.Notes, fmt.Sprintf("Of %s, this is %s.", describe.Count(summary.Transcripts, "transcript"), which))
	}
	if summary.Incomplete != "" {
		label := summary.IncompleteLabel()
		d.Notes = append(d.Notes, strings.ToUpper(label[:1])+label[1:]+": "+describe.Printable(summary.Incomplete)+".")
	}
	return d, nil
}
