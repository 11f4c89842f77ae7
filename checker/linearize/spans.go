package linearize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/traces"
)

// moment orders the starts and ends of calls. At equal times starts come first, so such calls overlap.
type moment struct {
	phase phase
	time  int64
	edge  edge
}

// phase is a part of a history. Lines without times are a sequential opening, or a sequential ending.
type phase int

const (
	opening phase = iota
	timed
	ending
	never
)

// edge says what a call does at a moment.
type edge int

const (
	starts edge = iota
	returns
	lapses // it has no reply, and can no longer take effect
)

func (m moment) compare(n moment) int {
	return cmp.Or(cmp.Compare(m.phase, n.phase), cmp.Compare(m.time, n.time), cmp.Compare(m.edge, n.edge))
}

func (m moment) before(n moment) bool { return m.compare(n) < 0 }

// span is when a call was open.
type span struct{ start, end moment }

func spans(t traces.Transcript) ([]span, error) {
	all := make([]span, len(t.Steps))
	phase := opening
	for i, step := range t.Steps {
		switch c := step.Call; {
		case c == nil:
			if phase == timed {
				phase = ending
			}
			all[i] = span{moment{phase, int64(i), starts}, moment{phase, int64(i), returns}}
			if step.Unknown() {
				all[i].end = moment{never, 0, lapses}
			}
		case phase == ending:
			return nil, fmt.Errorf("line %d: in a concurrent history, lines without client and call must come first or last", t.Steps[i-1].Line)
		default:
			phase = timed
			all[i] = span{moment{timed, c.Start, starts}, moment{timed, c.Return, returns}}
			if step.Reply == nil && c.Over {
				all[i].end.edge = lapses
			} else if step.Reply == nil {
				all[i].end = moment{never, 0, lapses}
			}
		}
	}
	return all, nil
}

func (s span) knownEnd() moment {
	if s.end.phase == never {
		return moment{s.start.phase, s.start.time, returns}
	}
	return s.end
}

func (s span) overlaps(other span) bool {
	return s.start.before(other.end) && other.start.before(s.end)
}

// Waves groups a well-formed history's calls, by their indexes, into runs that overlap directly or
// through others. All is in the order of the starts, and a call that overlaps none is a run of one.
func Waves(history traces.Transcript) [][]int {
	spans, _ := spans(history) // none, if it is ill-formed
	return waves(spans)
}

// wave is a run of calls, by their indexes and in the order of their starts, that
// overlap one another directly or through others. Most waves are a single call.
type wave = []int

// waves splits a history wherever no call is open. A call that never ended counts as an instant.
func waves(spans []span) []wave {
	order := make([]int, len(spans))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return spans[a].start.compare(spans[b].start) })
	var all []wave
	var first int // of the current wave
	var busyUntil moment
	for i, index := range order {
		if i > 0 && busyUntil.before(spans[index].start) {
			all = append(all, order[first:i:i])
			first = i
		}
		if end := spans[index].knownEnd(); i == first || busyUntil.before(end) {
			busyUntil = end
		}
	}
	if len(order) > 0 {
		all = append(all, order[first:])
	}
	return all
}

// overlapped counts the calls that were open at the same time as another.
func overlapped(spans []span) (calls int) {
	for _, w := range waves(spans) {
		if len(w) > 1 {
			calls += len(w)
		}
	}
	return calls
}
