package linearize

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// call is a step of a history as the search sees it.
type call struct {
	*traces.Step
	index      int // in the history
	start, end int // ranks among all starts and ends, so no two are equal
	kind       callKind

	footprint
	earliest, latest int64 // the least and the most that the clock can read when it takes effect
	dueIrrelevant    bool  // the due that it sets makes no difference to any reply
	effects          [3]*effect
}

type callKind int

const (
	certain   callKind = iota // it took effect
	uncertain                 // it may have, until its lapse
	lapse                     // stands for no message: the moment when an uncertain call's chance is over
)

// moment orders the starts and ends of calls. At equal times starts come first, so such calls overlap.
type moment struct {
	phase int
	time  int64
	edge  int
}

// The phases. Lines without times are a sequential set-up, or a sequential ending.
const (
	opening = iota
	timed
	ending
	never
)

// The edges.
const (
	starts = iota
	returns
	lapses
)

func (m moment) compare(n moment) int {
	return cmp.Or(cmp.Compare(m.phase, n.phase), cmp.Compare(m.time, n.time), cmp.Compare(m.edge, n.edge))
}

type span struct{ start, end moment }

func spans(t traces.Transcript) ([]span, error) {
	all, phase := make([]span, len(t.Steps)), opening
	for i, step := range t.Steps {
		switch c := step.Call; {
		case c == nil:
			if phase == timed {
				phase = ending
			}
			all[i] = span{moment{phase, int64(i), starts}, moment{phase, int64(i), returns}}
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

// listCalls returns the calls that can matter, in the order of their starts.
func listCalls(t traces.Transcript, spans []span) []*call {
	type event struct {
		moment
		*call
	}
	events, calls := make([]event, 0, 2*len(spans)), make([]call, len(spans))
	closed, mentioned := seenClosed(t, spans), mentionedDeals(t)
	for i, s := range spans {
		calls[i] = call{Step: &t.Steps[i], index: i, latest: math.MaxInt64}
		if m := t.Steps[i].Message; s.end.edge == lapses {
			calls[i].kind = uncertain
			// Nothing changes a closed deal, so the search need not carry the call beyond that.
			if at, ok := closed[m.OfferID()]; ok && m.Type() != protocol.TypeTick && at.compare(s.end) < 0 {
				s.end = moment{at.phase, at.time, lapses}
			}
			if s.end.compare(s.start) < 0 || m.Type() != protocol.TypeTick && (!mentioned[m.OfferID()] || m.From() == "") {
				continue
			}
		}
		events = append(events, event{s.start, &calls[i]}, event{s.end, &calls[i]})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(a.compare(b.moment), a.index-b.index) })
	list := make([]*call, 0, len(calls))
	for i, e := range events {
		rank := 3 * i
		if e.edge == starts {
			e.start, list = rank, append(list, e.call)
			continue
		}
		if e.end = rank; e.edge == lapses {
			list = append(list, &call{Step: e.Step, index: e.index, start: rank - 2, end: rank - 1, kind: lapse})
		}
	}
	return list
}

// mentionedDeals are those that may have left a mark on some reply. What befell any other explains nothing.
func mentionedDeals(t traces.Transcript) map[string]bool {
	mentioned := map[string]bool{}
	for _, step := range t.Steps {
		if step.Reply == nil && step.Call != nil && step.Message.Type() == protocol.TypeOffer {
			continue
		}
		for _, id := range namedBy(step.Message) {
			mentioned[id] = true
		}
		for i := 0; step.Reply != nil && i < len(step.Reply.Events); i++ {
			mentioned[step.Reply.Events[i].OfferID] = true
		}
	}
	return mentioned
}

// seenClosed says when a reply first showed each deal closed.
func seenClosed(t traces.Transcript, spans []span) map[string]moment {
	closed := map[string]moment{}
	for i, step := range t.Steps {
		if step.Reply == nil || !t.Profile.Compares(protocol.FieldEvents) {
			continue
		}
		for _, e := range step.Reply.Events {
			if at, ok := closed[e.OfferID]; e.Type == protocol.EventClosed && (!ok || spans[i].end.compare(at) < 0) {
				closed[e.OfferID] = spans[i].end
			}
		}
	}
	return closed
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
	first, busyUntil := 0, moment{}
	for i, index := range order {
		if i > 0 && spans[index].start.compare(busyUntil) > 0 {
			all, first = append(all, order[first:i:i]), i
		}
		if end := spans[index].knownEnd(); i == first || end.compare(busyUntil) > 0 {
			busyUntil = end
		}
	}
	if len(order) > 0 {
		all = append(all, order[first:])
	}
	return all
}

func (s span) knownEnd() moment {
	if s.end.phase == never {
		return moment{s.start.phase, s.start.time, returns}
	}
	return s.end
}

func (s span) overlaps(other span) bool {
	return s.start.compare(other.end) < 0 && other.start.compare(s.end) < 0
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
