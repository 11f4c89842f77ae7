// This file sends the messages that bring corrupted state to light: a target's reply may be right while its books are wrong.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// probe queries a deal before its next change overwrites what earlier messages may have corrupted.
// Some runs never do, since a probe can mask a bug.
func (g *generator) probe(p *plan) {
	suspected := p.mayBeCorrupted && g.chance(g.style.probeChance)
	if suspected || g.chance(g.style.probeChance/rarityOfRoutineProbe) {
		g.addMove(moveQueryDeal, p.deal)
	}
}

// One Tick may close dozens of deals. Only so many of a message's deals and events are followed up.
const (
	dealsFollowedUp  = 3
	eventsFollowedUp = 4
)

// followUp tests the deals that a message has closed, and the cash that it has moved.
func (g *generator) followUp(o *model.Outcome) {
	for _, d := range firstOf(o.Deals, dealsFollowedUp) {
		if d.State.Closed() {
			g.probeClosed(d)
		}
	}
	if len(o.Reply.Events) > 0 && g.chance(g.style.probeChance/rarityOfLedgerProbe) {
		g.addMove(moveQueryLedger, nil)
	}
	if !g.style.limitedFunds {
		return
	}
	for _, e := range firstOf(o.Reply.Events, eventsFollowedUp) {
		if e.Type == protocol.EventTransfer && g.chance(spendingChance(e.Kind)) {
			g.probeFunds(g.world.Deal(e.OfferID))
		}
	}
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func spendingChance(transfer string) percent {
	if transfer == protocol.TransferPay {
		return chanceOfSpendingAfterPay
	}
	return chanceOfSpendingOtherwise
}

func (g *generator) probeClosed(d *model.Deal) {
	if g.chance(chanceOfLateMessage) {
		g.addMove(moveLate, d)
	}
	suspected := g.planOf(d.ID).deceptive && g.chance(chanceOfRevealingDeceptive)
	if suspected || g.chance(chanceOfRevealingAny) {
		g.addMove(moveReveal, d)
	}
	if g.chance(g.style.probeChance / rarityOfProbeAfterClose) {
		g.addMove(moveQueryDeal, d)
	}
}

// probeFunds has a party of the deal spend all that it has, since only a hold shows what it is thought to have.
func (g *generator) probeFunds(d *model.Deal) {
	focus := g.focus
	offer := g.addMoveAndProbe(moveTightFunds, d)
	if offer != nil && len(offer.Deals) == 1 {
		g.holdAndRelease(g.planOf(offer.Deals[0].ID))
	}
	g.focus = focus
}

func (g *generator) holdAndRelease(p *plan) {
	g.addMove(moveAdvance, p.deal) // the Accept
	g.addMove(moveAdvance, p.deal) // the hold
	p.protectedFor = 0
	p.leftToTimeOut = p.deal.State == protocol.Accepted // the funds fell short
	if p.deal.State == protocol.Held {
		g.addMove(moveMutatedSettle, p.deal) // which gives the cash back
	}
}

// finalProbe lets every deal that is left time out and queries the ledger, where corruption lasts.
func (g *generator) finalProbe() {
	if len(g.plans) == 0 || g.chance(chanceOfNoFinalProbe) {
		return
	}
	for i := range g.plans {
		g.plans[i].protectedFor = 0
	}
	g.addMoveAndProbe(moveTickFar, g.anyDeal())
	g.addMove(moveQueryLedger, nil)
}
