package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"
)

const defaultSearchTime = 10 * time.Second

// budgetFlags seed a random search and say when it ends.
type budgetFlags struct {
	seed     int64
	checks   int
	duration time.Duration
}

func (f *budgetFlags) add(cmd *cobra.Command, unit string) {
	cmd.Flags().Int64Var(&f.seed, "seed", 0, "the seed of the search (default: a random one)")
	cmd.Flags().IntVar(&f.checks, "checks", 0, "stop after this many "+unit)
	cmd.Flags().DurationVar(&f.duration, "duration", 0, "stop after this long (default: 10s, without --checks)")
}

func (f *budgetFlags) prepare(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case given("checks") && f.checks < 1:
		return errors.New("--checks must be at least 1")
	case given("duration") && f.duration <= 0:
		return errors.New("--duration must be positive")
	case !given("seed"):
		f.seed = 1 + rand.Int64N(999_999_999)
	}
	if f.checks == 0 && f.duration == 0 {
		f.duration = defaultSearchTime
	}
	return nil
}
