package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

func (r *Outcome) summarise(elapsed time.Duration) *report.Report {
	summary := r.newReport(strings.Join(r.judged, ", and "), r.Options.Known)
	summary.Seconds, summary.Incomplete = elapsed.Seconds(), r.incomplete
	for _, result := range r.failures {
		summary.Failures = append(summary.Failures, r.present(summary, result))
	}
	r.presentRace(summary)
	summary.NoteSlow(r.Meter)
	summary.Notes = slices.Concat(summary.Notes, r.File.Overrides, r.File.caveats())
	if r.failing > 1 {
		summary.Notes = append(summary.Notes, fmt.Sprintf("%d transcripts fail; the first for each rule is shown", r.failing))
	}
	if n := r.tally.Unanswered; n > 0 && r.counts.Unknown == 0 {
		summary.Notes = append(summary.Notes, describe.Count(n, "message")+" had no recorded reply to check")
	}
	if r.skipped > 0 && summary.SharedFaults == 0 {
		summary.Notes = append(summary.Notes, describe.Count(r.skipped, "message")+" came after a known difference, and went unjudged")
	}
	if r.copies {
		r.Saver.NoteLeftovers(summary)
	}
	summary.Conclude()
	return summary
}

func (r *Outcome) present(summary *report.Report, result *checker.Result) report.Failure {
	failure := report.NewFailure(result)
	failure.Story = []string{fmt.Sprintf("The last message is on line %d of %s.", failure.Line, r.File.name()) + r.excerptNote(result)}
	failure.Messages = cmp.Or(r.excerpts[result], failure.Messages)
	if r.beforeFirst != nil && result == r.failures[0] {
		failure.Saved = []traces.Transcript{*r.beforeFirst, failure.Transcript}
	}
	return r.locate(summary, failure)
}

// locate points to the trace itself, and saves a copy only if asked to or if it can't be read again.
func (r *Outcome) locate(summary *report.Report, failure report.Failure) report.Failure {
	if r.copies {
		r.Saver.Save(summary, &failure, failure.Transcript)
		failure.Reproduce = []string{r.Saver.Reproduce(failure.Trace, append(r.Target.ServerArgs(), r.Limits.args()...)...)}
		return failure
	}
	more := slices.Concat(r.Target.ServerArgs(), r.Limits.args(), r.File.Rules.Args())
	for _, name := range r.Options.Demand {
		more = append(more, "--property", name)
	}
	failure.Trace, failure.Reproduce = r.File.Path, []string{r.Saver.Reproduce(r.File.Path, more...)}
	return failure
}

// presentRace adds the first concurrent history that failed, if one did.
func (r *Outcome) presentRace(summary *report.Report) {
	if r.race == nil {
		return
	}
	failure := report.HistoryFailure(r.race)
	failure.Story = []string{fmt.Sprintf("The reply that no order explains is on line %d of %s.", failure.Line, r.File.name())}
	if r.Target.Given() {
		failure.Story = []string{fmt.Sprintf("It failed in run %d, at the message on line %d of %s. --out saves that run.", r.counts.Histories, failure.Line, r.File.name())}
	} else if failure.Race == nil && failure.Transcript.Concurrent() { // such as a crash, which a race may well cause
		failure.Story = []string{fmt.Sprintf("The message is on line %d of %s.", failure.Line, r.File.name())}
	} else if failure.Race == nil {
		failure.Story = []string{fmt.Sprintf("This is no race. The message is on line %d of %s.", failure.Line, r.File.name())}
	}
	summary.Failures = append(summary.Failures, r.locate(summary, failure))
}
