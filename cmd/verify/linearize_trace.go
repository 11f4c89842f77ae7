package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// rerunFlags say how often a concurrent history is run on a target, since a race shows only now and then.
type rerunFlags struct {
	historyFlags
	checks   int
	duration time.Duration
	// Either flag, if it is given, applies to plain transcripts too.
	counted, timed bool
}

func (f *rerunFlags) add(cmd *cobra.Command) {
	f.historyFlags.add(cmd)
	cmd.Flags().IntVar(&f.checks, "checks", 20_000, "run each transcript up to this often, until it fails; without it, a plain one runs once")
	cmd.Flags().DurationVar(&f.duration, "duration", 5*time.Second, "run each transcript on --target for up to this long; without it, a plain one runs once")
}

// limit applies the limits that were given to the whole command, the reading of the trace included.
func (f *rerunFlags) limit(cmd *cobra.Command, target *targetFlags) (release func(), err error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	if f.checks < 1 || f.duration <= 0 {
		return nil, errors.New("--checks and --duration must be positive")
	}
	given, timeLimit := cmd.Flags().Changed, time.Duration(0)
	f.counted, f.timed = given("checks"), given("duration") && target.given()
	if given("time-limit") {
		timeLimit = f.timeLimit
	} else if given("duration") && !target.given() { // with nothing to run, it can only mean that
		timeLimit, f.timeLimit = f.duration, f.duration
	}
	ctx, release := limit.Time(cmd.Context(), timeLimit)
	if given("max-memory") {
		ctx, _ = f.limitMemory(ctx) // it ends with its parent
	}
	cmd.SetContext(ctx)
	return release, nil
}

// again reports whether a plain transcript that has passed so many runs is to have another.
func (f *rerunFlags) again(runs int, began time.Time) bool {
	return (f.counted || f.timed) && (!f.counted || runs < f.checks) && (!f.timed || time.Since(began) < f.duration)
}

// refuseRecorded is the error for --checks on replies that are judged as they were recorded.
func (f *rerunFlags) refuseRecorded() error {
	if f.counted && f.checks > 1 {
		return errors.New("--checks needs --target: recorded replies can be judged only once")
	}
	return nil
}

// openSequential returns the target for plain transcripts.
func (c *traceCommand) openSequential(ctx context.Context) (protocol.Target, error) {
	if c.rerun.server != "" {
		return c.rerun.open(ctx, &c.target)
	}
	return c.target.open(ctx), nil
}

// judgeHistory judges a concurrent history as recorded or, with --target, runs it until it fails.
func (c *traceCommand) judgeHistory(ctx context.Context, t traces.Transcript, options checker.Options, add func(*linearize.Result)) (*linearize.Result, error) {
	ctx, cancel := c.rerun.limitMemory(ctx)
	defer cancel()
	if !c.target.given() {
		if err := c.rerun.refuseRecorded(); err != nil {
			return nil, err
		}
		ctx, cancel := limit.Time(ctx, c.rerun.timeLimit)
		defer cancel()
		result, err := linearize.Judge(ctx, t, options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name(), err)
		}
		if result.Incomplete == "" && !result.Failed() && !result.History.Recorded() {
			result.Incomplete = "a history has no replies to judge"
		}
		add(result)
		return result, nil
	}
	if linearize.Restarts(t) > 0 && c.rerun.server == "" {
		return nil, fmt.Errorf("%s kills its server: give --server to run it again, or no --target to judge it as recorded", c.name())
	}
	target, err := c.rerun.open(ctx, &c.target)
	if err != nil {
		return nil, err
	}
	t.Meta.Target = c.target.name()
	config := linearize.Config{Target: target, Options: options, Checks: c.rerun.checks, Duration: c.rerun.duration, TimeLimit: c.rerun.timeLimit}
	return linearize.Rerun(ctx, config, t, add)
}

// countHistory counts every call of a race, though the order that gets furthest stops short of some.
func countHistory(tally *checker.Tally, counts *linearize.Counts, result *linearize.Result) {
	before := tally.Messages
	tally.Add(result.Ordered)
	counts.Add(result)
	if result.Conflict != nil {
		tally.Messages = before + len(result.History.Steps)
	}
}

// judgeConcurrent is [replay.judge] for a concurrent history.
func (r *replay) judgeConcurrent(t traces.Transcript) error {
	result, err := r.judgeHistory(r.cmd.Context(), t, r.options, func(result *linearize.Result) {
		countHistory(&r.tally, &r.counts, result)
	})
	if err != nil {
		return err
	}
	if r.last, r.history = nil, result; r.target.given() {
		r.noteJudged(r.target.judged())
	} else {
		r.noteJudged("the recorded replies")
	}
	r.incomplete = cmp.Or(result.Incomplete, r.incomplete)
	if result.Failed() {
		if r.failing++; r.race == nil {
			r.race = result
		}
	}
	return nil
}

// concludeConcurrent adds the first concurrent history that failed, and the counts.
func (r *replay) concludeConcurrent(summary *report.Report) {
	if r.counts.Histories > 0 {
		summary.Concurrency = &r.counts
	}
	if r.race == nil {
		return
	}
	failure := report.HistoryFailure(r.race)
	failure.Story = []string{fmt.Sprintf("The reply that no order explains is on line %d of %s.", failure.Line, r.name())}
	if r.target.given() {
		failure.Story = []string{fmt.Sprintf("It failed in run %d, at the message on line %d of %s. --out saves that run.", r.counts.Histories, failure.Line, r.name())}
	} else if failure.Race == nil {
		failure.Story = []string{fmt.Sprintf("This is no race. The message is on line %d of %s.", failure.Line, r.name())}
	}
	summary.Failures = append(summary.Failures, r.locate(summary, failure))
}

// shrinkHistory sets c.race if a concurrent history fails.
func (c *shrinkCommand) shrinkHistory(cmd *cobra.Command, t traces.Transcript, options checker.Options) (incomplete string, err error) {
	result, err := c.judgeHistory(cmd.Context(), t, options, func(result *linearize.Result) {
		countHistory(&c.tally, &c.counts, result)
	})
	switch {
	case err != nil:
		return "", err
	case !result.Failed():
		return result.Incomplete, nil
	case !c.target.given() && t.Meta.Target != traces.BuiltIn:
		return "", fmt.Errorf("%s fails as recorded; shrinking must run the implementation, so give --target", c.name())
	}
	target, err := c.rerun.open(cmd.Context(), &c.target)
	if err == nil {
		status := newProgress(cmd)
		status.show("shrinking")
		c.race = linearize.Shrink(cmd.Context(), target, result, options)
		status.done()
	}
	return "", err
}
