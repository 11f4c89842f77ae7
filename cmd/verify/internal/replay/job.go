// Package replay reads a trace file, and judges or shrinks its transcripts.
package replay

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/tenancy"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Job is a trace, and how to judge it.
type Job struct {
	File    *File
	Target  *targets.Choice
	Options checker.Options
	Limits  Limits
	Saver   *save.Saver
	// ModelFlag names a flag that was given and has no meaning against a reference, or is "".
	ModelFlag string
	// Draws says that a diagram is wanted, which needs all of a transcript.
	Draws bool
	Meter *pace.Meter
}

// read yields the transcripts in parts, with an error for one that the flags and a reference, given or recorded, can't judge together.
func (j *Job) read(ctx context.Context, steps int, shrinking bool) iter.Seq2[traces.Part, error] {
	return func(yield func(traces.Part, error) bool) {
		for t, err := range j.File.readParts(ctx, steps) {
			t.Profile.Shared = t.Profile.Shared || j.Target.Shared
			switch given := j.Target.Reference != ""; {
			case err != nil:
			case t.Concurrent() && given:
				err = j.File.errRaceWithReference()
			case t.HasReference() && !given && shrinking:
				err = fmt.Errorf("%s was judged against a reference; shrinking must run that too, so give --reference", j.File.name())
			case t.HasReference() && j.ModelFlag != "":
				err = fmt.Errorf("%s is judged against the reference's replies that it holds, so it takes no --%s", j.File.name(), j.ModelFlag)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

// openSequential returns the target for plain transcripts.
func (j *Job) openSequential(ctx context.Context) (protocol.Target, error) {
	if j.Target.ServerCommand != "" {
		return j.Target.OpenConcurrent(ctx)
	}
	return j.Target.Open(ctx), nil
}

// judgeHistory judges a concurrent history as recorded or, with --target, runs it until it fails.
func (j *Job) judgeHistory(ctx context.Context, t traces.Transcript, add func(*linearize.Result)) (*linearize.Result, error) {
	ctx, cancel := memory.Limit(ctx, j.Limits.Memory)
	defer cancel()
	if !j.Target.Given() {
		if err := j.Limits.refuseRecorded(); err != nil {
			return nil, err
		}
		ctx, cancel := limit.Time(ctx, j.Limits.Time)
		defer cancel()
		result, err := linearize.Judge(ctx, t, j.Options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", j.File.name(), err)
		}
		if result.Incomplete == "" && !result.Failed() && !result.History.Recorded() {
			result.Incomplete = "a history has no replies to judge"
		}
		add(result)
		return result, nil
	}
	if linearize.Restarts(t) > 0 && j.Target.ServerCommand == "" {
		return nil, fmt.Errorf("%s kills its server: give --server to run it again, or no --target to judge it as recorded", j.File.name())
	}
	target, err := j.Target.OpenConcurrent(ctx)
	if err != nil {
		return nil, err
	}
	t.Meta.Target = j.Target.Name()
	config := linearize.Config{Target: target, Options: j.Options, Checks: j.Limits.Checks, Duration: j.Limits.Duration, TimeLimit: j.Limits.Time}
	return linearize.Rerun(ctx, config, t, add)
}

// checkFresh runs a plain transcript as often as the flags ask, until it fails. It returns the last result, and tallies the others.
func (j *Job) checkFresh(ctx context.Context, target protocol.Target, t traces.Transcript, tally *checker.Tally) (*checker.Result, error) {
	for runs, began := 1, time.Now(); ; runs++ {
		result, err := checker.Check(target, t, j.Options)
		if err != nil || result.Failure != nil || ctx.Err() != nil || !j.Limits.again(runs, began) {
			return result, err
		}
		tally.Add(result)
	}
}

// strayReply says where a transcript without records seems to hold an implementation's reply, or is "".
func strayReply(t traces.Transcript) string {
	isReply := func(v protocol.Value) bool { _, ok := v.Get("ok").AsBool(); return ok }
	for _, step := range t.Steps {
		m := step.Message
		if !m.Has("type") && isReply(m.Value()) || slices.ContainsFunc(m, func(f protocol.Field) bool { return isReply(f.Value) }) {
			return fmt.Sprintf(`line %d seems to hold a reply, which was not judged: write it as {"message":…,"reply":…}`, step.Line)
		}
	}
	return ""
}

// unchecked says why a transcript is no pass even if nothing in it fails, or is "".
func unchecked(t traces.Transcript, result *checker.Result, options checker.Options) string {
	switch name := t.Meta.Property; {
	case name != "" && name != tenancy.ClockProperty && checker.ValidateProperty(name, options.Properties...) != nil:
		return fmt.Sprintf("the trace was saved for the property %q; give its file with --properties", name)
	case result.Undecided:
		return fmt.Sprintf("the unknown outcomes leave too much open to judge more than %d messages of a transcript", result.Judged)
	case result.Omitted != "":
		return fmt.Sprintf("a transcript needs the feature %s, which the target omits", result.Omitted)
	}
	return ""
}

// recordedReference is what a report adds to whose replies were judged, if a trace holds those that they are judged by.
func (j *Job) recordedReference(t traces.Transcript) string {
	if j.Target.Reference == "" && t.HasReference() {
		return ", against the reference's recorded replies"
	}
	return ""
}

// checked adds up the transcripts of a trace that have been judged.
type checked struct {
	tally  checker.Tally
	counts linearize.Counts
}

func nothingChecked() checked { return checked{tally: checker.Tally{Given: true}} }

func (c *checked) addHistory(result *linearize.Result) {
	result.AddTo(&c.tally)
	c.counts.Add(result)
}

func (c *checked) newReport(judged string, known checker.Known) *report.Report {
	r := report.New(judged, &c.tally, known)
	if c.counts.Histories > 0 {
		r.Concurrency = &c.counts
	}
	return r
}
