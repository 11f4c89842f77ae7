package main

import (
	"cmp"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
)

// outputFlags say where results go.
type outputFlags struct {
	json bool
	out  string
	html string

	series bool // the run is to collect its failures in the numbered files of out
	found  int  // how many it has collected, before the one that is being shrunk
	files  []*finding.File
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
	verdict := f.finish(cmd, r.Conclude(), func() *page.Page { return page.New(r) })
	return cmp.Or(f.print(cmd, r, func(text *report.Text) { text.Report(r) }), verdict)
}
