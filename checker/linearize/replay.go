package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// This file finds out which calls set a deal's due, and which states time out, without knowing any
// rule. It replays the calls that the deal accepted on the model, with the clock stopped and no limit
// on funds, in every order that their times and replies allow. What all those orders share is certain.

// mostExtraReplays bounds the work on a deal whose calls have many orders. Giving up only leaves the clock's bounds wider.
const mostExtraReplays = 2000

// dealCalls sorts one deal's calls by what their replies say they did.
type dealCalls struct {
	id       string
	accepted []*call // those that it accepted while it stayed open
	queries  []*call // those that show its due
	closedBy *call
	unclear  bool // a call has no reply
}

// periodsOf lists the periods of which the replies leave no doubt.
func periodsOf(calls []*call, init protocol.Init) (periods []period) {
	byID := map[string]*dealCalls{}
	var deals []*dealCalls
	for _, c := range calls {
		for _, id := range c.deals {
			if byID[id] == nil {
				byID[id] = &dealCalls{id: id}
				deals = append(deals, byID[id])
			}
			byID[id].add(c)
		}
	}
	init.Funds = nil
	world := model.New(init)
	for _, l := range deals {
		periods = append(periods, l.periods(world)...)
	}
	return periods
}

func (l *dealCalls) add(c *call) {
	closes := func(e protocol.Event) bool { return e.Type == protocol.EventClosed && e.OfferID == l.id }
	switch r := c.Reply; {
	case r == nil:
		l.unclear = true
	case slices.ContainsFunc(r.Events, closes):
		l.closedBy = c
	case !r.OK, c.ticks: // it left the deal as it was
	case c.Message.OfferID() != l.id && c.Message.Type() != protocol.TypeOfferSupersede: // it names the deal only in an unlisted field
	case !c.readOnly:
		l.accepted = append(l.accepted, c)
	case r.View != nil && r.View.Due != 0:
		l.queries = append(l.queries, c)
	}
}

func (l *dealCalls) periods(world *model.World) []period {
	if l.unclear {
		return nil
	}
	r := replay{dealCalls: l, world: world, budget: len(l.accepted) + mostExtraReplays}
	r.extend(nil, l.accepted, make([]milestone, 0, len(l.accepted)))
	if r.budget < 0 {
		return nil
	}
	return r.certain
}

// replay goes through the orders of one deal's calls.
type replay struct {
	*dealCalls
	world  *model.World
	budget int
	seen   map[uint64]bool

	orders  int
	certain []period // those that every order so far has
}

// extend tries each call that may come next. The calls that are left are in the order of their starts.
func (r *replay) extend(d *model.Deal, left []*call, milestones []milestone) {
	if len(left) == 0 {
		r.addOrder(milestones)
		return
	}
	candidates := mayComeFirst(left)
	if len(candidates) > 1 && r.beenAt(d, left, milestones) {
		return
	}
	for i, c := range candidates {
		r.budget--
		if r.budget < 0 {
			return
		}
		after, newDue := r.apply(d, c)
		if after == nil {
			continue
		}
		reached := milestones
		if newDue || after.State != d.State {
			rules := r.world.Dialect()
			reached = append(reached, milestone{c, rules.Spell(after.State), newDue, after.Due, timeOutOf(rules, after)})
		}
		rest := left[1:]
		if i > 0 {
			rest = slices.Concat(left[:i], left[i+1:])
		}
		r.extend(after, rest, reached)
	}
}

// mayComeFirst returns the calls that start before any returns.
func mayComeFirst(calls []*call) []*call {
	firstEnd := calls[0].end
	for i, c := range calls {
		if c.start > firstEnd {
			return calls[:i]
		}
		firstEnd = min(firstEnd, c.end)
	}
	return calls
}

// beenAt marks a point of the replay, and reports whether another order has led to it.
func (r *replay) beenAt(d *model.Deal, left []*call, milestones []milestone) bool {
	var key digest
	if d != nil {
		key = digest(hashDeal(d))
	}
	key.number(int64(len(left)))
	for _, c := range mayComeFirst(left) { // the others that are left are all that start later
		key.number(int64(c.index))
	}
	for _, m := range milestones {
		key.number(int64(m.call.index))
	}
	if r.seen == nil {
		r.seen = map[uint64]bool{}
	}
	been := r.seen[uint64(key)]
	r.seen[uint64(key)] = true
	return been
}

// apply returns the deal after the call, or nil if the model would not accept it with the recorded state.
func (r *replay) apply(d *model.Deal, c *call) (after *model.Deal, newDue bool) {
	m := c.Message
	supersedesAnother := m.OfferID() != r.id
	if supersedesAnother { // to the new deal, it is an Offer
		m = m.With("type", protocol.String(protocol.TypeOffer)).With("offer_id", protocol.String(r.id))
	}
	if d == nil {
		r.world.Restore(0, nil)
	} else {
		r.world.Restore(0, nil, d)
	}
	o := r.world.Try(m)
	switch {
	case !o.Accepted(), supersedesAnother && d != nil, !supersedesAnother && o.Reply.State != c.Reply.State:
		return nil, false
	case len(o.Deals) == 0:
		return d, false
	}
	return o.Deals[0], d == nil || o.RestartsDeadline()
}

func (r *replay) addOrder(milestones []milestone) {
	periods := r.periodsBetween(milestones)
	if r.orders == 0 {
		r.certain = periods
	} else {
		r.certain = slices.DeleteFunc(r.certain, func(p period) bool { return !slices.Contains(periods, p) })
	}
	r.orders++
}
