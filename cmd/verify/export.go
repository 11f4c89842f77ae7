package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/cmd/verify/internal/replay"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/describe"
)

type exportCommand struct {
	trace                           replay.File
	version                         versionFlag
	number                          int
	id, description, category, path string
}

func newExportCommand() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export-case --trace FILE",
		Short: "Turn a counterexample into a conformance case",
		Long: `Turn a trace into a conformance case, for run-test-suite --dir.

The case expects what the rules give, so it fails until the implementation is fixed.`,
		Example: `  verify export-case --trace failing.jsonl --output cases/refund.json
  verify export-case --trace failing.jsonl --id REG-01 --description 'A late Settle is refused.'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.version.add(cmd, "v0.3, for a trace without an Init")
	flags := cmd.Flags()
	flags.StringVar(&c.trace.Path, "trace", "", "the trace `file`, or - for standard input")
	flags.IntVar(&c.number, "transcript", 0, "which transcript, by its `number` from 1, if the trace has several")
	flags.StringVar(&c.id, "id", "", "the case's `test_id` (default: the rule or the property that failed)")
	flags.StringVar(&c.description, "description", "", "the case's `text` (default: the rule's or the property's)")
	flags.StringVar(&c.category, "category", "", "the case's `name` of a category")
	flags.StringVar(&c.path, "output", "", "write the case to this `file` (default: standard output)")
	_ = cmd.MarkFlagRequired("trace") // the flag exists
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command) error {
	c.trace.Stdin, c.trace.Rules = cmd.InOrStdin(), c.version.Choice
	t, err := c.trace.Transcript(cmd.Context(), c.number)
	if err != nil {
		return err
	}
	for _, note := range c.trace.Overrides {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", describe.Printable(note))
	}
	exported, err := conformance.Export(t)
	if err != nil {
		return fmt.Errorf("%s: %w", c.trace.Path, err)
	}
	exported.ID, exported.Description, exported.Category = cmp.Or(c.id, exported.ID), cmp.Or(c.description, exported.Description), c.category
	own, err := conformance.Run(cmd.Context(), &adapter.InProcess{New: targets.BuiltIn}, []conformance.Case{exported}, nil)
	switch {
	case err != nil:
		return err
	case len(own.Problems) > 0:
		return errors.New(own.Problems[0])
	case len(own.Failures) > 0:
		fmt.Fprintf(cmd.ErrOrStderr(), "note: the rules of %s themselves break %s here, so every engine fails this case\n", t.Init.Rules(), own.Failures[0].Rule)
	case t.Meta.Property != "" && len(exported.Properties) == 0 && exported.Rule == "":
		fmt.Fprintf(cmd.ErrOrStderr(), "note: the case expects the rules' replies, and does not check the property %s\n", describe.Name(t.Meta.Property))
	}
	return writeOrPrint(cmd, c.path, exported.File())
}
