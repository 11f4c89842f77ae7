package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/dustin/go-humanize"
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

// codeSize is about what the program itself takes, which the runtime's limit does not count.
const codeSize = 16 << 20

// sizeFlag is an amount of memory, in bytes.
type sizeFlag int64

func (f *sizeFlag) Type() string   { return "size" }
func (f *sizeFlag) String() string { return humanize.IBytes(uint64(*f)) }

func (f *sizeFlag) Set(text string) error {
	const least = 2 * codeSize
	size, err := humanize.ParseBytes(text)
	switch {
	case err != nil || size > math.MaxInt64:
		return errors.New("use a size such as 500MB or 4GiB")
	case size < least:
		return fmt.Errorf("that is %s; use at least %s, with its unit", humanize.IBytes(size), humanize.IBytes(least))
	}
	*f = sizeFlag(size)
	return nil
}
