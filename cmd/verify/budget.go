package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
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

// noteThin warns when time ran out on a search that had got through too little for its pass to mean much.
func (f *budgetFlags) noteThin(r *report.Report, overHTTP bool) {
	const (
		fewMessages = 5000
		stalledRate = 200 // a second; a delayed acknowledgement holds a connection to about 25
	)
	timedOut := f.duration > 0 && (f.checks == 0 || r.Transcripts < f.checks)
	if !timedOut || len(r.Failures) > 0 || r.Incomplete != "" || r.Shortfall != "" || r.Messages >= fewMessages {
		return
	}
	rate := float64(r.Messages) / max(r.Seconds, f.duration.Seconds())
	note := fmt.Sprintf("this is a thin check: only %s, at %.0f a second. Give it a longer --duration", describe.Count(r.Messages, "message"), rate)
	if overHTTP && rate < stalledRate {
		note += ". If the server takes about 40 ms a reply, turn off Nagle's algorithm (TCP_NODELAY); in Python's http.server, set disable_nagle_algorithm = True on the handler"
	}
	r.Notes = append(r.Notes, note)
}
