package batch

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

func (p Policy) checkRecall(r *Result) Metric {
	if r.StateBefore == nil || r.StateAfter == nil {
		return Skip.because("the state file is unreadable")
	}
	recall := lookUp(r.StateAfter, p.LastRecallField)
	if recall.Absent() {
		return Fail.because("the state has no %s", p.LastRecallField)
	}
	if sameValue(recall, lookUp(r.StateBefore, p.LastRecallField)) && !within(recall, r.StartedAt, r.FinishedAt) {
		return Fail.because("%s is still %s, which is not within the question's time", p.LastRecallField, describe.Value(recall))
	}
	notes := lookUp(r.StateAfter, p.NotesField)
	count, _ := notes.AsNumber()
	isSource := func(note protocol.Value) bool { return filepath.Clean(note.Text()) == filepath.Clean(r.SourceFile) }
	switch list := notes.Items(); {
	case notes.Absent():
		return Fail.because("the state has no %s", p.NotesField)
	case count <= 0 && len(list) == 0:
		return Fail.because("%s is %s, not a positive count or a list of notes", p.NotesField, describe.Value(notes))
	case len(list) > 0 && r.SourceFile != "" && !slices.ContainsFunc(list, isSource):
		return Fail.because("%s is %s, without %q", p.NotesField, describe.Value(notes), r.SourceFile)
	}
	return Pass.because("recalled, and %s is %s", p.NotesField, describe.Value(notes))
}

// sameValue sees no change in a number that was only saved with another spelling.
func sameValue(a, b protocol.Value) bool {
	x, aIsNumber := a.AsNumber()
	y, bIsNumber := b.AsNumber()
	return a.Equal(b) || aIsNumber && bIsNumber && x == y
}

// within reports whether a timestamp lies between two times. One in whole seconds stands for its whole second.
func within(stamp protocol.Value, start, end time.Time) bool {
	return slices.ContainsFunc(readings(stamp), func(t time.Time) bool {
		return !t.After(end) && (!t.Before(start) || t.Equal(start.Truncate(time.Second)))
	})
}

// readings lists the times that a value may mean.
func readings(stamp protocol.Value) []time.Time {
	if n, ok := stamp.AsNumber(); ok {
		return []time.Time{time.UnixMicro(int64(n * 1e6)), time.UnixMilli(int64(n))}
	}
	var times []time.Time
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		for _, zone := range []*time.Location{time.UTC, time.Local} {
			if t, err := time.ParseInLocation(layout, strings.Replace(stamp.Text(), " ", "T", 1), zone); err == nil {
				times = append(times, t)
			}
		}
	}
	return times
}
