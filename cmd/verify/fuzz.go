package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/cmd/verify/internal/flagvalue"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/refine"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

type fuzzCommand struct {
	judging
	budget    budgetFlags
	jobs      int
	shard     flagvalue.Shard
	keepGoing bool
	examples  exampleFlags
}

func newFuzzCommand() *cobra.Command {
	var c fuzzCommand
	cmd := &cobra.Command{
		Use:   "fuzz",
		Short: "Generate transcripts, check them, and shrink what fails",
		Example: `  verify fuzz --target 'python3 engine.py'
  verify fuzz --target ./engine --seed 7 --checks 100000 --keep-going
  verify fuzz --protocol-version v0.2 --property performer_is_paid
  verify fuzz --seed 7 --shard 3/8 --duration 1h`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := c.search(cmd)
			if err != nil {
				return err
			}
			return c.conclude(cmd, r)
		},
	}
	c.add(cmd, "both")
	c.check.addOwn(cmd)
	c.target.addReference(cmd)
	c.examples.add(cmd)
	c.budget.add(cmd, "transcripts")
	c.addShrinkTime(cmd)
	cmd.Flags().IntVar(&c.jobs, "jobs", runtime.GOMAXPROCS(0), "how many cores, and processes of the target, to use")
	cmd.Flags().Var(&c.shard, "shard", "run only shard i of n, counting from 0; give each shard the same --seed")
	cmd.Flags().BoolVar(&c.keepGoing, "keep-going", false, "collect one failure for each rule, instead of stopping at the first")
	return cmd
}

func (c *fuzzCommand) search(cmd *cobra.Command) (*report.Report, error) {
	c.saver.Series = c.keepGoing
	options, err := c.prepare(cmd)
	if err = errors.Join(err, c.budget.prepare(cmd)); err != nil {
		return nil, err
	}
	if c.jobs < 1 {
		return nil, errors.New("--jobs must be at least 1")
	}
	memory.CollectLessOften()
	defer c.target.Close()
	status := c.saver.Status
	found, err := search.Run(c.saver.Drafting(cmd.Context()), search.Config{
		Targets: c.target.Workers(cmd.Context(), c.jobs), Versions: c.version.Versions(), Dialect: c.version.Dialect, Options: options,
		Seed: c.budget.seed, Shard: c.shard.Index, Checks: c.budget.checks, Duration: c.budget.duration, KeepGoing: c.keepGoing,
		Started: func() { c.clock.Start(c.budget.duration) },
		Progress: func(r *search.Report, shrinking bool) {
			c.saver.Found = len(r.Findings)
			if !shrinking {
				status.Show("%s, %s", describe.Count(r.Transcripts, "transcript"), describe.Count(r.Messages, "message"))
			}
		},
	})
	status.Done()
	if err != nil && len(found.Findings) == 0 && !targets.IsUnanswered(err) {
		return nil, err
	}
	r := report.New(c.target.Judged(), &found.Tally, options.Known)
	r.Seed, r.Seconds, r.Moves = c.budget.seed, found.Elapsed.Seconds(), found.Moves
	for _, finding := range found.Findings {
		c.saver.AddShrunk(r, finding.Counterexample, fmt.Sprintf("Found in %s (seed %d%s)", report.Seconds(finding.Elapsed.Seconds()), r.Seed, c.shard.Suffix()))
		refine.SuggestOption(cmd.Context(), &c.target.Choice, &r.Failures[len(r.Failures)-1], finding.Counterexample)
	}
	refine.ShrinkExamples(cmd.Context(), &c.target.Choice, r, options)
	c.saver.Examples(r, c.examples.dir)
	r.NoteLacks(found.Lacks)
	switch {
	case err != nil:
		r.Incomplete = err.Error()
	case found.Interrupted && !c.clock.RanOut():
		r.Incomplete = "interrupted"
	case found.Interrupted && len(r.Failures) == 0:
		r.Incomplete = c.clock.Unanswered()
	}
	present.NoteThin(r, c.budget.checks, c.budget.duration, c.target.IsURL())
	return r, nil
}
