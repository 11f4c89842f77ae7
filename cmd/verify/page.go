package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

func (f *outputFlags) addHTML(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.html, "html", "", "also write the result to this `file`, as one self-contained page")
	cmd.PreRunE = f.checkHTML
}

// checkHTML refuses a hopeless or harmful path before a long run, not after it.
func (f *outputFlags) checkHTML(*cobra.Command, []string) error {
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
	return nil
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
