// Package watch turns messages, replies and the model's worlds into what users' own properties read.
package watch

import (
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Step puts a step together.
func Step(m *custom.Message, reply *protocol.Reply, before, after *custom.World) *custom.Step {
	all := &struct { // one allocation, since a search makes millions
		step          custom.Step
		reply         custom.Reply
		before, after custom.World
	}{reply: replyOf(reply), before: *before, after: *after}
	all.before.Deal, all.after.Deal = before.Lookup(m.OfferID), after.Lookup(m.OfferID)
	all.step = custom.Step{Message: m, Reply: &all.reply, Before: &all.before, After: &all.after}
	return &all.step
}

// World is the whole of a world.
func World(init protocol.Init, w *model.World) *custom.World {
	view := &custom.World{Version: string(init.Version), Deals: []*custom.Deal{}, Net: amounts(w.Net()), Funds: amounts(init.Funds)}
	for _, d := range w.Deals() {
		view.Deals = append(view.Deals, dealOf(d, w.Dialect(), w.Now()))
	}
	return view
}

// After is the world w, which took the outcome at the time then. It shares with before what has not changed.
func After(before *custom.World, then int64, outcome *model.Outcome, w *model.World) *custom.World {
	if len(outcome.Deals) == 0 && outcome.Now == then {
		return before
	}
	after := *before
	after.Deals = slices.Clone(before.Deals)
	for i, d := range after.Deals {
		if outcome.Now != then && !d.Closed {
			later := *d
			later.DueIn -= int(outcome.Now - then)
			after.Deals[i] = &later
		}
	}
	for _, d := range outcome.Deals {
		i, known := position(after.Deals, d.ID)
		if !known {
			after.Deals = slices.Insert(after.Deals, i, nil)
		}
		after.Deals[i] = dealOf(d, w.Dialect(), outcome.Now)
	}
	if slices.ContainsFunc(outcome.Reply.Events, func(e protocol.Event) bool { return e.Type == protocol.EventTransfer }) {
		after.Net = amounts(w.Net())
	}
	return &after
}

func amounts(byParty map[string]int64) map[string]int {
	out := make(map[string]int, len(byParty))
	for party, cash := range byParty {
		out[party] = int(cash)
	}
	return out
}
