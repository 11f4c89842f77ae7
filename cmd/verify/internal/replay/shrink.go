package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// shrinking is the search of one trace file for a failure to shrink.
type shrinking struct {
	*Job

	checked
	race *linearize.Counterexample // set if it is a concurrent history that fails
}

// Shrink shrinks the first transcript of the trace that fails, and saves it.
func Shrink(ctx context.Context, j *Job) (*report.Report, error) {
	s := &shrinking{Job: j, checked: nothingChecked()}
	return s.run(j.Saver.Drafting(ctx))
}

func (s *shrinking) run(ctx context.Context) (*report.Report, error) {
	start := time.Now()
	target, err := s.openSequential(ctx)
	if err != nil {
		return nil, err
	}
	job := shrink.Job{Target: target, Options: s.Options}
	incomplete, err := s.findFailure(ctx, &job)
	if err != nil {
		return nil, err
	}
	var shrunk *shrink.Counterexample
	if job.Found != nil {
		shrunk = shrink.Failure(ctx, job)
		s.Saver.Status.Done()
		s.tally.Fail(shrunk.Failure)
	}
	r := s.newReport(s.Target.Judged(), s.Options.Known)
	r.Seconds, r.Incomplete = time.Since(start).Seconds(), incomplete
	r.Notes = append(r.Notes, s.File.Overrides...)
	if shrunk == nil && s.race == nil {
		r.Notes = append(r.Notes, "nothing fails, so there is nothing to shrink")
		r.Notes = append(r.Notes, s.File.caveats()...)
		return r, nil
	}
	if s.race != nil {
		s.Saver.AddShrunkHistory(r, s.race, "Read from "+s.File.Path)
	} else {
		s.Saver.AddShrunk(r, shrunk, "Read from "+s.File.Path)
	}
	return r, nil
}

// findFailure replays transcripts until one fails, and sets job.Found.
func (s *shrinking) findFailure(ctx context.Context, job *shrink.Job) (incomplete string, err error) {
	failedAsRecorded := false
	for t, err := range whole(s.read(ctx, math.MaxInt, true)) {
		if errors.Is(err, traces.ErrTorn) && s.tally.Messages > 0 {
			return err.Error(), nil
		}
		if err == nil && t.Concurrent() {
			unfinished, err := s.shrinkHistory(ctx, t)
			incomplete = cmp.Or(unfinished, incomplete)
			if err != nil || s.race != nil {
				return "", err
			}
			continue
		}
		var result *checker.Result
		if err == nil {
			result, err = s.checkFresh(ctx, job.Target, t, &s.tally)
		}
		if err != nil {
			return "", err
		}
		if !s.Target.Given() && !t.Recorded() {
			incomplete = cmp.Or(incomplete, strayReply(t))
		}
		s.tally.Add(result)
		if result.Failure != nil {
			job.Found = result
			return "", nil
		}
		incomplete = cmp.Or(unchecked(t, result, job.Options), incomplete)
		job.Recent = []traces.Transcript{t}
		failedAsRecorded = failedAsRecorded || t.Meta.Target != traces.BuiltIn && checker.Judge(t, job.Options).Failure != nil
	}
	switch {
	case ctx.Err() != nil:
		return limit.WhyEnded(ctx), nil
	case failedAsRecorded && !s.Target.Given():
		return "", fmt.Errorf("%s fails as recorded, but not on the built-in engine; shrinking must run the implementation, so give --target", s.File.Path)
	case s.tally.Messages == 0 && incomplete == "":
		return "", fmt.Errorf("%s: no messages to judge", s.File.Path)
	}
	return incomplete, nil
}

// shrinkHistory sets s.race if a concurrent history fails.
func (s *shrinking) shrinkHistory(ctx context.Context, t traces.Transcript) (incomplete string, err error) {
	result, err := s.judgeHistory(ctx, t, s.addHistory)
	switch {
	case err != nil:
		return "", err
	case !result.Failed():
		return result.Incomplete, nil
	case !s.Target.Given() && t.Meta.Target != traces.BuiltIn:
		return "", fmt.Errorf("%s fails as recorded; shrinking must run the implementation, so give --target", s.File.name())
	}
	target, err := s.Target.OpenConcurrent(ctx)
	if err == nil {
		s.race = linearize.Shrink(ctx, target, result, s.Options)
		s.Saver.Status.Done()
	}
	return "", err
}
