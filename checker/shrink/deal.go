// This file reads from a deal what the passes need to write a message to it.

package shrink

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

const maxCount = 1_000_000

// stepsLeft is the shortest Tick that reaches the deal's deadline.
func stepsLeft(world *model.World, d *model.Deal) int64 { return d.Due - world.Now() }

// firstToOffer is the first in the deal's order of the counterparties that have offered.
func firstToOffer(d *model.Deal) model.Member {
	return d.Members[slices.IndexFunc(d.Members, func(m model.Member) bool { return m.Terms != nil })]
}

// offeredBy is the terms that the party has offered in the deal, or nil.
func offeredBy(d *model.Deal, party string) *protocol.Terms {
	if m := d.Member(party); m != nil {
		return m.Terms
	}
	return nil
}

func payerOf(hold protocol.Message, d *model.Deal) string {
	return hold.Get("payer").TextOr(d.Members[0].Name)
}

// total is all that the party has offered to pay, or 0.
func total(d *model.Deal, party string) int64 {
	if terms := offeredBy(d, party); terms != nil {
		return terms.Cash
	}
	return 0
}

// amountToSettle is the right amount for the Settle, or 0 if there is none.
func amountToSettle(settle protocol.Message, d *model.Deal) int64 {
	payer, stage := settle.From(), settle.Get("stage").IntOr(1)
	switch {
	case offeredBy(d, payer) == nil || stage < 0 || stage > int64(d.Stages()):
		return 0
	case stage == 0:
		return total(d, payer)
	}
	return d.Member(payer).Owes(int(stage))
}

// mutation is the shortest message with which a counterparty changes its terms.
func mutation(d *model.Deal, from string) protocol.Message {
	terms := *cmp.Or(offeredBy(d, from), d.Terms)
	terms.Expires = terms.Expires%maxCount + 1 // one more, and still a count
	return protocol.Offer(d.ID, from, terms)
}

// closingMessages close the deal at once, one for each way.
func closingMessages(world *model.World, d *model.Deal) []protocol.Message {
	member := firstToOffer(d)
	all := []protocol.Message{
		protocol.Refuse(d.ID, d.Terms.Agent),
		protocol.Tick(min(stepsLeft(world, d), maxCount)),
		mutation(d, member.Name),
		protocol.Settle(d.ID, member.Name, member.Owes(d.Stage)+1, d.Stage),
		protocol.Verdict(d.ID, d.Terms.Checker, protocol.Fail, d.Stage),
		protocol.Settle(d.ID, member.Name, member.Owes(d.Stage), d.Stage),
	}
	return slices.DeleteFunc(all, func(m protocol.Message) bool { return !closes(world.Try(m), d.ID) })
}

func closes(o *model.Outcome, id string) bool {
	return slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.ID == id && d.State.Closed() })
}
