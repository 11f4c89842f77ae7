package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/page"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

// outputFlags say where results go.
type outputFlags struct {
	json bool
	out  string
	html string

	series bool // the run is to collect its failures in the numbered files of out
}

func (f *outputFlags) add(cmd *cobra.Command) {
	f.addJSON(cmd)
	f.addHTML(cmd)
	f.addOut(cmd)
}

func (f *outputFlags) addOut(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.out, "out", "failing.jsonl", "the `file` for a failing transcript, written only on a failure")
}

func (f *outputFlags) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object instead of text")
}

// print writes a result as JSON, or as the text that write makes of it.
func (f *outputFlags) print(cmd *cobra.Command, result any, write func(*report.Text)) error {
	if f.json {
		return report.WriteJSON(cmd.OutOrStdout(), result)
	}
	text := report.Text{Colour: isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == ""}
	write(&text)
	_, err := io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

// conclude prints a report, and returns the error that gives its exit code.
func (f *outputFlags) conclude(cmd *cobra.Command, r *report.Report) error {
	f.noteLeftovers(r)
	status := r.Conclude()
	if err := f.print(cmd, r, func(text *report.Text) { text.Report(r) }); err != nil {
		return err
	}
	return f.finish(cmd, status, func() *page.Page { return page.New(r) })
}

// noteLeftovers names the files of --out's series that this run did not write, and that would pass for its findings.
func (f *outputFlags) noteLeftovers(r *report.Report) {
	written := func(path string) bool {
		return slices.ContainsFunc(r.Failures, func(failure report.Failure) bool { return failure.Trace == path })
	}
	if !written(f.out) && !f.series {
		return
	}
	left := textfile.NumberedAfter(f.out)
	if info, err := os.Stat(f.out); err == nil && info.Mode().IsRegular() {
		left = slices.Insert(left, 0, f.out)
	}
	if left = slices.DeleteFunc(left, written); len(left) > 0 {
		r.Notes = append(r.Notes, "left from an earlier run, and not written by this one: "+strings.Join(left, ", "))
	}
}

// addShrunk saves a counterexample and adds it to the report. found says how it was found.
func (j *judging) addShrunk(r *report.Report, c *shrink.Counterexample, found string) {
	c.Transcript.Meta.Target = j.target.name()
	failure := report.Shrunk(c, found)
	j.save(r, &failure, c.Transcripts()...)
	if c.Flaky && j.target.given() {
		failure.Reproduce = append(failure.Reproduce, report.Command(slices.Concat([]string{"verify", "--trace", failure.Trace}, j.check.args())...))
	}
	r.Failures = append(r.Failures, failure)
}

// save writes the trace of the report's next failure. If the file can't be written, it goes to a temporary one: a finding is never lost.
func (j *judging) save(r *report.Report, failure *report.Failure, transcripts ...traces.Transcript) {
	path := textfile.Numbered(j.output.out, len(r.Failures)+1)
	if err := j.saveTrace(r, path, transcripts...); err != nil {
		r.Notes = append(r.Notes, err.Error())
		path = filepath.Join(os.TempDir(), fmt.Sprintf("failing-%d.jsonl", time.Now().UnixNano()))
		if err := traces.Save(path, transcripts...); err != nil {
			r.Notes = append(r.Notes, err.Error())
		}
	}
	failure.Trace, failure.Reproduce = path, []string{j.reproduce(path)}
}

// saveTrace first copies the file aside if it is the trace that was read.
func (j *judging) saveTrace(r *report.Report, path string, transcripts ...traces.Transcript) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && os.SameFile(info, j.source) {
		backup, err := textfile.BackUp(path, path+".orig", "")
		if err != nil {
			return err
		}
		r.Notes = append(r.Notes, "the trace as it was is in "+backup)
	}
	return traces.Save(path, transcripts...)
}

func (j *judging) reproduce(path string, more ...string) string {
	return report.Command(slices.Concat([]string{"verify", "--trace", path}, j.target.args(), j.check.args(), more)...)
}
