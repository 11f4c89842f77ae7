package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// turn picks a deal, and takes it a step on, attacks it or ends it.
func (g *generator) turn() {
	p := g.pickDeal()
	if p == nil {
		g.startDeal()
		return
	}
	d := p.deal
	switch {
	case g.percent(g.style.noise):
		g.attack(d, 1<<formal)
	case !p.open():
		g.attack(d, aimed)
	case g.style.baits && d.State == protocol.Proposed && g.percent(50):
		g.play(moveConflictingJoin, d)
	case g.style.baits:
		g.play(moveMutatedOffer, d)
	case p.dueSetAt == g.world.Now() && d.Due > g.world.Now()+1 && g.percent(g.style.drift):
		g.play(moveTickOnce, d) // a due that is reset by mistake looks right until the clock moves
	case p.patience <= 0 && g.percent(70):
		g.end(p)
	case p.patience <= 0 || g.percent(g.style.hostile+4*min(p.steps-4, 4)): // a deep state is dear to reach, so it is attacked longer
		g.attack(d, g.affordable(p))
	case p.supersedes && d.State == protocol.Offered:
		p.patience, p.supersedes = 0, false
		g.play(moveSupersede, d)
	default:
		g.probe(p)
		if o := g.play(moveAdvance, d); o == nil || !o.Reply.OK {
			g.plan(d.ID).patience -= 3 // it is stuck, as for want of funds
		}
	}
}

func (g *generator) end(p *plan) {
	if g.probe(p); g.percent(20) {
		p.parked = true
		return
	}
	if g.config.Version == protocol.V02 && g.percent(40) {
		g.attack(p.deal, 1<<rejected)
		return
	}
	g.playOneOf(p.deal, func() int { return pick(g.dice, endings...) })
}

func (g *generator) startDeal() {
	if len(g.plans) == 0 || !g.percent(g.style.twins) || g.play(moveSameOffer, g.anyDeal()) == nil {
		g.play(moveOffer, nil)
	}
}

// pickDeal mostly stays with one deal. It returns nil when it is time for a new one.
func (g *generator) pickDeal() *plan {
	inPlay := g.dealsInPlay()
	switch {
	case len(g.plans) == 0:
		return nil
	case !g.plans[g.focus].open() && g.percent(30):
		// linger on a deal that has just closed
	case inPlay == 0 || len(g.run.Messages) < g.lastOffer && inPlay < g.style.open && g.percent(g.style.hop+g.style.open):
		return nil
	case g.percent(4):
		return &g.plans[g.IntN(len(g.plans))]
	case !g.plans[g.focus].inPlay() || g.percent(g.style.hop):
		for g.focus = g.IntN(len(g.plans)); !g.plans[g.focus].inPlay(); {
			g.focus = (g.focus + 1) % len(g.plans)
		}
	}
	return &g.plans[g.focus]
}

// affordable are the stakes that leave a deal open for as long as it is meant to be.
func (g *generator) affordable(p *plan) stakes {
	switch {
	case p.patience <= 0:
		return aimed
	case g.config.Version == protocol.V02:
		return 1 << harmless
	}
	return 1<<harmless | 1<<rejected
}

func (g *generator) attack(d *model.Deal, allowed stakes) {
	var room [64]int
	weights, phase := room[:len(moves)], phaseOf(d)
	for i := range weights {
		if allowed&(1<<moves[i].stake) == 0 {
			continue
		}
		if weights[i] = g.style.weights[i]; moves[i].home&phase != 0 {
			weights[i] *= 12
		}
	}
	weights[moveImpostor]++ // every other move may be switched off
	g.playOneOf(d, func() int { return g.weighted(weights...) })
}

// probe looks at a deal before its next step overwrites what earlier messages may have damaged.
// Some runs never do, since a probe can mask a bug.
func (g *generator) probe(p *plan) {
	if p.suspect && g.percent(g.style.probe) || g.percent(g.style.probe/5) {
		g.write(moveQueryDeal, p.deal)
	}
}

// followUp tests the deals that a message has closed: it sends what they were waiting for, and looks at their books.
func (g *generator) followUp(o *model.Outcome) {
	for _, d := range o.Deals[:min(len(o.Deals), 3)] {
		if !d.State.Closed() {
			continue
		}
		if g.percent(20) {
			g.write(moveLate, d)
		}
		if g.plan(d.ID).flagged && g.percent(80) || g.percent(5) {
			g.write(moveReveal, d)
		}
		if g.percent(g.style.probe / 3) {
			g.write(moveQueryDeal, d)
		}
	}
	if len(o.Reply.Events) > 0 && g.percent(g.style.probe/10) {
		g.write(moveQueryLedger, nil)
	}
	for _, e := range o.Reply.Events[:min(len(o.Reply.Events), 4)] {
		if e.Type == protocol.EventTransfer && g.style.limitedPayers && g.percent(15+35*count(e.Kind == protocol.TransferPay)) {
			g.spend(g.world.Deal(e.OfferID))
		}
	}
}

// spend takes a new deal straight to its hold, since only a hold shows what a party is thought to have.
func (g *generator) spend(d *model.Deal) {
	focus := g.focus
	if o := g.play(moveTightFunds, d); o != nil && len(o.Deals) == 1 {
		p := g.plan(o.Deals[0].ID)
		g.write(moveAdvance, p.deal)
		g.write(moveAdvance, p.deal)
		if p.patience, p.parked = 0, p.deal.State == protocol.Accepted; p.deal.State == protocol.Held {
			g.write(moveMutatedSettle, p.deal) // which gives the cash back
		}
	}
	g.focus = focus
}

// finish lets every timer that is left go off and looks at the ledger, where damage lasts.
func (g *generator) finish() {
	if len(g.plans) == 0 || g.percent(10) {
		return
	}
	for i := range g.plans {
		g.plans[i].patience = 0
	}
	g.play(moveTickFar, g.anyDeal())
	g.write(moveQueryLedger, nil)
}
