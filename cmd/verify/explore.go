package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/refine"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

type exploreCommand struct {
	judging
	examples  exampleFlags
	bounds    explore.Bounds
	omit      []string
	symmetry  bool
	alphabet  bool
	jobs      int
	duration  time.Duration
	maxMemory sizeFlag
}

func newExploreCommand() *cobra.Command {
	c := exploreCommand{maxMemory: 4 << 30}
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Check every run of the model within bounds, or walk a target through them",
		Long: `Searches every run of the model within the bounds, and gives the shortest that breaks each property.
With --target, it then sends that implementation every transition of the graph, and runs that
follow them to the deal's end. That is a test of the target, not a proof.

The default bounds are 2 deals, 2 parties and 2 stages. With --target or --properties there are two
smaller graphs instead: 1 deal with 2 parties and 2 stages, and 2 deals with 1 of each (and, for a
target, no oracle). If you give some of --deals, --parties and --stages, the others are 1.`,
		Example: `  verify explore
  verify explore --deals 3 --stages 2 --duration 5m --max-memory 8GiB
  verify explore --protocol-version v0.2 --property performer_is_paid
  verify explore --properties mine.yaml --examples found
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
	flags.IntVar(&c.bounds.Deals, "deals", 0, "how many deals share the clock and the funds")
	flags.IntVar(&c.bounds.Parties, "parties", 0, "the most counterparties in a pool; 1 for no pools")
	flags.IntVar(&c.bounds.Stages, "stages", 0, "the most stages in a graduated deal; 1 for none")
	flags.IntVar(&c.bounds.Funds, "funds", 0, "the funds of C1 (default: just too little for the dearest terms in every deal)")
	flags.StringSliceVar(&c.omit, "omit", nil, "leave this `feature` out of the alphabet, such as oracle or supersede")
	flags.BoolVar(&c.symmetry, "symmetry", true, "count as one the worlds that differ only in which deal has which id")
	flags.BoolVar(&c.alphabet, "alphabet", false, "print every message of the alphabet")
	flags.IntVar(&c.jobs, "jobs", runtime.GOMAXPROCS(0), "how many cores, and processes of the target, to use")
	flags.DurationVar(&c.duration, "duration", 0, "give up after this long, with exit code 3 (default: no limit)")
	flags.Var(&c.maxMemory, "max-memory", "give up at this much memory, with exit code 3")
	return cmd
}

func (c *exploreCommand) config(cmd *cobra.Command) (config explore.Config, err error) {
	given := cmd.Flags().Changed
	config = explore.Config{Versions: c.version.Versions(), Dialect: c.version.Dialect, NoSymmetry: !c.symmetry, Workers: c.jobs, MaxMemory: int64(c.maxMemory) - codeSize}
	if config.Options, err = c.prepare(cmd); err != nil {
		return config, err
	}
	switch {
	case c.jobs < 1 || c.jobs > 1024:
		return config, errors.New("--jobs must be from 1 to 1024")
	case given("duration") && c.duration <= 0:
		return config, errors.New("--duration must be positive")
	case given("funds") && c.bounds.Funds < 1:
		return config, errors.New("--funds must be at least 1; --omit funds lifts the limit")
	case c.target.Given():
		config.Targets = c.target.Workers(cmd.Context(), c.jobs)
	}
	if config.Bounds = config.DefaultBounds(); given("deals") || given("parties") || given("stages") {
		for name, bound := range map[string]*int{"deals": &c.bounds.Deals, "parties": &c.bounds.Parties, "stages": &c.bounds.Stages} {
			if !given(name) {
				*bound = 1
			}
		}
		config.Bounds = []explore.Bounds{c.bounds}
	}
	for i := range config.Bounds {
		b := &config.Bounds[i]
		b.Funds = c.bounds.Funds
		for _, feature := range c.omit {
			b.Omit = append(b.Omit, protocol.Feature(feature))
		}
		if err := b.Validate(); err != nil {
			return config, fmt.Errorf("--%w", err)
		}
	}
	return config, nil
}

func (c *exploreCommand) run(cmd *cobra.Command) error {
	defer c.target.Close()
	config, err := c.config(cmd)
	if err != nil {
		return err
	}
	ctx, start, status := cmd.Context(), time.Now(), c.saver.Status
	c.clock.Start(c.duration)
	if c.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.duration, fmt.Errorf("--duration %s ran out", c.duration))
		defer cancel()
	}
	memory.CollectBefore(config.MaxMemory)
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
	switch {
	case found.CutShort == nil:
	case errors.Is(found.CutShort, explore.ErrMemory):
		r.Incomplete = fmt.Sprintf("--max-memory %s was reached", &c.maxMemory)
	case cmd.Context().Err() != nil && !c.clock.RanOut():
		r.Incomplete = "interrupted"
	default:
		r.Incomplete = found.CutShort.Error()
	}
	return r
}
