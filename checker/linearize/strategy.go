package linearize

import (
	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/traces"
)

const (
	// A history with more calls than this, or that takes more steps, has its clock narrowed first.
	mostPlainCalls = 1000
	mostPlainSteps = 50_000
	// After so many steps without getting further, the history is projected onto the deals at which the search is stuck.
	stepsBeforeProjecting = 20_000
)

// findOrder returns the search whose answer stands. It first tries without narrowing the clock,
// since that draws on later replies, and so may blame a call before the one that shows the fault.
func findOrder(history traces.Transcript, spans []span, known checker.Known, keepGoing func() bool) *orderSearch {
	if len(spans) > mostPlainCalls {
		return findLongOrder(history, listCalls(history, spans), known, keepGoing)
	}
	unnarrowed := func(everyOrder bool) *orderSearch {
		s := newOrderSearch(history, listCalls(history, spans), known)
		s.everyOrder = everyOrder
		s.run(func() bool { return s.steps < mostPlainSteps && keepGoing() })
		return s
	}
	s := unnarrowed(false)
	if s.stopped {
		return findLongOrder(history, listCalls(history, spans), known, keepGoing)
	}
	if s.found == nil && s.excused == nil && len(known) > 0 { // the reduction may have skipped the way to a known difference
		s.excused = unnarrowed(true).excused
	}
	return s
}

// findLongOrder narrows the clock, and projects the history onto single deals wherever it is stuck for long.
func findLongOrder(history traces.Transcript, calls []*call, known checker.Known, keepGoing func() bool) *orderSearch {
	s := newOrderSearch(history, calls, known)
	s.narrowClock()
	var refuted *orderSearch
	var stuckAt *call
	var stuckSince int
	s.run(func() bool {
		if s.furthest.call != stuckAt {
			stuckAt, stuckSince = s.furthest.call, s.steps
		} else if stuckAt != nil && s.steps == stuckSince+stepsBeforeProjecting {
			refuted = s.refuteByProjection(keepGoing)
		}
		return refuted == nil && keepGoing()
	})
	ruledOut := s.found == nil && !s.stopped && s.furthest.call != nil
	replyFits := ruledOut && s.take(s.furthest.state, s.furthest.call) != nil // take ignores the clock's bounds
	if replyFits {
		refuted = s.refuteByProjection(keepGoing) // which names the very reply that is wrong
	}
	if refuted != nil && s.excused == nil {
		return refuted
	}
	s.stopped = s.stopped && refuted == nil // a stop for a refutation is an answer, not a time-out
	return s
}
