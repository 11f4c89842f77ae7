// Command bench measures how soon the search finds faults in mutants of the engine, and how short
// it makes them. docs/benchmarks.md has the results.
//
// It compiles a copy of the engine for each mutant into a second build of itself, and runs each
// trial in a process of its own, so that a mutant that hangs or dies spoils nothing else.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// settings are the command's flags.
type settings struct {
	Mode, Groups, Run string
	Seeds             int
	Limit             time.Duration
	Verbose           bool
}

// A mode is one thing to measure. It reports whether the mutants met its mark.
type mode func(ctx context.Context, p *program, s settings, out io.Writer) (bool, error)

var modes = map[string]mode{
	"search": measureSearch, "baseline": measureBaseline, "witness": checkWitnesses, "conformance": measureConformance, "walk": measureWalk,
	"blame": measureBlame,
}

func main() {
	if serveTrial() {
		return
	}
	var s settings
	flag.StringVar(&s.Mode, "mode", "search", "what to measure: "+strings.Join(slices.Sorted(maps.Keys(modes)), ", "))
	flag.StringVar(&s.Groups, "group", "engine,unseen", "folders of internal/testkit/mutant/testdata, or "+mechanical)
	flag.StringVar(&s.Run, "run", "", "only the mutants whose names match this regular expression")
	flag.IntVar(&s.Seeds, "seeds", 5, "how many seeds to try on each mutant")
	flag.DurationVar(&s.Limit, "limit", 2*time.Second, "when the baseline gives up on a mutant")
	flag.BoolVar(&s.Verbose, "v", false, "print a transcript that is longer or shorter than its witness")
	flag.Parse()
	met, err := run(context.Background(), s, os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if !met {
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, out io.Writer) (bool, error) {
	measure := modes[s.Mode]
	if measure == nil {
		return false, fmt.Errorf("there is no mode %q", s.Mode)
	}
	wanted, err := regexp.Compile(s.Run)
	if err != nil {
		return false, err
	}
	p, err := compile(ctx, strings.Split(s.Groups, ","), wanted)
	if err != nil {
		return false, err
	}
	defer p.remove()
	return measure(ctx, p, s, out)
}
