package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// period is a stretch of a deal's life with one due, as the replies tell it.
type period struct {
	state          protocol.State // by [turnOf]
	starter, ender *call          // no ender, if the deal stays open
	length         int64          // from the clock at the starter to the due
	due            int64          // if a Query that can only be of this turn shows it
	queried        bool           // a Query may be of this turn
}

// turnOf names the turn that an open state belongs to.
func turnOf(state protocol.State) protocol.State {
	if state == protocol.Held || state == protocol.Adjudicating || state == protocol.Settling {
		return state
	}
	return protocol.Offered
}

func (t *period) constrain(k *clock) {
	if t.due != 0 {
		k.narrow(t.starter, t.due-t.length, t.due-t.length)
	}
	if t.ender == nil {
		if k.earliest == k.latest { // or else a Tick without a reply may have closed it
			k.narrow(t.starter, k.latest+1-t.length, math.MaxInt64)
		}
		return
	}
	k.gaps = append(k.gaps, gap{t.starter, t.ender, 0}, gap{t.ender, t.starter, 1 - t.length})
	if t.ender.ticks {
		k.gaps = append(k.gaps, gap{t.starter, t.ender, t.length - t.ender.advance()})
	}
}

// dueIsIrrelevant reports whether all the dues that the turn can have lead to the same replies.
func (t *period) dueIsIrrelevant(k *clock) bool {
	switch least, most := t.starter.earliest+t.length, t.starter.latest+t.length; {
	case t.queried:
		return false
	case t.ender == nil:
		return least > k.latest
	default:
		return least > t.ender.latest && (!t.ender.ticks || most <= t.ender.earliest+t.ender.advance())
	}
}

// dealCalls sorts one deal's calls by what their replies say they did.
type dealCalls struct {
	offers, queries []*call
	enders          map[protocol.State][]*call // by the turn that they end
	closer          *call
	unclear         bool // a call has no reply
}

// periodsOf lists the turns of the deals whose replies leave no doubt about who starts and ends each.
func periodsOf(calls []*call) (periods []period) {
	lives, order := map[string]*dealCalls{}, []*dealCalls(nil)
	for _, c := range calls {
		for _, id := range c.deals {
			if lives[id] == nil {
				lives[id] = &dealCalls{enders: map[protocol.State][]*call{}}
				order = append(order, lives[id])
			}
			lives[id].add(c, id)
		}
	}
	for _, l := range order {
		periods = append(periods, l.periods()...)
	}
	return periods
}

var turnEndedBy = map[string]protocol.State{
	protocol.TypeEscrowHold: protocol.Offered, protocol.TypeDisclosure: protocol.Held, protocol.TypeDisclose: protocol.Held,
	protocol.TypeVerdict: protocol.Adjudicating, protocol.TypeSettle: protocol.Settling,
}

func (l *dealCalls) add(c *call, id string) {
	switch r, kind := c.Reply, c.Message.Type(); {
	case r == nil:
		l.unclear = true
	case slices.ContainsFunc(r.Events, func(e protocol.Event) bool { return e.Type == protocol.EventClosed && e.OfferID == id }):
		l.closer = c
	case !r.OK:
	case kind == protocol.TypeOfferSupersede, c.Message.OfferID() == id && kind == protocol.TypeOffer:
		l.offers = append(l.offers, c)
	case c.Message.OfferID() != id:
	case r.View != nil && r.View.Due != 0:
		l.queries = append(l.queries, c)
	case turnEndedBy[kind] != "" && turnEndedBy[kind] != turnOf(r.State):
		l.enders[turnEndedBy[kind]] = append(l.enders[turnEndedBy[kind]], c)
	}
}

// firstIsClear reports whether the first of some calls returned before the next began.
func firstIsClear(calls []*call) bool { return len(calls) < 2 || calls[0].end < calls[1].start }

func (l *dealCalls) periods() []period {
	if l.unclear || len(l.offers) == 0 {
		return nil
	}
	terms := l.offers[0].Message // all accepted offers agree on the two lengths
	periods := []period{{state: protocol.Offered, starter: l.offers[0], length: terms.Get("expires_steps").IntOr(0), ender: l.closer}}
	for state := protocol.Offered; len(l.enders[state]) > 0; {
		if !firstIsClear(l.enders[state]) {
			return nil
		}
		ender := l.enders[state][0]
		l.enders[state], state = l.enders[state][1:], turnOf(ender.Reply.State)
		periods[len(periods)-1].ender = ender
		periods = append(periods, period{state: state, starter: ender, length: terms.Get("deadline_steps").IntOr(0), ender: l.closer})
	}
	for _, q := range l.queries {
		var fits []*period
		for i := range periods {
			if t := &periods[i]; t.state == turnOf(q.Reply.State) && (i == 0 || t.starter.start < q.end) && (t.ender == nil || q.start < t.ender.end) {
				t.queried, fits = true, append(fits, t)
			}
		}
		if len(fits) == 1 {
			fits[0].due = q.Reply.View.Due
		}
	}
	if !firstIsClear(l.offers) {
		return periods[1:]
	}
	return periods
}
