package linearize

import (
	"cmp"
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
	effects          [effectsCached]*effect
}

// rankSpacing leaves two ranks before the end of an indeterminate call, for the start and the end of its cutoff.
const rankSpacing = 3

// callKind sets apart the calls without a reply, which may or may not have taken effect. Porcupine
// must place every call, so each of them gets a dummy one, its cutoff, just before its end.
// Once the cutoff is placed, the call is dropped as never having happened.
type callKind int

const (
	certain       callKind = iota // it took effect
	indeterminate                 // it may have, until its cutoff
	cutoff                        // stands for no message
)

// listCalls returns the calls that can matter, in the order of their starts.
func listCalls(t traces.Transcript, spans []span) []*call {
	type event struct {
		moment
		*call
	}
	events := make([]event, 0, 2*len(spans))
	calls := make([]call, len(spans))
	closed := seenClosed(t, spans)
	mentioned := mentionedDeals(t)
	for i, s := range spans {
		calls[i] = call{Step: &t.Steps[i], index: i, latest: math.MaxInt64}
		if s.end.edge == lapses {
			calls[i].kind = indeterminate
			m := t.Steps[i].Message
			isTick := m.Type() == protocol.TypeTick
			// Nothing changes a closed deal, so the search need not carry the call beyond that.
			if at, ok := closed[m.OfferID()]; ok && !isTick && at.before(s.end) {
				s.end = moment{at.phase, at.time, lapses}
			}
			mayShow := isTick || mentioned[m.OfferID()] && m.From() != ""
			if !mayShow || s.end.before(s.start) {
				continue
			}
		}
		events = append(events, event{s.start, &calls[i]}, event{s.end, &calls[i]})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(a.compare(b.moment), a.index-b.index) })
	list := make([]*call, 0, len(calls))
	for i, e := range events {
		rank := rankSpacing * i
		switch e.edge {
		case starts:
			e.start = rank
			list = append(list, e.call)
		case returns:
			e.end = rank
		case lapses:
			e.end = rank
			list = append(list, &call{Step: e.Step, index: e.index, start: rank - 2, end: rank - 1, kind: cutoff})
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
		if step.Reply == nil {
			continue
		}
		for i := range step.Reply.Events {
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
			if at, ok := closed[e.OfferID]; e.Type == protocol.EventClosed && (!ok || spans[i].end.before(at)) {
				closed[e.OfferID] = spans[i].end
			}
		}
	}
	return closed
}
