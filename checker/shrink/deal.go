// This file reads from a deal what the passes need to write a message to it.

package shrink

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// firstToOffer is the first in the deal's order of the counterparties that have offered.
func firstToOffer(d *model.Deal) model.Member {
	return d.Members[slices.IndexFunc(d.Members, func(m model.Member) bool { return m.Terms != nil })]
}

// offeredBy is the terms that the party has offered in the deal, or nil.
func offeredBy(dialect *protocol.Dialect, d *model.Deal, party string) *protocol.Terms {
	if m := d.Member(party); m != nil {
		return model.OfferedTerms(dialect, d, *m)
	}
	return nil
}

// total is all that the party is to hold, or 0.
func total(d *model.Deal, party string) int64 {
	if m := d.Member(party); m != nil && m.Terms != nil {
		return m.Terms.Cash
	}
	return 0
}

// amountToSettle is the right amount for the Settle, or 0 if there is none.
func amountToSettle(dialect *protocol.Dialect, settle protocol.Message, d *model.Deal) int64 {
	maySend := model.TypeNamed(dialect, protocol.TypeSettle).MaySend(d, settle.From())
	payer := model.CounterpartyFor(d, settle.From())
	stage := settle.Get("stage").IntOr(1)
	switch {
	case !maySend || payer.Terms == nil || stage < 0 || stage > int64(d.Stages()):
		return 0
	case stage == 0: // malformed, since stages count from 1; its amount is kept in line with the whole deal's
		return payer.Terms.Cash
	}
	return model.SettleAmount(dialect, d, *payer, int(stage))
}

// mutation is the shortest message with which a counterparty changes its terms.
func mutation(dialect *protocol.Dialect, d *model.Deal, from string) protocol.Message {
	terms := *cmp.Or(offeredBy(dialect, d, from), d.Terms)
	terms.Expires = terms.Expires%model.MaxCount + 1 // one more, and still a count
	return protocol.Offer(d.ID, from, terms)
}

// closingMessages close the deal at once, one for each way. The model says which of the ways are open.
func closingMessages(world *model.World, d *model.Deal) (all []protocol.Message) {
	dialect := world.Dialect()
	for _, closer := range generators.Closers(dialect) {
		all = append(all, generators.Close(closer, d))
	}
	member := firstToOffer(d)
	owed := model.SettleAmount(dialect, d, member, d.Stage)
	all = append(all,
		protocol.Tick(min(generators.StepsLeft(world, d), model.MaxCount)),
		mutation(dialect, d, member.Name),
		generators.Authorized(dialect, d, protocol.Settle(d.ID, member.Name, owed+1, d.Stage)),
		generators.Authorized(dialect, d, protocol.Verdict(d.ID, d.Terms.Checker, protocol.Fail, d.Stage)),
		generators.Authorized(dialect, d, protocol.Settle(d.ID, member.Name, owed, d.Stage)),
	)
	return slices.DeleteFunc(all, func(m protocol.Message) bool { return !closes(world.Try(m), d.ID) })
}

func closes(o *model.Outcome, id string) bool {
	return slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.ID == id && d.State.Closed() })
}
