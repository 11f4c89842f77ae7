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
	reproduceAttempts         = 20 // finds a failure that shows in one run of five, 99 times in 100
	attemptsPerFlakyCandidate = 20
	confirmRuns               = 3 // replays of the result, all of which must fail
	// A candidate that hangs costs its whole time-out, so shrinking is less patient than the final replay.
	hurriedTimeout = 400 * time.Millisecond
)

// Failure shrinks a failure against its target, and replays the result on a
// fresh one. If ctx ends or the target stops starting, it returns the best so far.
func Failure(ctx context.Context, job Job) *Counterexample {
	finding.Seen(ctx, job.Found.Counterexample())
	ctx, done := finding.Shrinking(ctx, 0)
	defer done()
	job.Options.Expected = nil // those outcomes are the original's, not a candidate's
	job.Options.Stop = ctx.Done()
	// Only a failure of oracle_secrecy keeps a reply from the run without deceptive_alt.
	needsSecondRun := job.Found.Counterexample().Steps[job.Found.Failure.Step].Twin != nil
	job.Options.SingleRun = !needsSecondRun
	r := &targetShrinker{ctx: ctx, Job: job, Counterexample: Counterexample{Result: job.Found, From: job.Found.Failure.Step + 1}}
	r.shrink()
	r.TimedOut = !r.Minimal && !r.Once && limit.TimedOut(ctx)
	return &r.Counterexample
}

// targetShrinker works on a Job. Its Counterexample has the best failing run so far, as Result.
type targetShrinker struct {
	Job
	Counterexample
	ctx context.Context
	err error // why it had to stop
}

// isolated is the target, started afresh for each transcript if it can be. A timeout of 0 is its usual one.
func (r *targetShrinker) isolated(timeout time.Duration) protocol.Target {
	if isolator, ok := r.Target.(protocol.Isolator); ok {
		return isolator.Isolated(timeout)
	}
	return r.Target
}

func (r *targetShrinker) shrink() {
	fault := r.Failure.Fault
	hangs := fault != nil && fault.Kind == protocol.Hang
	confirmOn := r.isolated(0)
	// A wrong reply is shrunk on the shared target. A crash or a hang needs a new process
	// for each candidate, and a hang a short time-out too.
	reproduceOn, shrinkOn := confirmOn, r.Target
	runs := confirmRuns
	if fault != nil {
		shrinkOn = r.isolated(hurriedTimeout)
	}
	if fault == nil && r.Failure.Step >= SingleLimit {
		reproduceOn = shrinkOn // a fresh target takes one message at a time, which would use up much of the budget
	}
	if hangs {
		reproduceOn = shrinkOn
		runs = 1
	}
	// Replay the whole transcript: messages are pipelined, so a crash may have been blamed on one before its cause.
	failsAfter := r.runAndKeep(reproduceOn, r.Transcript, 1)
	if failsAfter == 0 {
		r.shrinkUnrepeated(confirmOn)
		return
	}
	if crashes := r.Failure.Fault != nil && !hangs; crashes { // the replay has replaced r.Failure
		shrinkOn = r.isolated(0)
	}
	repeated := r.Result
	r.minimize(shrinkOn, 1)
	if !hangs {
		r.tryOtherVersions(shrinkOn)
	}
	if r.Failure.Step >= longTranscript {
		runs = 1
	}
	failed := r.rerunAndCount(confirmOn, runs)
	switch {
	case r.err != nil:
	case failed == 0: // shrinkOn misled it
		r.Result = repeated
		r.minimize(confirmOn, 1)
		failed = r.rerunAndCount(confirmOn, runs)
		if failed < runs {
			r.shrinkFlaky()
		}
	case failed < runs:
		r.shrinkFlaky()
	}
	r.Minimal = r.err == nil
}

func (r *targetShrinker) shrinkFlaky() {
	if r.err == nil { // an interrupted run shows nothing about the target
		r.Flaky = true
	}
	r.minimize(r.Target, attemptsPerFlakyCandidate)
}

// shrinkUnrepeated handles a failure that a fresh target doesn't show at the first attempt.
func (r *targetShrinker) shrinkUnrepeated(fresh protocol.Target) {
	if earlier, found := r.findEarlier(fresh); found {
		r.shrinkAfter(fresh, earlier)
		return
	}
	failsAfter := r.runAndKeep(r.Target, r.Transcript, reproduceAttempts)
	if failsAfter == 0 {
		if r.err == nil { // an interrupted run shows neither
			r.Once, r.Flaky = true, true
		}
		return
	}
	r.shrinkFlaky()
	r.Minimal = r.err == nil
}

// findEarlier looks for a transcript after which the failure always shows, while it never does alone.
func (r *targetShrinker) findEarlier(fresh protocol.Target) (earlier traces.Transcript, found bool) {
	if _, isolates := r.Target.(protocol.Isolator); !isolates {
		return traces.Transcript{}, false
	}
	for _, earlier := range append([]traces.Transcript{r.Transcript}, r.Recent...) {
		failedAfter := r.rerunAndCount(afterEarlier{fresh, earlier}, confirmRuns)
		if failedAfter == confirmRuns && r.rerunAndCount(fresh, confirmRuns) == 0 {
			return earlier, true
		}
		if failedAfter > 0 {
			break // it fails now and then, whatever ran before
		}
	}
	return traces.Transcript{}, false
}

// shrinkAfter shrinks the failing transcript, then the earlier one that it needs, then the failing one again.
func (r *targetShrinker) shrinkAfter(fresh protocol.Target, earlier traces.Transcript) {
	r.minimize(afterEarlier{fresh, earlier}, 1)
	failing := r.Result.Counterexample()
	earlier.Profile = failing.Profile
	earlier, _ = Minimize(earlier, func(t traces.Transcript) (int, error) { // the error is in r.err
		if r.runAndKeep(afterEarlier{fresh, t}, failing, 1) == 0 {
			return 0, r.err
		}
		return len(t.Steps), nil
	})
	r.minimize(afterEarlier{fresh, earlier}, 1)
	r.Earlier = &earlier
	r.Minimal = r.err == nil
}

// minimize shrinks the best run so far, and gives each candidate so many attempts to fail.
func (r *targetShrinker) minimize(target protocol.Target, attempts int) {
	kept := r.Result
	best, _ := Minimize(kept.Counterexample(), func(t traces.Transcript) (int, error) { // the error is in r.err
		t.Meta = kept.Transcript.Meta
		before := r.Result
		failsAfter := r.runAndKeep(target, t, attempts)
		if failsAfter > before.Failure.Step+1 {
			// A candidate can be longer than the best (probeEarly adds Queries). Its failure must not replace the best.
			r.Result = before
		}
		return failsAfter, r.err
	})
	if !slices.EqualFunc(best.Messages(), r.Result.Counterexample().Messages(), protocol.Message.Equal) {
		best.Meta = kept.Transcript.Meta
		r.runAndKeep(target, best, attempts)
	}
}

// runAndKeep runs a transcript until it fails or the attempts are spent. If it fails, that run
// becomes r.Result. It returns after how many messages, or 0.
func (r *targetShrinker) runAndKeep(target protocol.Target, t traces.Transcript, attempts int) (failsAfter int) {
	for ; attempts > 0 && r.err == nil; attempts-- {
		r.err = r.ctx.Err()
		if r.err != nil {
			break
		}
		r.Runs++
		result, err := checker.Check(target, withReplicasOf(r.Transcript.Steps[:r.Failure.Step+1], t), r.Options)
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
func (r *targetShrinker) accepts(failure *checker.Failure) bool {
	return failure != nil && (!r.KeepName || failure.Name() == r.Found.Failure.Name())
}

// rerunAndCount replays the best transcript, and returns how many of the runs failed.
func (r *targetShrinker) rerunAndCount(target protocol.Target, runs int) (failed int) {
	t := r.Result.Counterexample()
	t.Meta = r.Transcript.Meta
	for range runs {
		if r.runAndKeep(target, t, 1) > 0 {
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
	// The second Init goes as an ordinary message, so that both transcripts run in one process.
	prelude := append(a.earlier.Messages(), init.Object())
	profile, replies, err := protocol.Play(a.Target, a.earlier.Init, slices.Concat(prelude, messages))
	return profile, replies[min(len(prelude), len(replies)):], err
}
