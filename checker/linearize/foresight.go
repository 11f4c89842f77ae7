package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// foresight judges a deal's deadline by the calls that are still to come.
//
// No reply shows whether an Offer came before or after the Tick that it overlaps. That
// shows in the deal's due, thousands of calls later or never, and meanwhile each such
// guess doubles the states. So a due that later replies rule out is dropped at once,
// and dues that no later reply can tell apart count as one.
type foresight struct {
	calls []*call
	deals map[string]*future
	// The least and the most that the clock can read in the end.
	earliest, latest int64
}

// future lists the calls that bear on one deal's deadlines, in the order of their starts.
type future struct {
	enders  []*call // each ends a turn or, if it has no reply, may do so
	queries []*call // each saw the deal open
}

// What stands in a deal's hash for a due that makes no difference.
const (
	neverReached = -1
	surelyMissed = -2
)

// foresee needs replies with all that bears on deadlines, and otherwise returns nil.
func foresee(calls []*call, profile protocol.Profile) *foresight {
	if !profile.Compares(protocol.FieldEvents) || !profile.Compares(protocol.FieldState) || !profile.Compares(protocol.FieldView) {
		return nil
	}
	f := &foresight{calls: calls, deals: map[string]*future{}}
	f.boundClock()
	for _, c := range calls {
		for _, id := range c.deals {
			if f.deals[id] == nil {
				f.deals[id] = new(future)
			}
			if d := f.deals[id]; c.Reply == nil || endsTurn(c, id) {
				d.enders = append(d.enders, c)
			} else if c.Reply.View != nil && c.Reply.View.Due != 0 {
				d.queries = append(d.queries, c)
			}
		}
	}
	return f
}

// boundClock sets each call's earliest and latest.
func (f *foresight) boundClock() {
	byEnd := slices.SortedFunc(slices.Values(f.calls), func(a, b *call) int { return a.end - b.end })
	started := 0
	for _, c := range byEnd {
		for ; started < len(f.calls) && f.calls[started].start < c.end; started++ {
			f.calls[started].earliest = f.earliest
			f.latest += f.calls[started].advance()
		}
		if c.latest = f.latest - c.advance(); c.Reply != nil {
			f.earliest += c.advance()
		}
	}
}

func (c *call) advance() int64 {
	if !c.ticks {
		return 0
	}
	return steps(c.Message)
}

// endsTurn reports whether the reply shows that the call closed the deal or gave it a new due.
func endsTurn(c *call, id string) bool {
	switch r, kind := c.Reply, c.Message.Type(); {
	case slices.ContainsFunc(r.Events, func(e protocol.Event) bool { return e.Type == protocol.EventClosed && e.OfferID == id }):
		return true
	case !r.OK || c.Message.OfferID() != id:
		return false
	case kind == protocol.TypeEscrowHold || kind == protocol.TypeSettle:
		return r.State == protocol.Held
	default:
		return kind == protocol.TypeDisclosure || kind == protocol.TypeDisclose || kind == protocol.TypeVerdict
	}
}

// judge returns what stands for an open deal's due in its hash, or false if the due is
// impossible. The witness is the call that says so, or nil if no call ever closes the deal.
func (f *foresight) judge(s *state, d *model.Deal) (due int64, possible bool, witness *call) {
	future, pending := f.deals[d.ID], f.pendingIn(s)
	var buffer [4]*call
	rivals, sure, horizon := buffer[:0], (*call)(nil), math.MaxInt // one of the rivals ends this turn, by the time that sure returns
	for _, c := range future.enders {
		if c.start < horizon && pending(c) {
			if rivals = append(rivals, c); c.Reply != nil && c.end < horizon {
				sure, horizon = c, c.end
			}
		}
	}
	watched := false
	for _, q := range future.queries {
		if q.start > horizon {
			break
		}
		if pending(q) && q.Reply.View.Stage == d.Stage && turnOf(q.Reply.State) == turnOf(d.State) {
			// It takes two enders to get back to the same turn of the same stage.
			if watched = true; q.Reply.View.Due != d.Due && (len(rivals) < 2 || q.end < rivals[1].start) {
				return 0, false, q
			}
		}
	}
	ends := func(c *call) bool { return c.earliest < d.Due && (!c.ticks || d.Due <= c.latest+c.advance()) }
	outlives := sure == nil && (d.Due > f.earliest || f.latest > f.earliest) // or a Tick without a reply closes it
	switch {
	case !outlives && !slices.ContainsFunc(rivals, ends):
		return 0, false, sure
	case watched:
	case d.Due > f.latest, sure != nil && !sure.ticks && d.Due > sure.latest:
		return neverReached, true, nil
	case sure != nil && sure.ticks && sure.latest < d.Due && d.Due <= sure.earliest+sure.advance():
		return surelyMissed, true, nil
	}
	return d.Due, true, nil
}

// pendingIn returns a test for the calls that have not been taken.
func (f *foresight) pendingIn(s *state) func(*call) bool {
	return func(c *call) bool {
		return s.next < len(f.calls) && c.start >= f.calls[s.next].start || slices.Contains(s.open, c)
	}
}

// turnOf names the stretch of a deal's life that has one due.
func turnOf(state protocol.State) protocol.State {
	if state == protocol.Held || state == protocol.Adjudicating || state == protocol.Settling {
		return state
	}
	return protocol.Offered
}
