package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/cmd/verify/internal/stream"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const recordedReplies = "the recorded replies"

// Outcome is the judging of one trace file.
type Outcome struct {
	Report *report.Report

	*Job
	copies bool
	engine protocol.Target

	checked
	judged     []string
	last       *checker.Result
	failures   []*checker.Result // the first of each name
	failing    int
	skipped    int // messages after a known difference
	incomplete string

	beforeFirst *traces.Transcript // what a target ran before the first failure, which needs it if Init leaves something behind

	long     *longTranscript
	excerpts map[*checker.Result]int // the failures that are shown in part, with how many messages each has

	history, race *linearize.Result // the last transcript if it was concurrent, and the first such that failed
}

// Judge judges every transcript of the trace. With copies, it saves those that fail, as a search would.
func Judge(ctx context.Context, j *Job, copies bool) (*Outcome, error) {
	start := time.Now()
	engine, err := j.openSequential(ctx)
	if err != nil {
		return nil, err
	}
	r := &Outcome{Job: j, copies: copies, engine: engine, checked: nothingChecked(), excerpts: map[*checker.Result]int{}}
	if err := r.judgeAll(ctx); err != nil {
		return nil, err
	}
	if r.long != nil && r.long.stream != nil { // it was cut short
		if err := r.endStream(); err != nil {
			return nil, err
		}
	}
	if r.tally.Messages == 0 && r.incomplete == "" && r.race == nil {
		return nil, fmt.Errorf("%s: no messages to judge", r.File.name())
	}
	r.Report = r.summarise(time.Since(start))
	return r, nil
}

func (r *Outcome) judgeAll(ctx context.Context) error {
	for part, err := range r.read(ctx, stream.PartSize, false) {
		if err == nil {
			err = r.take(ctx, part)
		}
		tornLate := errors.Is(err, traces.ErrTorn) && r.tally.Messages+r.counts.Calls > 0
		switch {
		case ctx.Err() != nil:
			r.incomplete = limit.WhyEnded(ctx)
			return nil
		case tornLate, errors.Is(err, errHangs), targets.IsUnanswered(err):
			r.incomplete = err.Error() + "; what comes before was judged"
			return nil
		case err != nil:
			return err
		}
	}
	return nil
}

var errHangs = errors.New("the target hangs")

func (r *Outcome) targetHangs() bool {
	return r.last != nil && r.last.Failure != nil && r.last.Failure.Fault != nil && r.last.Failure.Fault.Kind == protocol.Hang && r.Target.Given()
}

func (r *Outcome) judge(ctx context.Context, t traces.Transcript) error {
	if t.Concurrent() {
		return r.judgeConcurrent(ctx, t)
	}
	result, judged, err := r.result(ctx, t)
	if err != nil {
		return err
	}
	if result.Failure != nil && r.failing == 0 && r.last != nil && r.Target.Given() {
		r.beforeFirst = &r.last.Transcript
	}
	r.last = result
	r.noteJudged(judged + r.recordedReference(t))
	r.count(t, result, len(t.Steps))
	if result.Failure != nil {
		r.noteFailure(result)
	}
	return nil
}

// count adds the result of a sequential transcript, which has so many messages.
func (r *Outcome) count(t traces.Transcript, result *checker.Result, messages int) {
	r.history = nil
	r.tally.Add(result)
	if result.EndedBy() != nil {
		r.skipped += messages - result.Judged
	}
	r.incomplete = cmp.Or(unchecked(t, result, r.Options), r.incomplete)
}

func (r *Outcome) noteFailure(result *checker.Result) {
	r.failing++
	r.tally.Fail(result.Failure)
	if !slices.ContainsFunc(r.failures, func(f *checker.Result) bool { return f.Failure.Name() == result.Failure.Name() }) {
		r.failures = append(r.failures, result)
	}
}

func (r *Outcome) noteJudged(whose string) {
	if !slices.Contains(r.judged, whose) {
		r.judged = append(r.judged, whose)
	}
}

func (r *Outcome) judgesRecorded(t traces.Transcript) bool {
	return !r.Target.Given() && t.Recorded() && t.Meta.Target != traces.BuiltIn
}

func (r *Outcome) result(ctx context.Context, t traces.Transcript) (result *checker.Result, judged string, err error) {
	if r.judgesRecorded(t) {
		return checker.Judge(t, r.Options), recordedReplies, r.Limits.refuseRecorded()
	}
	if !r.Target.Given() && !t.Recorded() {
		r.incomplete = cmp.Or(r.incomplete, strayReply(t))
	}
	result, err = r.checkFresh(ctx, r.engine, t, &r.tally)
	// Writing ahead can blame the wrong message for a crash or a stray line, so the first failure is run again alone.
	if isolator, ok := r.engine.(protocol.Isolator); ok && err == nil && result.Failure != nil && r.failing == 0 {
		if alone, err := checker.Check(isolator.Isolated(0), t, r.Options); err == nil && alone.Failure != nil {
			result = alone
		}
	}
	if err == nil {
		result.Transcript.Meta.Target = r.Target.Name()
	}
	return result, r.Target.Judged(), err
}

// judgeConcurrent is [Outcome.judge] for a concurrent history.
func (r *Outcome) judgeConcurrent(ctx context.Context, t traces.Transcript) error {
	result, err := r.judgeHistory(ctx, t, r.addHistory)
	if err != nil {
		return err
	}
	r.last, r.history = nil, result
	if r.Target.Given() {
		r.noteJudged(r.Target.Judged())
	} else {
		r.noteJudged(recordedReplies)
	}
	r.incomplete = cmp.Or(result.Incomplete, r.incomplete)
	if result.Failed() {
		r.failing++
		if r.race == nil {
			r.race = result
		}
	}
	return nil
}
