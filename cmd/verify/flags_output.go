package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/guard"
	"github.com/dealverify/dealverify/cmd/verify/internal/terminal"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

// outputFlags say where results go.
type outputFlags struct {
	json    bool
	verbose bool
	html    string
}

func (f *outputFlags) addVerbose(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.verbose, "verbose", false, "print the detail of what was checked, and not only its summary")
}

func (f *outputFlags) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object instead of text")
}

// print writes a result as JSON, or as the text that write makes of it.
func (f *outputFlags) print(cmd *cobra.Command, result any, write func(*report.Text)) error {
	if f.json {
		return report.WriteJSON(cmd.OutOrStdout(), result)
	}
	text := report.Text{Colour: terminal.TakesColour(cmd.OutOrStdout()), Verbose: f.verbose}
	write(&text)
	_, err := io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

func (f *outputFlags) addHTML(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.html, "html", "", "also write the result to this `file`, as one self-contained page")
	cmd.PreRunE = func(*cobra.Command, []string) error { return guard.Page(f.html) }
}

// finish writes the page, if one was asked for, and returns the error that gives the exit code.
// Call it before printing, which ends the process if the signal that stopped the run has closed a pipe.
func (f *outputFlags) finish(cmd *cobra.Command, status report.Status, build func() *page.Page) error {
	if f.html == "" {
		return exitFor(status)
	}
	p := build()
	p.Command = cmd.CommandPath()
	html, err := p.HTML()
	if err == nil {
		err = textfile.Write(f.html, html)
	}
	if err != nil && status == report.Pass {
		return fmt.Errorf("--html: %w", err)
	} else if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "verify: --html:", describe.Printable(err.Error())) // it must not hide a failure's exit code
	}
	return exitFor(status)
}

// writeOrPrint writes a document to the file or, given "", to standard output.
func writeOrPrint(cmd *cobra.Command, path string, text []byte) error {
	if path != "" {
		return textfile.Write(path, text)
	}
	_, err := cmd.OutOrStdout().Write(text)
	return err
}

func newProgress(cmd *cobra.Command) terminal.Progress {
	return terminal.NewProgress(cmd.ErrOrStderr())
}

// exampleFlags say where the runs go that fail nothing.
type exampleFlags struct{ dir string }

func (f *exampleFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "examples", "", "save the runs that are shown and fail nothing, as traces in this `folder`")
}
