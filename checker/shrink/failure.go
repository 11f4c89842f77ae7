// This file shrinks a failure against a real target, which may crash, hang, fail only
// now and then, or fail only after another transcript.

package shrink

import (
	"context"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Counterexample is a failure that has been shrunk and replayed.
type Counterexample struct {
	*checker.Result
	// Earlier is set if the failure needs this transcript to run first: the target's Init does not reset everything.
	Earlier *traces.Transcript

	From    int  // how many messages it had when it was found
	Runs    int  // how often the target was run to shrink it
	Minimal bool // shrinking ran to its end; see [Minimize]
	Flaky   bool // the same messages failed in some runs and passed in others
	Once    bool // it never failed again, so it is as it was found
	// TimedOut says that it is not Minimal because the context's deadline came first.
	TimedOut bool
}

// Transcripts is what to save, so that replaying it shows the failure.
func (c *Counterexample) Transcripts() []traces.Transcript {
	if c.Earlier == nil {
		return []traces.Transcript{c.Counterexample()}
	}
	earlier := *c.Earlier
	earlier.Meta = traces.Meta{Target: c.Transcript.Meta.Target}
	return []traces.Transcript{earlier, c.Counterexample()}
}

// Job is a failure to shrink. It may turn into any other that its options don't waive, unless KeepName is set.
type Job struct {
	Target   protocol.Target
	Found    *checker.Result
	Options  checker.Options
	KeepName bool
	// Versions are those that it may move to, if the failure is shorter there. The target must have them.
	Versions []protocol.Version
	// Recent are transcripts that the target ran before this one, in case one of them left something behind.
	Recent []traces.Transcript
}

const (
	flakyRetries = 20 // replays before a failure is given up as unrepeatable, and tries of each candidate
	confirmRuns  = 3  // replays of the result, all of which must fail
	// A candidate that hangs costs its whole time-out, so shrinking is less patient than the final replay.
	hurriedTimeout = 400 * time.Millisecond
)

// Failure shrinks a failure against its target, and replays the result on a
// fresh one. If ctx ends or the target stops starting, it returns the best so far.
func Failure(ctx context.Context, job Job) *Counterexample {
	finding.Seen(ctx, job.Found.Counterexample())
	ctx, done := finding.Shrinking(ctx, 0)
	defer done()
	job.Options.Expected, job.Options.Stop = nil, ctx.Done()
	needsSecondRun := job.Found.Counterexample().Steps[job.Found.Failure.Step].Twin != nil
	job.Options.SingleRun = !needsSecondRun
	r := &reducer{ctx: ctx, Job: job, Counterexample: Counterexample{Result: job.Found, From: job.Found.Failure.Step + 1}}
	r.reduce()
	r.TimedOut = !r.Minimal && !r.Once && limit.TimedOut(ctx)
	return &r.Counterexample
}

// reducer works on a Job. Its Counterexample has the best failing run so far, as Result.
type reducer struct {
	Job
	Counterexample
	ctx context.Context
	err error // why it had to stop
}

// isolated is the target, started afresh for each transcript if it can be. A timeout of 0 is its usual one.
func (r *reducer) isolated(timeout time.Duration) protocol.Target {
	if isolator, ok := r.Target.(protocol.Isolator); ok {
		return isolator.Isolated(timeout)
	}
	return r.Target
}

func (r *reducer) reduce() {
	fault := r.Failure.Fault
	hangs := fault != nil && fault.Kind == protocol.Hang
	fresh := r.isolated(0)
	// The failure is first repeated on one target, shrunk on a quick one, and confirmed on a fresh one.
	first, quick := fresh, r.Target
	runs := confirmRuns
	if fault != nil {
		quick = r.isolated(hurriedTimeout)
	}
	if fault == nil && r.Failure.Step >= SingleLimit {
		first = quick // a fresh target takes one message at a time, which would use up much of the budget
	}
	if hangs {
		first = quick
		runs = 1
	}
	// The whole transcript is replayed, since writing ahead can blame a fault on too early a message.
	if r.fails(first, r.Transcript, 1) == 0 {
		r.reduceUnrepeated(fresh)
		return
	}
	if crashes := r.Failure.Fault != nil && !hangs; crashes {
		quick = r.isolated(0)
	}
	repeated := r.Result
	r.minimize(quick, 1)
	if !hangs {
		r.tryOtherVersions(quick)
	}
	if r.Failure.Step >= longTranscript {
		runs = 1
	}
	failed := r.countFailures(fresh, runs)
	switch {
	case r.err != nil:
	case failed == 0: // the quick target misled it
		r.Result = repeated
		r.minimize(fresh, 1)
		if r.countFailures(fresh, runs) < runs {
			r.reduceFlaky()
		}
	case failed < runs:
		r.reduceFlaky()
	}
	r.Minimal = r.err == nil
}

func (r *reducer) reduceFlaky() {
	r.Flaky = r.err == nil
	r.minimize(r.Target, flakyRetries)
}

// reduceUnrepeated handles a failure that a fresh target doesn't show at the first try.
func (r *reducer) reduceUnrepeated(fresh protocol.Target) {
	if earlier, found := r.findEarlier(fresh); found {
		r.reduceAfter(fresh, earlier)
		return
	}
	if r.fails(r.Target, r.Transcript, flakyRetries) == 0 {
		r.Once = r.err == nil
		r.Flaky = r.Once
		return
	}
	r.reduceFlaky()
	r.Minimal = r.err == nil
}

// findEarlier looks for a transcript after which the failure always shows, while it never does alone.
func (r *reducer) findEarlier(fresh protocol.Target) (earlier traces.Transcript, found bool) {
	if _, isolates := r.Target.(protocol.Isolator); !isolates {
		return traces.Transcript{}, false
	}
	for _, earlier := range append([]traces.Transcript{r.Transcript}, r.Recent...) {
		failedAfter := r.countFailures(afterEarlier{fresh, earlier}, confirmRuns)
		if failedAfter == confirmRuns && r.countFailures(fresh, confirmRuns) == 0 {
			return earlier, true
		}
		if failedAfter > 0 {
			break // it fails now and then, whatever ran before
		}
	}
	return traces.Transcript{}, false
}

// reduceAfter shrinks the failing transcript, then the earlier one that it needs, then the failing one again.
func (r *reducer) reduceAfter(fresh protocol.Target, earlier traces.Transcript) {
	r.minimize(afterEarlier{fresh, earlier}, 1)
	failing := r.Result.Counterexample()
	earlier.Profile = failing.Profile
	earlier, _ = Minimize(earlier, func(t traces.Transcript) (int, error) { // the error is in r.err
		if r.fails(afterEarlier{fresh, t}, failing, 1) == 0 {
			return 0, r.err
		}
		return len(t.Steps), nil
	})
	r.minimize(afterEarlier{fresh, earlier}, 1)
	r.Earlier = &earlier
	r.Minimal = r.err == nil
}

// minimize shrinks the best run so far, and gives each candidate so many tries to fail.
func (r *reducer) minimize(target protocol.Target, tries int) {
	kept := r.Result
	best, _ := Minimize(kept.Counterexample(), func(t traces.Transcript) (int, error) { // the error is in r.err
		t.Meta = kept.Transcript.Meta
		before := r.Result
		failsAfter := r.fails(target, t, tries)
		if failsAfter > before.Failure.Step+1 {
			r.Result = before // only a probe; the best stays the best
		}
		return failsAfter, r.err
	})
	if !slices.EqualFunc(best.Messages(), r.Result.Counterexample().Messages(), protocol.Message.Equal) {
		best.Meta = kept.Transcript.Meta
		r.fails(target, best, tries)
	}
}

// fails runs a transcript until it fails or the tries are spent, and keeps the failing run.
func (r *reducer) fails(target protocol.Target, t traces.Transcript, tries int) (failsAfter int) {
	for ; tries > 0 && r.err == nil; tries-- {
		r.err = r.ctx.Err()
		if r.err != nil {
			break
		}
		r.Runs++
		result, err := checker.Check(target, t, r.Options)
		r.err = err
		if err == nil && r.accepts(result.Failure) {
			r.Result = result
			finding.Seen(r.ctx, result.Counterexample())
			return result.Failure.Step + 1
		}
	}
	return 0
}

// accepts reports whether there is a failure, and the job may turn into it.
func (r *reducer) accepts(failure *checker.Failure) bool {
	return failure != nil && (!r.KeepName || failure.Name() == r.Found.Failure.Name())
}

// countFailures replays the best transcript, and returns how many of the runs failed.
func (r *reducer) countFailures(target protocol.Target, runs int) (failed int) {
	t := r.Result.Counterexample()
	t.Meta = r.Transcript.Meta
	for range runs {
		if r.fails(target, t, 1) > 0 {
			failed++
		}
	}
	return failed
}

// afterEarlier is an isolated target that first runs an earlier transcript in the same process.
type afterEarlier struct {
	protocol.Target
	earlier traces.Transcript
}

func (a afterEarlier) Play(init protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	lead := append(a.earlier.Messages(), init.Object())
	profile, replies, err := protocol.Play(a.Target, a.earlier.Init, slices.Concat(lead, messages))
	return profile, replies[min(len(lead), len(replies)):], err
}
