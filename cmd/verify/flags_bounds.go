package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/cmd/verify/internal/flagvalue"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/protocol"
)

// boundsFlags say which graphs an exhaustive search covers.
type boundsFlags struct {
	explore.Bounds
	omit []string
}

func (f *boundsFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.Deals, "deals", 0, "how many deals share the clock and the funds")
	flags.IntVar(&f.Parties, "parties", 0, "the most counterparties in a pool; 1 for no pools")
	flags.IntVar(&f.Stages, "stages", 0, "the most stages in a graduated deal; 1 for none")
	flags.IntVar(&f.Items, "items", 0, "the most items in a stage or a lump deal; with 1, none is disclosed in part")
	flags.IntVar(&f.Funds, "funds", 0, "the funds of C1 (default: just too little for the dearest terms in every deal)")
	flags.StringSliceVar(&f.omit, "omit", nil, "leave this `feature` out of the alphabet, such as oracle or supersede")
}

// choose returns the default graphs as the flags change them, or the one that they describe.
func (f *boundsFlags) choose(cmd *cobra.Command, graphs []explore.Bounds) ([]explore.Bounds, error) {
	given := cmd.Flags().Changed
	switch {
	case given("funds") && f.Funds < 1:
		return nil, errors.New("--funds must be at least 1; --omit funds lifts the limit")
	case given("items") && f.Items < 1:
		return nil, errors.New("--items must be at least 1")
	case given("deals") || given("parties") || given("stages"):
		orOne := func(name string, bound int) int {
			if given(name) {
				return bound
			}
			return 1
		}
		graphs = []explore.Bounds{{Deals: orOne("deals", f.Deals), Parties: orOne("parties", f.Parties), Stages: orOne("stages", f.Stages)}}
	}
	for i := range graphs {
		b := &graphs[i]
		b.Funds = f.Funds
		if given("items") {
			b.Items = f.Items
		}
		for _, feature := range f.omit {
			b.Omit = append(b.Omit, protocol.Feature(feature))
		}
		if err := b.Validate(); err != nil {
			return nil, fmt.Errorf("--%w", err)
		}
	}
	return graphs, nil
}

// roleFlags hold some roles to a strategy.
type roleFlags struct{ honest, strategies []string }

func (f *roleFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.honest, "honest", nil, "these `roles`, of A, C, K and E, follow the honest strategy")
	cmd.Flags().StringSliceVar(&f.strategies, "strategy", nil, "a role follows this `strategy` of the simulation, as in agent=holdout_partial, K=stub_pass or just stub_pass")
}

func (f *roleFlags) cast(cmd *cobra.Command) (strategy.Cast, error) {
	if err := usage.RefuseEmpty(cmd, "honest", "strategy"); err != nil {
		return nil, err
	}
	cast := strategy.AllHonest(f.honest...)
	if err := cast.Validate(); err != nil {
		return nil, fmt.Errorf("--honest: %w", err)
	}
	for _, choice := range f.strategies {
		if err := cast.Choose(choice); err != nil {
			return nil, fmt.Errorf("--strategy: %w", err)
		}
	}
	return cast, nil
}

// searchLimits say what an exhaustive search may use.
type searchLimits struct {
	jobs      int
	duration  time.Duration
	maxMemory flagvalue.Size
}

func (f *searchLimits) add(cmd *cobra.Command) {
	f.maxMemory = 4 << 30
	cmd.Flags().IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "how many cores to use")
	cmd.Flags().DurationVar(&f.duration, "duration", 0, "give up after this long, with exit code 3 (default: no limit)")
	cmd.Flags().Var(&f.maxMemory, "max-memory", "give up at this much memory, with exit code 3")
}

func (f *searchLimits) validate(cmd *cobra.Command) error {
	switch {
	case f.jobs < 1 || f.jobs > 1024:
		return errors.New("--jobs must be from 1 to 1024")
	case cmd.Flags().Changed("duration") && f.duration <= 0:
		return errors.New("--duration must be positive")
	}
	return nil
}

// apply tells the collector of the limit on memory, and returns a context that ends with the duration.
func (f *searchLimits) apply(ctx context.Context) (context.Context, context.CancelFunc) {
	memory.CollectBefore(f.maxMemory.Heap())
	if f.duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, f.duration, fmt.Errorf("--duration %s ran out", f.duration))
}

// explain says what cut a search short, or is "".
func (f *searchLimits) explain(cutShort error, isInterrupted bool) string {
	switch {
	case cutShort == nil:
		return ""
	case errors.Is(cutShort, explore.ErrMemory):
		return fmt.Sprintf("--max-memory %s was reached", &f.maxMemory)
	case isInterrupted:
		return "interrupted"
	}
	return cutShort.Error()
}
