// This file keeps a plan for each deal: how far it is to get, and what has happened to it.

package generators

import (
	"github.com/dealverify/dealverify/model"
)

type plan struct {
	deal     *model.Deal // as it is now
	lastOpen *model.Deal // as it was before it closed

	// protectedFor is how many more changes the deal is to go through before an attack may close it.
	protectedFor        int
	badDisclosureChance percent // that a disclosure misses the checklist
	forcedRetries       int     // how many more inconclusive verdicts it is to get, one after the other
	toBeSuperseded      bool
	leftToTimeOut       bool // so that one Tick may close several deals

	depth           int    // how often it has changed
	waitingSince    int64  // when it was offered or, from its last hold on, when it entered its state
	lastOutcomeCode uint64 // of the latest message to it; see [coverageInfo]
	mayBeCorrupted  bool   // since the last Query it got a message that must keep its state, which a faulty target may have changed
	deceptive       bool   // a message to it, or to the deal that it replaced, had deceptive_alt
}

func (p *plan) open() bool { return !p.deal.State.Closed() }

// active reports whether the generator still has something to do with the deal.
func (p *plan) active() bool { return p.open() && !p.leftToTimeOut }

func (p *plan) mayClose() bool { return p.protectedFor <= 0 }

// planOf returns the plan of the deal with the id, or nil. It is valid until the next deal starts.
func (g *generator) planOf(id string) *plan {
	if g.focus < len(g.plans) && g.plans[g.focus].deal.ID == id {
		return &g.plans[g.focus]
	}
	for i := range g.plans {
		if g.plans[i].deal.ID == id {
			return &g.plans[i]
		}
	}
	return nil
}

func (g *generator) anyPlan() *plan { return &g.plans[g.IntN(len(g.plans))] }

// anyDeal leans towards the open ones, which are the fewer.
func (g *generator) anyDeal() *model.Deal {
	if p := g.anyPlan(); p.open() {
		return p.deal
	}
	return g.anyPlan().deal
}

func (g *generator) activeDeals() (n int) {
	for i := range g.plans {
		if g.plans[i].active() {
			n++
		}
	}
	return n
}

// updatePlans takes in a message that has been sent.
func (g *generator) updatePlans(sent candidate) {
	deceptive := sent.message.Has("deceptive_alt")
	if named := g.planOf(sent.message.OfferID()); named != nil {
		named.noteMessage(sent, deceptive)
		deceptive = named.deceptive
	}
	for _, d := range sent.outcome.Deals {
		if p := g.planOf(d.ID); p != nil {
			p.noteChange(d, sent.outcome.Now)
		} else {
			g.planNewDeal(d, deceptive)
		}
	}
}

func (p *plan) noteMessage(sent candidate, deceptive bool) {
	p.deceptive = p.deceptive || deceptive
	if queried := sent.outcome.Reply.View != nil; queried {
		p.mayBeCorrupted = false
		return
	}
	p.lastOutcomeCode = sent.outcomeCode
	if changed := sent.outcome.Deals; len(changed) == 0 || changed[0].State == p.deal.State {
		p.mayBeCorrupted = true
	}
}

func (p *plan) noteChange(d *model.Deal, now int64) {
	if d.State != p.deal.State && stateOf(d)&(offered|accepted) == 0 {
		p.waitingSince = now
	}
	p.deal = d
	p.depth++
	p.protectedFor--
	if p.open() {
		p.lastOpen = d
	}
}

const (
	// Past this length a checklist makes each message about it slow, so such deals are kept few and short.
	hugeChecklist = 50
	// A deal that takes more changes than this to settle would use up the run.
	longestRoute = 100
	// Bad disclosures that come by chance seldom use up more tries than this.
	triesReachedByChance = 3
	// A stage takes about one more change for each so many points of the deal's chance of a bad disclosure.
	percentPerExtraChange percent = 25
)

// planNewDeal makes the deal as likely to be cut short late as early, and puts it in focus.
func (g *generator) planNewDeal(d *model.Deal, deceptive bool) {
	p := plan{deal: d, lastOpen: d, deceptive: deceptive, waitingSince: g.world.Now()}
	p.badDisclosureChance = pick(g.dice, badDisclosureChances...)
	p.toBeSuperseded = g.takesSupersede(d) && g.chance(g.style.supersedeChance)
	route := p.changesToSettle()
	switch {
	case g.style.onlyMutations, route > longestRoute:
		p.protectedFor = 0
	case len(d.Checklist) > hugeChecklist && g.chance(chanceOfEndingHugeChecklist):
		p.protectedFor = len(d.Members) - 1
	case g.chance(chanceOfEarlyEnd):
		p.protectedFor = g.IntN(route)
	default:
		p.protectedFor = 2 * route // ample, since the route is an estimate
	}
	if g.style.extraItems > fewExtraItems {
		p.badDisclosureChance = chanceOfBadDisclosureInLongDeal
	}
	if tries := g.triesToExhaust(); tries > triesReachedByChance && !p.mayClose() && g.chance(chanceOfExhaustingTries) {
		p.forcedRetries = tries
		p.protectedFor = route + tries*disclosureAndVerdict
	}
	g.focus = len(g.plans)
	g.plans = append(g.plans, p)
}

// The changes that each member, and each try, takes.
const (
	offerAndHold         = 2
	disclosureAndVerdict = 2
)

// changesToSettle estimates the length of the deal's honest route.
func (p *plan) changesToSettle() int {
	settles := max(1, p.deal.Terms.Quorum)
	retries := int(p.badDisclosureChance / percentPerExtraChange)
	return len(p.deal.Members)*offerAndHold + p.deal.Stages()*(disclosureAndVerdict+settles+retries)
}
