package main

import (
	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/replay"
)

func newShrinkCommand() *cobra.Command {
	var c traceCommand
	cmd := &cobra.Command{
		Use:     "shrink --trace FILE",
		Short:   "Shrink a failing trace from anywhere",
		Long:    "Replays a trace on the target, and shrinks its first transcript that fails.\nA concurrent history is shrunk to a sequential set-up and the few calls that must overlap.",
		Example: "  verify shrink --trace production.jsonl --target 'python3 engine.py' --out small.jsonl",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.shrink(cmd) },
	}
	c.addTrace(cmd)
	c.addShrinkTime(cmd)
	_ = cmd.MarkFlagRequired("trace") // the flag exists
	return cmd
}

func (c *traceCommand) shrink(cmd *cobra.Command) error {
	job, release, err := c.begin(cmd)
	if err != nil {
		return err
	}
	defer release()
	r, err := replay.Shrink(cmd.Context(), job)
	if err != nil {
		return err
	}
	return c.conclude(cmd, r)
}
