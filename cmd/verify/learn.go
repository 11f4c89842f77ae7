package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

type learnCommand struct {
	judging
	seed        int64
	checks      int
	dialectFile string
	knownFile   string
}

func newLearnCommand() *cobra.Command {
	var c learnCommand
	cmd := &cobra.Command{
		Use:   "learn --target CMD",
		Short: "Find the dialect that explains a target, and what its choices cost",
		Long: `Finds the options in which the target differs from our rules, and writes them as a file for --dialect.
It then model-checks that dialect, and reports what no option explains as a failure.

It exits 0 if the dialect explains every reply and breaks no property that its base keeps.
Otherwise it exits 1, and the file is still written.`,
		Example: `  verify learn --target 'python3 engine.py' --output dialect.yaml
  verify learn --target ./engine --output dialect.yaml --write-known known.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.target.add(cmd)
	c.version.add(cmd, "the newest that the target has")
	c.check.addKnown(cmd)
	c.output.addJSON(cmd)
	c.output.addVerbose(cmd)
	addOut(cmd, &c.saver)
	flags := cmd.Flags()
	flags.StringVar(&c.dialectFile, "output", "dialect.yaml", "the `file` for the dialect, as YAML unless it ends in .json")
	flags.StringVar(&c.knownFile, "write-known", "", "write the --known entries that would cover the failures to this `file`")
	flags.Int64Var(&c.seed, "seed", 1, "the seed of the search")
	flags.IntVar(&c.checks, "checks", learn.DefaultChecks, "how many transcripts in a row the dialect must explain")
	return cmd
}

func (c *learnCommand) run(cmd *cobra.Command) error {
	options, err := c.prepare(cmd)
	switch {
	case err != nil:
		return err
	case c.checks < 1:
		return errors.New("--checks must be at least 1")
	case c.dialectFile == "":
		return errors.New("--output is empty")
	}
	memory.CollectLessOften()
	defer c.target.Close()
	start, status := time.Now(), newProgress(cmd)
	status.Show("learning")
	found, err := learn.Run(cmd.Context(), learn.Config{
		Targets: c.target.Workers(cmd.Context(), runtime.GOMAXPROCS(0)), Start: c.start(), Options: options, Seed: c.seed, Checks: c.checks,
		Progress: func(r *learn.Report) {
			status.Show("%s so far, and %s unexplained", describe.Count(len(r.Dialect.Changes()), "option"), describe.Number(len(r.Unexplained)))
		},
	})
	status.Done()
	if found == nil {
		return err
	}
	r := report.NewLearned(c.target.Judged(), found, options.Known)
	r.Seed, r.Seconds = c.seed, time.Since(start).Seconds()
	if err != nil {
		r.Incomplete = err.Error()
	}
	c.saveFailures(r)
	unwritten := errors.Join(c.writeDialect(r, found), c.writeKnown(r, slices.Concat(options.Known, found.Known())))
	c.check.known = cmp.Or(r.KnownFile, c.check.known)
	r.Next = report.Command(slices.Concat([]string{"verify", "fuzz"}, c.target.Args(), []string{"--dialect", c.dialectFile}, c.check.args())...)
	verdict := exitFor(r.Conclude())
	return cmp.Or(c.output.print(cmd, r, func(text *report.Text) { text.Learned(r) }), unwritten, verdict)
}

// start is the dialect to begin with, or nil if none was given.
func (c *learnCommand) start() *protocol.Dialect {
	if c.version.Version == "" {
		return nil
	}
	return c.version.Rules()
}

func (c *learnCommand) saveFailures(r *report.Learned) {
	failures := r.Failures
	r.Failures = nil
	for _, f := range failures {
		f.Transcript.Meta.Target = c.target.Name()
		c.saver.Save(r.Report, &f, f.Transcript)
		r.Failures = append(r.Failures, f)
	}
	c.saver.NoteLeftovers(r.Report)
}

func (c *learnCommand) writeDialect(r *report.Learned, found *learn.Report) error {
	r.File = c.dialectFile
	if filepath.Ext(c.dialectFile) != ".json" {
		return save.Editable(r.Report, c.dialectFile, found.YAML())
	}
	return save.EditableJSON(r.Report, c.dialectFile, found.Dialect)
}

func (c *learnCommand) writeKnown(r *report.Learned, entries any) error {
	r.KnownFile = c.knownFile
	if c.knownFile == "" {
		return nil
	}
	return save.EditableJSON(r.Report, c.knownFile, entries)
}
