package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// state is the world after some order of some of the calls. It holds only how it differs from its parent.
type state struct {
	parent   *state
	depth    int
	call     *call // what led here
	happened bool  // the call took effect, and was not given up

	open          []*call // the calls that may come next, in the order of their starts
	firstToReturn *call   // the open call that returns first; no call that waits can come before it
	next          int     // the index in calls of the first that must wait for an open one to return

	now     int64
	changes []change
	credits []credit
	// hash identifies the calls taken and the deals. The ledger follows from the deals.
	hash uint64

	successors []*state // worked out on the first visit
	expanded   bool
}

type change struct{ before, after hashedDeal }

// hashedDeal is a deal, and what the search often needs to know of it.
type hashedDeal struct {
	*model.Deal // nil before it is offered
	timeOut
	hash          uint64
	dueIrrelevant bool // its due makes no difference, and is not in the hash
}

// timeOut is the model's answer to when a Tick closes a deal.
type timeOut struct {
	closesAt int64
	timesOut bool
}

func timeOutOf(dialect *protocol.Dialect, d *model.Deal) timeOut {
	closesAt, timesOut := model.ClosesAt(dialect, d)
	return timeOut{closesAt, timesOut}
}

// closesBy reports whether a Tick to that time closes the deal.
func (t timeOut) closesBy(now int64) bool { return t.timesOut && t.closesAt <= now }

type credit struct {
	party string
	cash  int64
}

// path lists the calls that took effect, in order.
func (s *state) path() []*call {
	calls := make([]*call, 0, s.depth+1)
	for ; s != nil; s = s.parent {
		if s.happened {
			calls = append(calls, s.call)
		}
	}
	slices.Reverse(calls)
	return calls
}

// child is the state in which the call is out of the way, and has changed nothing.
func (s *orderSearch) child(from *state, c *call) *state {
	next := &state{parent: from, depth: from.depth + 1, call: c, next: from.next, now: from.now, hash: from.hash ^ hashTaken(c)}
	next.open = slices.DeleteFunc(slices.Clone(from.open), func(open *call) bool { return open == c })
	s.admit(next)
	return next
}

// admit opens the calls that started before any open one returned.
func (s *orderSearch) admit(to *state) {
	for _, c := range to.open {
		if to.firstToReturn == nil || c.end < to.firstToReturn.end {
			to.firstToReturn = c
		}
	}
	for ; to.next < len(s.calls) && (to.firstToReturn == nil || s.calls[to.next].start < to.firstToReturn.end); to.next++ {
		c := s.calls[to.next]
		to.open = append(to.open, c)
		if to.firstToReturn == nil || c.end < to.firstToReturn.end {
			to.firstToReturn = c
		}
	}
}
