package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

type shrinkCommand struct {
	traceCommand
	tally  checker.Tally
	counts linearize.Counts
	race   *linearize.Counterexample // set if it is a concurrent history that fails
}

func newShrinkCommand() *cobra.Command {
	c := shrinkCommand{tally: checker.Tally{Given: true}}
	cmd := &cobra.Command{
		Use:     "shrink --trace FILE",
		Short:   "Shrink a failing trace from anywhere",
		Long:    "Replays a trace on the target, and shrinks its first transcript that fails.\nA concurrent history is shrunk to a sequential set-up and the few calls that must overlap.",
		Example: "  verify shrink --trace production.jsonl --target 'python3 engine.py' --out small.jsonl",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.addTrace(cmd)
	_ = cmd.MarkFlagRequired("trace") // the flag exists
	return cmd
}

func (c *shrinkCommand) run(cmd *cobra.Command) error {
	options, release, err := c.begin(cmd)
	if err != nil {
		return err
	}
	defer release()
	cmd.SetContext(c.savingDrafts(cmd.Context()))
	start, job, tally := time.Now(), shrink.Job{Options: options}, &c.tally
	if job.Target, err = c.openSequential(cmd.Context()); err != nil {
		return err
	}
	incomplete, err := c.findFailure(cmd, &job, tally)
	if err != nil {
		return err
	}
	var shrunk *shrink.Counterexample
	if job.Found != nil {
		status := newProgress(cmd)
		status.show("shrinking")
		shrunk = shrink.Failure(cmd.Context(), job)
		status.done()
		tally.Fail(shrunk.Failure)
	}
	r := report.New(c.target.judged(), tally, options.Known)
	r.Seconds, r.Incomplete = time.Since(start).Seconds(), incomplete
	if c.counts.Histories > 0 {
		r.Concurrency = &c.counts
	}
	r.Notes = append(r.Notes, c.overrides...)
	if shrunk == nil && c.race == nil {
		r.Notes = append(r.Notes, "nothing fails, so there is nothing to shrink")
		r.Notes = append(r.Notes, c.caveats()...)
		return c.output.conclude(cmd, r)
	}
	if c.race != nil {
		c.addShrunkHistory(r, &c.rerun.historyFlags, c.race, "Read from "+c.path)
	} else {
		c.addShrunk(r, shrunk, "Read from "+c.path)
	}
	return c.output.conclude(cmd, r)
}

// findFailure replays transcripts until one fails, and sets job.Found.
func (c *shrinkCommand) findFailure(cmd *cobra.Command, job *shrink.Job, tally *checker.Tally) (incomplete string, err error) {
	failedAsRecorded := false
	for t, err := range c.read(cmd) {
		if errors.Is(err, traces.ErrTorn) && tally.Messages > 0 {
			return err.Error(), nil
		}
		if err == nil && t.Concurrent() {
			unfinished, err := c.shrinkHistory(cmd, t, job.Options)
			if incomplete = cmp.Or(unfinished, incomplete); err != nil || c.race != nil {
				return "", err
			}
			continue
		}
		var result *checker.Result
		if err == nil {
			result, err = c.checkFresh(cmd.Context(), job.Target, t, job.Options, tally)
		}
		if err != nil {
			return "", err
		}
		if !c.target.given() && !t.Recorded() {
			incomplete = cmp.Or(incomplete, strayReply(t))
		}
		if tally.Add(result); result.Failure != nil {
			job.Found = result
			return "", nil
		}
		incomplete = cmp.Or(unchecked(t, result, job.Options), incomplete)
		job.Recent = []traces.Transcript{t}
		failedAsRecorded = failedAsRecorded || t.Meta.Target != traces.BuiltIn && checker.Judge(t, job.Options).Failure != nil
	}
	switch {
	case cmd.Context().Err() != nil:
		return limit.WhyEnded(cmd.Context()), nil
	case failedAsRecorded && !c.target.given():
		return "", fmt.Errorf("%s fails as recorded, but not on the built-in engine; shrinking must run the implementation, so give --target", c.path)
	case tally.Messages == 0 && incomplete == "":
		return "", fmt.Errorf("%s: no messages to judge", c.path)
	}
	return incomplete, nil
}
