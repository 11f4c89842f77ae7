package checker

import (
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (c *comparison) events() {
	if c.profile.Compares(protocol.FieldEvents) {
		for _, u := range unmatchedEvents(c.want.Events, c.got.Events) {
			c.dealEvents(u.offerID, u)
		}
	}
}

// dealEvents adds a difference for each type of event, or just one if the deal ends differently.
func (c *comparison) dealEvents(id string, u *unmatched) {
	var missing []protocol.Event
	var types []string
	for _, i := range u.missing {
		missing = append(missing, c.want.Events[i])
	}
	for _, e := range slices.Concat(missing, u.extra) {
		if !slices.Contains(types, e.Type) {
			types = append(types, e.Type)
		}
	}
	stateAgrees := id == c.offerID && c.want.State == c.got.State
	if c.cause != nil && len(types) > 0 || slices.Contains(types, protocol.EventClosed) && !stateAgrees {
		c.add("events", describe.Events(missing, c.offerID), describe.Events(u.extra, c.offerID), c.outcome.RuleForDeal(id))
		return
	}
	for _, eventType := range types {
		other := func(e protocol.Event) bool { return e.Type != eventType }
		want, got := slices.DeleteFunc(slices.Clone(missing), other), slices.DeleteFunc(slices.Clone(u.extra), other)
		var rules []*model.Rule
		if first := slices.IndexFunc(missing, func(e protocol.Event) bool { return !other(e) }); first >= 0 {
			rules = c.outcome.RulesForEvent(u.missing[first], append(got, protocol.Event{})[0])
		} else {
			rules = []*model.Rule{c.outcome.RuleForExtraEvent(got[0])}
		}
		expected, shown := describe.EventsApart(want, got, c.offerID)
		c.add("events", expected, shown, rules...)
	}
}
