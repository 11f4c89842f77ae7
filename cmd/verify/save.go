package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

// file is that of the run's n-th failure, from 1.
func (f *outputFlags) file(n int) *finding.File {
	for len(f.files) < n {
		f.files = append(f.files, &finding.File{Path: textfile.Numbered(f.out, len(f.files)+1)})
	}
	return f.files[n-1]
}

// savingDrafts returns a context under which a failure is saved as soon as it is found, and again as it gets shorter.
func (j *judging) savingDrafts(ctx context.Context) context.Context {
	return finding.Observe(ctx, func(failing traces.Transcript) {
		if j.target.given() || failing.Meta.Target == "" {
			failing.Meta.Target = j.target.name()
		}
		j.output.file(j.output.found + 1).Draft(failing)
	})
}

// noteLeftovers names the files of --out's series that this run did not write, and that would pass for its findings.
func (f *outputFlags) noteLeftovers(r *report.Report) {
	written := func(path string) bool {
		return slices.ContainsFunc(r.Failures, func(failure report.Failure) bool { return failure.Trace == path })
	}
	if !written(f.out) && !f.series {
		return
	}
	left := textfile.NumberedAfter(f.out)
	if info, err := os.Stat(f.out); err == nil && info.Mode().IsRegular() {
		left = slices.Insert(left, 0, f.out)
	}
	if left = slices.DeleteFunc(left, written); len(left) > 0 {
		r.Notes = append(r.Notes, "left from an earlier run, and not written by this one: "+strings.Join(left, ", "))
	}
}

// addShrunk saves a counterexample and adds it to the report. found says how it was found.
func (j *judging) addShrunk(r *report.Report, c *shrink.Counterexample, found string) {
	c.Transcript.Meta.Target = j.target.name()
	failure := report.Shrunk(c, found)
	j.save(r, &failure, c.Transcripts()...)
	if c.Flaky && j.target.given() {
		failure.Reproduce = append(failure.Reproduce, report.Command(slices.Concat([]string{"verify", "--trace", failure.Trace}, j.check.args())...))
	}
	r.Failures = append(r.Failures, failure)
}

// save writes the trace of the report's next failure.
func (j *judging) save(r *report.Report, failure *report.Failure, transcripts ...traces.Transcript) {
	path, notes := j.output.saveFailure(len(r.Failures)+1, transcripts...)
	r.Notes = append(r.Notes, notes...)
	failure.Trace, failure.Reproduce = path, []string{j.reproduce(path)}
}

// saveFailure writes the run's n-th trace. If its file can't be written, it goes to a temporary one: a finding is never lost.
func (f *outputFlags) saveFailure(n int, transcripts ...traces.Transcript) (path string, notes []string) {
	file := f.file(n)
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

func (j *judging) reproduce(path string, more ...string) string {
	return report.Command(slices.Concat([]string{"verify", "--trace", path}, j.target.args(), j.reference.args(), j.check.args(), more)...)
}
