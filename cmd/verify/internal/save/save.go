// Package save writes what a run found to files, and gives the commands that show it again.
package save

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/cmd/verify/internal/terminal"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

// Saver writes the traces of one run.
type Saver struct {
	Out       string // the file of the first failure; the others are numbered after it
	Target    *targets.Choice
	CheckArgs []string // the flags that judge a trace in the same way again

	Series bool // the run is to collect its failures in the numbered files of Out
	Found  int  // how many it has collected, before the one that is being shrunk

	Status     terminal.Progress // where a failure is reported before it is shrunk
	ShrinkTime time.Duration     // 0 if what the run finds is shortest already

	files []*finding.File
}

// file is that of the run's n-th failure, from 1.
func (s *Saver) file(n int) *finding.File {
	for len(s.files) < n {
		s.files = append(s.files, &finding.File{Path: textfile.Numbered(s.Out, len(s.files)+1)})
	}
	return s.files[n-1]
}

// Drafting returns a context under which a failure is saved and reported as soon as it is found, and again as it gets shorter.
func (s *Saver) Drafting(ctx context.Context) context.Context {
	var latest sighting
	return finding.Observe(ctx, func(failing traces.Transcript) {
		if s.Target.Given() || failing.Meta.Target == "" {
			failing.Meta.Target = s.Target.Name()
		}
		file := s.file(s.Found + 1)
		saved := file.Draft(failing)
		if latest.file != file {
			latest = s.announce(failing, file, saved)
		}
		latest.showProgress(s.Status, len(failing.Steps))
	})
}

// NoteLeftovers names the files of --out's series that this run did not write, and that would pass for its findings.
func (s *Saver) NoteLeftovers(r *report.Report) {
	written := func(path string) bool {
		return slices.ContainsFunc(r.Failures, func(failure report.Failure) bool { return failure.Trace == path })
	}
	if !written(s.Out) && !s.Series {
		return
	}
	left := textfile.NumberedAfter(s.Out)
	if info, err := os.Stat(s.Out); err == nil && info.Mode().IsRegular() {
		left = slices.Insert(left, 0, s.Out)
	}
	if left = slices.DeleteFunc(left, written); len(left) > 0 {
		r.Notes = append(r.Notes, "left from an earlier run, and not written by this one: "+strings.Join(left, ", "))
	}
}

// AddShrunk saves a counterexample and adds it to the report. found says how it was found.
func (s *Saver) AddShrunk(r *report.Report, c *shrink.Counterexample, found string) {
	c.Transcript.Meta.Target = s.Target.Name()
	failure := report.Shrunk(c, found)
	s.Save(r, &failure, c.Transcripts()...)
	failure.Reproduce = []string{s.afresh(failure)}
	if c.TimedOut {
		failure.Story = append(failure.Story, shrinkFurther)
	}
	if c.Flaky && s.Target.Given() {
		failure.Reproduce = append(failure.Reproduce, s.asRecorded(failure))
	}
	r.Failures = append(r.Failures, failure)
}

// Save writes the trace of the report's next failure.
func (s *Saver) Save(r *report.Report, failure *report.Failure, transcripts ...traces.Transcript) {
	path, notes := s.saveFailure(len(r.Failures)+1, transcripts...)
	r.Notes = append(r.Notes, notes...)
	failure.Trace, failure.Saved, failure.Reproduce = path, transcripts, []string{s.Reproduce(path)}
}

// saveFailure writes the run's n-th trace. If its file can't be written, it goes to a temporary one: a finding is never lost.
func (s *Saver) saveFailure(n int, transcripts ...traces.Transcript) (path string, notes []string) {
	file := s.file(n)
	err := file.Save(transcripts...)
	if err == nil {
		return file.Path, file.Notes()
	}
	notes = append(file.Notes(), err.Error())
	path = filepath.Join(os.TempDir(), fmt.Sprintf("failing-%d.jsonl", time.Now().UnixNano()))
	if err := traces.Save(path, transcripts...); err != nil {
		notes = append(notes, err.Error())
	}
	return path, notes
}

// Reproduce is the command that judges a trace as this run did.
func (s *Saver) Reproduce(path string, more ...string) string {
	return report.Command(slices.Concat([]string{"verify", "--trace", path}, s.Target.Args(), s.Target.ReferenceArgs(), s.CheckArgs, more)...)
}

// asRecorded is the command that judges the replies which a saved failure holds.
func (s *Saver) asRecorded(failure report.Failure) string {
	return report.Command(slices.Concat([]string{"verify", "--trace", failure.Trace}, s.CheckArgs)...)
}

// afresh is the command that shows a saved failure on the target again. It retries a flaky one until it fails.
func (s *Saver) afresh(failure report.Failure) string {
	const patience = "1m"
	more := s.Target.ServerArgs()
	if failure.Flaky && s.Target.Given() {
		more = append(more, "--duration", patience)
	}
	return s.Reproduce(failure.Trace, more...)
}

// AddShrunkHistory saves a counterexample and adds it to the report, as a plain transcript if it needs no race.
func (s *Saver) AddShrunkHistory(r *report.Report, c *linearize.Counterexample, found string) {
	if c.Sequential != nil {
		s.AddShrunk(r, c.Sequential, found)
		failure := &r.Failures[len(r.Failures)-1]
		failure.Story = append(failure.Story, "This is no race: it also fails when the calls come one at a time.")
		return
	}
	failure := report.ShrunkHistory(c, found)
	failure.Transcript.Meta.Target = s.Target.Name()
	s.Save(r, &failure, failure.Transcript)
	if c.TimedOut {
		failure.Story = append(failure.Story, shrinkFurther)
	}
	if s.Target.Given() {
		failure.Reproduce = []string{s.asRecorded(failure), s.afresh(failure)}
	}
	r.Failures = append(r.Failures, failure)
}
