package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/refine"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

type exploreCommand struct {
	judging
	examples exampleFlags
	bounds   boundsFlags
	limits   searchLimits
	roles    roleFlags
	symmetry bool
	alphabet bool
}

func newExploreCommand() *cobra.Command {
	var c exploreCommand
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Check every run of the model within bounds, or walk a target through them",
		Long: `Searches every run of the model within the bounds, and gives the shortest that breaks each property.
With --target, it then sends that implementation every transition of the graph, and runs that
follow them to the deal's end. That is a test of the target, not a proof.

The default bounds are 2 deals, 2 parties, 2 stages and 2 items a stage. With --target or --properties
there are two smaller graphs instead: 1 deal with 2 of each, and 2 deals with 1 of each (and, for a
target, no oracle). If you give any of --deals, --parties and --stages, the bounds that you leave out are 1.

Every role may send anything, unless --honest or --strategy holds it to a strategy. It then sends nothing
else, and no Tick comes while it has a move.`,
		Example: `  verify explore
  verify explore --deals 3 --stages 2 --duration 5m --max-memory 8GiB
  verify explore --protocol-version v0.2 --property performer_is_paid
  verify explore --properties mine.yaml --examples found
  verify explore --honest A,E --properties mine.yaml
  verify explore --honest C,E --strategy K=stub_pass,fake_discloser
  verify explore --target 'python3 engine.py'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.add(cmd, "both")
	c.check.addOwn(cmd)
	c.examples.add(cmd)
	c.addShrinkTime(cmd)
	flags := cmd.Flags()
	flags.Lookup("target").Usage = "walk this `command` or URL through every transition (default: check the model alone)"
	c.bounds.add(cmd)
	c.limits.add(cmd)
	flags.Lookup("jobs").Usage = "how many cores, and processes of the target, to use"
	c.roles.add(cmd)
	flags.BoolVar(&c.symmetry, "symmetry", true, "count as one the worlds that differ only in which deal has which id")
	flags.BoolVar(&c.alphabet, "alphabet", false, "print every message of the alphabet")
	return cmd
}

func (c *exploreCommand) config(cmd *cobra.Command) (config explore.Config, err error) {
	config = explore.Config{Versions: c.version.Versions(), Dialect: c.version.Dialect, NoSymmetry: !c.symmetry, Workers: c.limits.jobs, MaxMemory: c.limits.maxMemory.Heap()}
	if config.Options, err = c.prepare(cmd); err != nil {
		return config, err
	}
	if err := c.limits.validate(cmd); err != nil {
		return config, err
	}
	if config.Strategies, err = c.roles.cast(cmd); err != nil {
		return config, err
	}
	if c.target.Given() {
		config.Targets = c.target.Workers(cmd.Context(), c.limits.jobs)
	} else {
		c.saver.ShrinkTime = 0
	}
	config.Bounds, err = c.bounds.choose(cmd, config.DefaultBounds())
	return config, err
}

func (c *exploreCommand) run(cmd *cobra.Command) error {
	defer c.target.Close()
	config, err := c.config(cmd)
	if err != nil {
		return err
	}
	start, status := time.Now(), c.saver.Status
	c.clock.Start(c.limits.duration)
	ctx, cancel := c.limits.apply(cmd.Context())
	defer cancel()
	config.Progress = func(g *explore.Graph) {
		if g.Walk != nil {
			status.Show("%s: %s of %s, %s of %s", g.Version, describe.Number(g.Walk.Agreed), describe.Count(g.Transitions, "transition"),
				describe.Number(g.Walk.FollowUpsAgreed), describe.Count(g.Walk.FollowUps, "follow-up"))
		} else {
			status.Show("%s: depth %d, %s", g.Version, g.Depth, describe.Count(g.States, "state"))
		}
	}
	found, err := explore.Run(c.saver.Drafting(ctx), config)
	status.Done()
	if found == nil || err != nil && found.Tally.Messages == 0 {
		if ctx.Err() == nil {
			return err
		}
		found, err = &explore.Report{CutShort: context.Cause(ctx)}, nil
	}
	r := c.report(cmd, found, config)
	r.Seconds = time.Since(start).Seconds()
	if err != nil {
		r.Incomplete = err.Error()
	}
	if c.alphabet && !c.output.json {
		if err := c.output.print(cmd, nil, func(text *report.Text) { text.Alphabets(r.Graphs) }); err != nil {
			return err
		}
	}
	return c.conclude(cmd, r)
}

func (c *exploreCommand) report(cmd *cobra.Command, found *explore.Report, config explore.Config) *report.Report {
	judged := "the model"
	if c.target.Given() {
		judged = c.target.Judged()
	}
	r := report.Explored(judged, found, config.Options.Known)
	failures := r.Failures
	r.Failures = nil
	// Those without a run come last, so that the traces are numbered without gaps.
	slices.SortStableFunc(failures, func(a, b report.Failure) int { return min(b.Messages, 1) - min(a.Messages, 1) })
	for _, f := range failures {
		if f.Messages > 0 {
			c.saver.Save(r, &f, f.Transcript)
		}
		r.Failures = append(r.Failures, f)
	}
	if found.Failure != nil {
		c.saver.AddShrunk(r, found.Failure, "Found by walking the graph")
	}
	if c.target.Given() {
		refine.ShrinkExamples(cmd.Context(), &c.target.Choice, r, config.Options)
	}
	c.saver.Examples(r, c.examples.dir)
	r.NoteLacks(found.Lacks)
	if c.target.Given() && len(r.Failures) == 0 && found.CutShort == nil {
		r.Notes = append(r.Notes, present.WalkNotes(r.Graphs)...)
	}
	r.Incomplete = c.limits.explain(found.CutShort, cmd.Context().Err() != nil && !c.clock.RanOut())
	return r
}
