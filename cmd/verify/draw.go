package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/report"
)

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
		label := summary.IncompleteLabel()
		d.Notes = append(d.Notes, strings.ToUpper(label[:1])+label[1:]+": "+describe.Printable(summary.Incomplete)+".")
	}
	if r.format == "svg" {
		return d.SVG(r.cmd.OutOrStdout())
	}
	_, err := io.WriteString(r.cmd.OutOrStdout(), d.Mermaid())
	return err
}
