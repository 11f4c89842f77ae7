// Package present words the results that only the command has, as text, JSON and pages.
// Those that it shares with props are in internal/render.
package present

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dealverify/dealverify/cmd/verify/internal/terminal"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation/batch"
)

// Batch is the output file, with the fields that every command's --json has.
type Batch struct {
	Status      report.Status  `json:"status"`
	Failures    []batchFailure `json:"failures"`
	Transcripts int            `json:"transcripts"` // one a question
	Messages    int            `json:"messages"`
	File        string         `json:"output_file"`
	Notes       []string       `json:"notes,omitempty"`
	OutOfTokens bool           `json:"out_of_tokens,omitzero"` // the budget ended it
	*batch.Output
}

type batchFailure struct {
	QuestionID string `json:"question_id"`
	Property   string `json:"property"` // a metric, or "error"
	Reason     string `json:"reason"`
	Trace      string `json:"trace"`
}

// NewBatch reports on the output that was written to the file.
func NewBatch(o *batch.Output, file string) *Batch {
	r := &Batch{Status: report.Pass, Transcripts: len(o.Results), Messages: len(o.Results), File: file, Output: o}
	for _, result := range o.Results {
		if result.Status == batch.Error {
			r.Failures = append(r.Failures, batchFailure{result.ID, "error", result.Error, file})
		}
		for _, name := range batch.MetricNames() {
			if m := result.Metrics[name]; m.Status == batch.Fail {
				r.Failures = append(r.Failures, batchFailure{result.ID, name, m.Reason, file})
			}
		}
	}
	if !o.Complete {
		r.Status = report.Unknown
	} else if o.Summary.Passed < o.Summary.Total {
		r.Status = report.Fail
	}
	if errAlike(o.Results) {
		r.Notes = append(r.Notes, "every question ended in the same error, so look at the set-up, not at the answers: try the command of --agent, and of --judge if any, by hand from this folder")
	}
	if gate := o.Summary.Metrics["gate_output"]; gate.Failed > 0 && gate.Passed == 0 {
		r.Notes = append(r.Notes, "no answer has the opening line that gate_output asks for; if yours need none, give a --policy file with skip: [gate_output]")
	}
	return r
}

func errAlike(results []batch.Result) bool {
	return len(results) > 1 && !slices.ContainsFunc(results, func(r batch.Result) bool { return r.Status != batch.Error || r.Error != results[0].Error })
}

// Write adds the report to the text.
func (r *Batch) Write(t *report.Text) {
	r.writeTable(t)
	for _, f := range r.Failures {
		t.Item(describe.Name(f.QuestionID)+" ", describe.Printable(f.Property+": "+f.Reason))
	}
	if len(r.Failures) > 0 {
		t.Linef("")
	}
	r.writeSummary(t)
	if r.OutOfTokens {
		t.Item("cut short", fmt.Sprintf("--token-budget had no room after %s; raise it, and add --resume to go on", describe.Count(len(r.Results), "question")))
	} else if !r.Complete {
		t.Item("cut short", fmt.Sprintf("interrupted after %s; add --resume to go on", describe.Count(len(r.Results), "question")))
	}
	for _, name := range batch.MetricNames() {
		if tally := r.Summary.Metrics[name]; tally.Skipped > 0 {
			t.Item("not checked", fmt.Sprintf("%s, for %s", name, describe.Count(tally.Skipped, "question")))
		}
	}
	if r.Regressions != nil {
		t.Item("baseline", describe.Count(len(r.Regressions), "regression"))
	}
	for _, worse := range r.Regressions {
		t.Item("regression", describe.Printable(fmt.Sprintf("%s: %s was %s, is %s", describe.Name(worse.QuestionID), cmp.Or(worse.Metric, "the question"), worse.Was, worse.Now)))
	}
	for _, note := range r.Notes {
		t.Item("note", note)
	}
	if used := r.Summary.Usage.String(); used != "" {
		t.Item("used", used)
	}
	t.Item("time", report.Seconds(r.Seconds))
	t.Item("output", describe.Printable(r.File))
}

// writeSummary leads with the passes that any answer would have had.
func (r *Batch) writeSummary(t *report.Text) {
	s, badge := r.Summary, t.Badge(r.Status)
	counts := fmt.Sprintf("batch %s, %s: %s", describe.Name(r.BatchID), describe.Count(s.Total, "question"), BatchCounts(s))
	if s.Ungraded == 0 {
		t.Linef("%s  %s", badge, counts)
		return
	}
	if r.Status == report.Pass {
		badge = "UNGRADED"
	}
	t.Linef("%s  correctness was not checked for %d of the %d that passed, so any answer would have done", badge, s.Ungraded, s.Passed)
	t.Item("counts", counts)
	t.Item("to check it", "give a --judge, or expected_keywords for each question")
}

func (r *Batch) writeTable(t *report.Text) {
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	row := func(first string, cell func(metric string) string, last string) {
		for _, name := range batch.MetricNames() {
			first += "\t" + cell(name)
		}
		fmt.Fprintln(table, first+"\t"+last)
	}
	row("question", func(name string) string {
		if r.Summary.Metrics[name].SelfReported {
			return name + "*"
		}
		return name
	}, "status")
	for _, result := range r.Results {
		row(describe.Name(result.ID), func(name string) string {
			word := describe.Printable(string(result.Metrics[name].Status))
			if word != string(batch.Fail) {
				word = strings.ToLower(word) // so that failures stand out
			}
			if name == "response_time" {
				word += " " + report.Seconds(result.Seconds)
			}
			return word
		}, describe.Printable(string(result.Status)))
	}
	row("passed", func(name string) string {
		tally := r.Summary.Metrics[name]
		return fmt.Sprint(tally.Passed, "/", tally.Passed+tally.Failed)
	}, fmt.Sprint(r.Summary.Passed, "/", len(r.Results)))
	_ = table.Flush() // it writes to memory
	t.Linef("* rests on the agent's own word: its state file and its task log\n")
}

// BatchCounts says how the questions have ended so far.
func BatchCounts(s batch.Summary) string {
	return fmt.Sprintf("%d passed, %d failed, %s", s.Passed, s.Failed, describe.Count(s.Errors, "error"))
}

// ShowBatchProgress has the batch draw a bar, which end erases.
func ShowBatchProgress(config *batch.Config, w io.Writer) (end func()) {
	var bar *terminal.Bar // only the batch knows how many questions it has left
	config.Answered = func(sofar *batch.Output) {
		if bar == nil {
			bar = terminal.NewBar(w, len(sofar.Results), sofar.Summary.Total)
		}
		bar.Reach(len(sofar.Results), "; "+BatchCounts(sofar.Summary))
	}
	config.Progress = func(sofar *batch.Output, _ batch.Question) { config.Answered(sofar) }
	return func() {
		if bar != nil {
			bar.Done()
		}
	}
}
