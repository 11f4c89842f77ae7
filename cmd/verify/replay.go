package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// replay is the judging of one trace file.
type replay struct {
	*traceCommand
	cmd     *cobra.Command
	options checker.Options
	engine  protocol.Target

	tally      checker.Tally
	judged     []string
	last       *checker.Result
	failures   []*checker.Result // the first of each name
	failing    int
	skipped    int // messages after a known difference
	incomplete string

	counts        linearize.Counts
	history, race *linearize.Result // the last transcript if it was concurrent, and the first such that failed
}

func (c *traceCommand) run(cmd *cobra.Command) error {
	options, release, err := c.begin(cmd)
	if err != nil {
		return err
	}
	defer release()
	r, start := &replay{traceCommand: c, cmd: cmd, options: options, tally: checker.Tally{Given: true}}, time.Now()
	if r.engine, err = c.openSequential(cmd.Context()); err != nil {
		return err
	}
	for t, err := range c.read(cmd) {
		if err == nil {
			err = r.judge(t)
		}
		if cmd.Context().Err() != nil {
			r.incomplete = limit.WhyEnded(cmd.Context())
		} else if errors.Is(err, traces.ErrTorn) && r.tally.Messages+r.counts.Calls > 0 || errors.Is(err, errHangs) {
			r.incomplete = err.Error() + "; what comes before was judged"
		} else if err != nil {
			return err
		} else {
			continue
		}
		break
	}
	if r.tally.Messages == 0 && r.incomplete == "" && r.race == nil {
		return fmt.Errorf("%s: no messages to judge", c.name())
	}
	return r.conclude(time.Since(start))
}

var errHangs = errors.New("the target hangs")

func (r *replay) judge(t traces.Transcript) error {
	if r.last != nil && r.last.Failure != nil && r.last.Failure.Fault != nil && r.last.Failure.Fault.Kind == protocol.Hang && r.target.given() {
		return errHangs // each further transcript might cost a whole time-out
	}
	if t.Concurrent() {
		return r.judgeConcurrent(t)
	}
	result, judged, err := r.result(t)
	if err != nil {
		return err
	}
	r.last, r.history = result, nil
	r.tally.Add(result)
	r.noteJudged(judged + r.recordedReference(t))
	if result.EndedBy() != nil {
		r.skipped += len(t.Steps) - result.Judged
	}
	r.incomplete = cmp.Or(unchecked(t, result, r.options), r.incomplete)
	if result.Failure != nil {
		r.failing++
		r.tally.Fail(result.Failure)
		if !slices.ContainsFunc(r.failures, func(f *checker.Result) bool { return f.Failure.Name() == result.Failure.Name() }) {
			r.failures = append(r.failures, result)
		}
	}
	return nil
}

func (r *replay) noteJudged(whose string) {
	if !slices.Contains(r.judged, whose) {
		r.judged = append(r.judged, whose)
	}
}

func (r *replay) result(t traces.Transcript) (result *checker.Result, judged string, err error) {
	if !r.target.given() && t.Recorded() && t.Meta.Target != traces.BuiltIn {
		return checker.Judge(t, r.options), "the recorded replies", r.rerun.refuseRecorded()
	}
	if !r.target.given() && !t.Recorded() {
		r.incomplete = cmp.Or(r.incomplete, strayReply(t))
	}
	result, err = r.checkFresh(r.cmd.Context(), r.engine, t, r.options, &r.tally)
	// Writing ahead can blame the wrong message for a crash or a stray line, so the first failure is run again alone.
	if isolator, ok := r.engine.(protocol.Isolator); ok && err == nil && result.Failure != nil && r.failing == 0 {
		if alone, err := checker.Check(isolator.Isolated(0), t, r.options); err == nil && alone.Failure != nil {
			result = alone
		}
	}
	if err == nil {
		result.Transcript.Meta.Target = r.target.name()
	}
	return result, r.target.judged(), err
}

func (r *replay) conclude(elapsed time.Duration) error {
	summary := report.New(strings.Join(r.judged, ", and "), &r.tally, r.options.Known)
	summary.Seconds, summary.Incomplete = elapsed.Seconds(), r.incomplete
	for _, result := range r.failures {
		summary.Failures = append(summary.Failures, r.present(summary, result))
	}
	r.concludeConcurrent(summary)
	summary.Notes = slices.Concat(summary.Notes, r.overrides, r.caveats())
	if r.failing > 1 {
		summary.Notes = append(summary.Notes, fmt.Sprintf("%d transcripts fail; the first for each rule is shown", r.failing))
	}
	if n := r.tally.Unanswered; n > 0 && r.counts.Unknown == 0 {
		summary.Notes = append(summary.Notes, describe.Count(n, "message")+" had no recorded reply to check")
	}
	if r.skipped > 0 && summary.SharedFaults == 0 {
		summary.Notes = append(summary.Notes, describe.Count(r.skipped, "message")+" came after a known difference, and went unjudged")
	}
	if r.saves() {
		r.output.noteLeftovers(summary)
	}
	verdict := r.output.finish(r.cmd, summary.Conclude(), func() *page.Page { return r.page(summary) })
	return cmp.Or(r.print(summary), verdict)
}

func (r *replay) print(summary *report.Report) error {
	if r.format.draws() {
		return r.draw(summary)
	}
	return r.output.print(r.cmd, summary, func(text *report.Text) {
		if alone := summary.Status != report.Fail && r.tally.Transcripts == 1; alone && r.last != nil {
			text.Transcript(r.last.Transcript, false)
			text.Linef("")
		} else if alone && r.history != nil && summary.Status == report.Pass {
			text.History(r.history.History)
			text.Linef("")
		}
		text.Report(summary)
	})
}

func (r *replay) present(summary *report.Report, result *checker.Result) report.Failure {
	failure := report.NewFailure(result)
	failure.Story = []string{fmt.Sprintf("The last message is on line %d of %s.", failure.Line, r.name())}
	return r.locate(summary, failure)
}

func (r *replay) saves() bool { return r.path == "-" || r.cmd.Flags().Changed("out") }

// locate points to the trace itself, and saves a copy only if asked to or if it can't be read again.
func (r *replay) locate(summary *report.Report, failure report.Failure) report.Failure {
	if r.saves() {
		r.save(summary, &failure, failure.Transcript)
		failure.Reproduce = []string{r.reproduce(failure.Trace, r.rerun.args()...)}
		return failure
	}
	more := append(r.rerun.args(), r.version.args()...)
	for _, name := range r.check.demand {
		more = append(more, "--property", name)
	}
	failure.Trace, failure.Reproduce = r.path, []string{r.reproduce(r.path, more...)}
	return failure
}

func (r *replay) page(summary *report.Report) *page.Page {
	p := page.New(summary)
	p.Add("trace", r.path)
	if summary.Status != report.Fail && summary.Transcripts == 1 && r.last != nil {
		p.Transcript = &r.last.Transcript
		p.Add("note", r.unjudged())
	} else if summary.Status != report.Fail && r.history != nil {
		p.Transcript, p.Timeline = &r.history.History, r.history.WriteTimeline
	}
	return p
}

// unjudged says where judging stopped, if a known difference or an omitted feature ended the last transcript early.
func (r *replay) unjudged() string {
	if r.last.Judged >= len(r.last.Transcript.Steps) {
		return ""
	}
	return fmt.Sprintf("The messages after number %d were not judged.", r.last.Judged)
}
