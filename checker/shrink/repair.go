// This file repairs a transcript after an edit, so that the model treats each message as it did before.

package shrink

import (
	"cmp"
	"maps"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// repair makes a hold that matched its offer match the new offer, a Tick that hit a deadline hit
// the new deadline, and so on. A message that changed its deal and no longer can is dropped.
func repair(init protocol.Init, steps []step) candidate {
	c := candidate{init: init}
	world := model.New(init)
	for i, st := range steps {
		isNew, isLast := st.outcome == nil, i == len(steps)-1
		m := st.message
		if !isNew {
			m = st.repair(world)
		}
		outcome := world.Try(m)
		if !isNew && !isLast && changesDeal(st.outcome) && !changesDeal(outcome) {
			m = st.substitute(world)
			if m == nil {
				continue
			}
			outcome = world.Try(m)
		}
		if !isNew && isLast {
			c.init.Funds = st.repairFunds(init.Funds, world, m)
		}
		world.Commit(outcome)
		c.messages = append(c.messages, m)
	}
	return c
}

// changesDeal reports whether a message is accepted, and changes a deal.
func changesDeal(o *model.Outcome) bool { return o.Accepted() && len(o.Deals) > 0 }

// substitute closes the deal another way, in place of a closer that its state no longer takes. It is nil for any other message.
func (st step) substitute(world *model.World) protocol.Message {
	d := world.Deal(st.message.OfferID())
	if d == nil || d.State.Closed() || !model.TypeNamed(world.Dialect(), st.message.Type()).IsCloser() {
		return nil
	}
	if m := mutation(world.Dialect(), d, firstToOffer(d).Name); closes(world.Try(m), d.ID) {
		return m // which needs no state, and moves no clock
	}
	if others := closingMessages(world, d); len(others) > 0 {
		return others[0]
	}
	return nil
}

// repairFunds does nothing unless the last message is a hold. Then it leaves the payer one less
// than the hold, the same or one more, as it had less, the same or more before.
func (st step) repairFunds(funds map[string]int64, world *model.World, last protocol.Message) map[string]int64 {
	spare, payer, limited := spareFunds(world, last)
	if !limited {
		return funds
	}
	wantedSpare := int64(cmp.Compare(st.spareFunds, 0))
	funds = maps.Clone(funds)
	funds[payer] = max(0, funds[payer]-spare+wantedSpare)
	return funds
}

// spareFunds is what a hold's payer has beyond the hold, if its funds are limited.
func spareFunds(world *model.World, m protocol.Message) (cash int64, payer string, limited bool) {
	d := world.Deal(m.OfferID())
	if d == nil || m.Type() != protocol.TypeEscrowHold {
		return 0, "", false
	}
	payer = model.HoldPayer(d, m)
	cash, limited = world.Available(payer)
	return cash - m.Get("cash_sim").IntOr(0), payer, limited
}

// repair fits the message to the world as it now is. Below, old is its deal as it was, and d as it is.
func (st step) repair(world *model.World) protocol.Message {
	if st.is(protocol.TypeTick) {
		return st.repairTick(world)
	}
	old, d := st.before, world.Deal(st.message.OfferID())
	if old == nil || d == nil {
		return st.message
	}
	m := repairSender(st.message, old, d)
	switch m.Type() {
	case protocol.TypeOffer:
		return st.repairOffer(m, d, world)
	case protocol.TypeEscrowHold:
		if payer := m.Get("payer").Text(); old.Member(payer) != nil && d.Member(payer) == nil {
			m = m.Without("payer")
		}
		return repairCash(m, total(old, model.HoldPayer(old, st.message)), total(d, model.HoldPayer(d, m)))
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		return st.repairDisclosure(m, d, world)
	case protocol.TypeVerdict:
		if old.Audit != "" && m.Get("result").Text() == old.Audit {
			m = m.With("result", protocol.String(cmp.Or(d.Audit, old.Audit)))
		}
		return repairStage(m, old, d)
	case protocol.TypeSettle:
		m = repairStage(m, old, d)
		return repairCash(m, amountToSettle(world.Dialect(), st.message, old), amountToSettle(world.Dialect(), m, d))
	}
	return m
}

func repairSender(m protocol.Message, old, d *model.Deal) protocol.Message {
	role := old.Role(m.From())
	if role == "" || d.Role(m.From()) == role {
		return m
	}
	return m.With("from", protocol.String(generators.Holder(d, role)))
}

// repairOffer keeps a mutation a mutation, and a repeat a repeat.
func (st step) repairOffer(m protocol.Message, d *model.Deal, world *model.World) protocol.Message {
	rejection := st.outcome.Decision.Error
	wasMutation := rejection != nil && rejection.Code == protocol.CodeTermMutation
	if wasMutation && world.Try(m).Accepted() {
		return mutation(world.Dialect(), d, m.From())
	}
	wasRepeat := st.outcome.Accepted() && st.idle()
	if terms := offeredBy(world.Dialect(), d, m.From()); wasRepeat && terms != nil && !world.Try(m).Accepted() {
		return protocol.Offer(d.ID, m.From(), *terms)
	}
	return m
}

// repairNumber keeps a number right if it was right, and otherwise just below or just above.
func repairNumber(n, wasRight, isRight int64) int64 {
	repaired := isRight + int64(cmp.Compare(n, wasRight))
	if repaired == 0 {
		return isRight + 1 // nothing below is well-formed
	}
	return repaired
}

// repairCash takes 0 for an amount that the deal doesn't have.
func repairCash(m protocol.Message, wasRight, isRight int64) protocol.Message {
	cash := m.Get("cash_sim").IntOr(0)
	if cash < 1 || wasRight == isRight || wasRight == 0 || isRight == 0 {
		return m
	}
	return m.With("cash_sim", protocol.Int(repairNumber(cash, wasRight, isRight)))
}

func repairStage(m protocol.Message, old, d *model.Deal) protocol.Message {
	stage := m.Get("stage").IntOr(0)
	if m.Get("stage").Absent() {
		stage = 1
	}
	if stage < 1 || old.Stage == d.Stage {
		return m
	}
	stage = repairNumber(stage, int64(old.Stage), int64(d.Stage))
	if stage == 1 {
		return m.Without("stage")
	}
	return m.With("stage", protocol.Int(stage))
}

// repairDisclosure keeps the result of the audit.
func (st step) repairDisclosure(m protocol.Message, d *model.Deal, world *model.World) protocol.Message {
	was, is := st.outcome, world.Try(m)
	switch {
	case !was.Accepted() || !is.Accepted() || was.Deals[0].Audit == is.Deals[0].Audit:
		return m
	case was.Deals[0].Audit == protocol.Pass:
		return generators.NextIn(world.Dialect(), d)
	}
	return protocol.Disclose(d.ID, m.From(), nil, nil)
}

// repairTick closes the deals that the Tick closed: on the deadline or, if it went past that, one step later.
func (st step) repairTick(world *model.World) protocol.Message {
	if st.malformedField() != "" {
		return st.message
	}
	var tickSteps int64
	for _, closed := range st.outcome.Deals {
		if d := world.Deal(closed.ID); d != nil && !d.State.Closed() {
			closesAt, _ := model.ClosesAt(world.Dialect(), closed)
			lateBy := min(st.outcome.Now-closesAt, 1)
			tickSteps = max(tickSteps, generators.StepsLeft(world, d)+lateBy)
		}
	}
	if tickSteps == 0 || tickSteps == st.message.Get("steps").IntOr(1) {
		return st.message
	}
	if tickSteps == 1 { // the default
		return st.message.Without("steps")
	}
	return st.message.With("steps", protocol.Int(min(tickSteps, model.MaxCount)))
}
