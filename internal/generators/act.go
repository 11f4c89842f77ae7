// This file decides what happens next: to which deal, and by which move.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// act starts a deal, or picks one and advances, attacks or ends it.
func (g *generator) act() {
	p := g.pickDeal()
	if p == nil {
		g.startDeal()
		return
	}
	d := p.deal
	switch {
	case p.forcedRetries > 0 && stateOf(d) == held:
		g.exhaustTries(p)
	case g.chance(g.style.formAttackChance):
		g.attack(d, aboutForm)
	case !p.open():
		g.attack(d, aboutDeal)
	case g.style.onlyMutations && d.State == protocol.Proposed && g.chance(chanceOfConflictingJoin):
		g.addMoveAndProbe(moveConflictingJoin, d)
	case g.style.onlyMutations:
		mutationCloses := g.dialect.ChangedOffer == protocol.Mutation
		p.leftToTimeOut = !mutationCloses // or the run would mutate this deal for ever
		g.addMoveAndProbe(moveMutatedOffer, d)
	case p.waitingSince == g.world.Now() && g.stepsLeft(d) > 1 && g.chance(g.style.delayChance):
		g.addMoveAndProbe(moveTickOnce, d) // a due that is reset by mistake looks right until the clock moves
	case p.mayClose() && g.chance(chanceOfEnding):
		g.end(p)
	case p.mayClose():
		g.attack(d, aboutDeal)
	case g.chance(g.attackChance(p)):
		g.attack(d, g.survivable())
	case p.toBeSuperseded && g.takesSupersede(d):
		p.toBeSuperseded = false
		p.protectedFor = 0
		g.addMoveAndProbe(moveSupersede, d)
	default:
		g.advanceDeal(p)
	}
}

// pickDeal mostly stays with the deal in focus. It returns nil when it is time for a new one.
func (g *generator) pickDeal() *plan {
	if len(g.plans) == 0 {
		return nil
	}
	current := &g.plans[g.focus]
	switch {
	case !current.open() && g.chance(chanceOfStayingAfterClose):
		return current
	case g.wantsNewDeal():
		return nil
	case g.chance(chanceOfVisitingAnyDeal):
		return g.anyPlan()
	case !current.active() || g.chance(g.style.switchChance):
		g.focusOnActiveDeal()
	}
	return &g.plans[g.focus]
}

func (g *generator) wantsNewDeal() bool {
	active := g.activeDeals()
	if active == 0 {
		return true
	}
	hasRoom := !g.windingDown() && active < g.style.openDeals
	return hasRoom && g.chance(g.style.switchChance+chanceOfNewDealPerSlot*percent(g.style.openDeals))
}

func (g *generator) focusOnActiveDeal() {
	g.focus = g.IntN(len(g.plans))
	for !g.plans[g.focus].active() {
		g.focus = (g.focus + 1) % len(g.plans)
	}
}

func (g *generator) startDeal() {
	if len(g.plans) > 0 && g.chance(g.style.sameTermsChance) {
		sent := g.addMoveAndProbe(moveSameOffer, g.anyDeal())
		if sent != nil {
			return
		}
	}
	g.addMoveAndProbe(moveOffer, nil)
}

// costOfBeingStuck is how many changes a deal's protection loses when it can't advance, as for want of funds.
const costOfBeingStuck = 3

func (g *generator) advanceDeal(p *plan) {
	id := p.deal.ID
	g.probe(p)
	outcome := g.addMoveAndProbe(moveAdvance, p.deal)
	if outcome == nil || !outcome.Accepted() {
		g.planOf(id).protectedFor -= costOfBeingStuck
	}
}

// exhaustTries lets no attack come between the tries, since it might meet the checklist or fail it.
func (g *generator) exhaustTries(p *plan) {
	for p.forcedRetries > 0 && p.deal.State == protocol.Held {
		g.addMove(moveAdvance, p.deal) // the disclosure
		g.addMove(moveAdvance, p.deal) // the verdict
		p.forcedRetries--
	}
	p.forcedRetries = 0
}

func (g *generator) end(p *plan) {
	g.probe(p)
	switch {
	case g.chance(chanceOfLeavingToTimeOut):
		p.leftToTimeOut = true
	case len(g.closers) > 1 && g.takesCloser(p.deal) && g.chance(chanceOfEndingByCloser):
		g.addMoveAndProbe(moveCloser, p.deal)
	case g.rejectionCloses() && g.chance(chanceOfEndingByRejection):
		g.attack(p.deal, rejected)
	default:
		g.addOneOf(p.deal, func() moveID { return endings.draw(g.dice) })
	}
}

func (g *generator) attackChance(p *plan) percent {
	beyondNeutral := min(p.depth, depthCap) - neutralDepth
	return g.style.attackChance + chanceOfAttackPerDepth*percent(beyondNeutral)
}

// survivable are the kinds of move that leave a deal open.
func (g *generator) survivable() moveKinds {
	if g.rejectionCloses() {
		return usuallyLeavesOpen
	}
	return usuallyLeavesOpen | rejected
}

// bestStateFactor is how many times likelier a move is in the states in which it matters most.
const bestStateFactor = 12

// attack plays a move of one of the allowed kinds.
func (g *generator) attack(d *model.Deal, allowed moveKinds) {
	weights := make([]int, 0, 64) // a constant capacity keeps it off the heap
	state := stateOf(d)
	if g.takesCloser(d) {
		state |= allowsCloser
	}
	if g.takesSupersede(d) {
		state |= allowsSupersede
	}
	for i := range moves {
		weight := g.style.moveWeights[i]
		if moves[i].kind&allowed == 0 {
			weight = 0
		} else if moves[i].bestIn&state != 0 {
			weight *= bestStateFactor
		}
		weights = append(weights, weight)
	}
	weights[moveImpostor]++ // every other move may be switched off
	g.addOneOf(d, func() moveID { return moveID(g.weightedIndex(weights)) })
}
