package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/diagram"
	"github.com/dealverify/dealverify/internal/page"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

func (f *outputFlags) addHTML(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.html, "html", "", "also write the result to this `file`, as one self-contained page")
	cmd.PreRunE = f.checkHTML
}

// checkHTML refuses a hopeless or harmful path before a long run, not after it.
func (f *outputFlags) checkHTML(cmd *cobra.Command, _ []string) error {
	if f.html == "" {
		return nil
	}
	info, err := os.Stat(f.html)
	if err == nil && info.IsDir() {
		return fmt.Errorf("--html: %s is a folder; give a file's name", f.html)
	}
	if err == nil && slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml"}, filepath.Ext(f.html)) { // as in: battery --html a.yaml b.yaml
		return fmt.Errorf("--html would overwrite %s, which looks like an input; give a name such as report.html", f.html)
	}
	for _, name := range []string{"trace", "out", "output", "known", "junit", "csv"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && realPath(flag.Value.String()) == realPath(f.html) {
			return fmt.Errorf("--html would overwrite %s, the file of --%s", f.html, name)
		}
	}
	return nil
}

// finish writes the page, if one was asked for, and returns the error that gives the exit code.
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

// formatFlag is --format.
type formatFlag string

func (f *formatFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(f, "format", "text, or mermaid or svg to print the message diagram alone")
	_ = cmd.RegisterFlagCompletionFunc("format", // the flag exists
		cobra.FixedCompletions([]string{"text", "mermaid", "svg"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(text string) error {
	if *f = formatFlag(text); text != "text" && !f.draws() {
		return errors.New("use text, mermaid or svg")
	}
	return nil
}

func (f *formatFlag) draws() bool { return *f == "mermaid" || *f == "svg" }

// draw prints the diagram of the first failure, or else of the last transcript.
func (r *replay) draw(summary *report.Report) error {
	var d *diagram.Diagram
	which := "the last"
	switch {
	case len(summary.Failures) > 0 && summary.Failures[0].Transcript.Concurrent(), len(summary.Failures) == 0 && r.history != nil:
		return errors.New("--format: the calls of a concurrent history have no one order to draw; use --html for a timeline")
	case len(summary.Failures) > 0:
		d, which = diagram.OfFailure(summary.Failures[0]), "the first that fails"
	case r.last != nil:
		d = diagram.New(r.last.Transcript)
		if note := r.unjudged(); note != "" {
			d.Notes = append(d.Notes, note)
		}
	default:
		return nil // interrupted before the first transcript
	}
	if summary.Transcripts > 1 {
		d.Notes = append(d.Notes, fmt.Sprintf("Of %s, this is %s.", describe.Count(summary.Transcripts, "transcript"), which))
	}
	if summary.Incomplete != "" {
		d.Notes = append(d.Notes, "Cut short: "+describe.Printable(summary.Incomplete)+".")
	}
	if r.format == "svg" {
		return d.SVG(r.cmd.OutOrStdout())
	}
	_, err := io.WriteString(r.cmd.OutOrStdout(), d.Mermaid())
	return err
}

func (r *replay) page(summary *report.Report) *page.Page {
	p := page.New(summary)
	p.Add("trace", r.path)
	if summary.Status != report.Fail && summary.Transcripts == 1 && r.last != nil {
		p.Transcript = &r.last.Transcript
		p.Add("note", r.unjudged())
	} else if summary.Status != report.Fail && r.history != nil {
		p.Transcript, p.Timeline = &r.history.History, r.history.WriteTimeline
	}
	return p
}

// unjudged says where judging stopped, if a known difference or an omitted feature ended the last transcript early.
func (r *replay) unjudged() string {
	if r.last.Judged >= len(r.last.Transcript.Steps) {
		return ""
	}
	return fmt.Sprintf("The messages after number %d were not judged.", r.last.Judged)
}
