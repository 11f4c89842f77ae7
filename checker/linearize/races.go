package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// raceSetUp takes deals, one message at a time, to where calls conflict, and then releases clients together.
type raceSetUp struct {
	name  string
	needs protocol.Feature
	write func(*planner)
}

// Races are small, since few calls overlap best.
const (
	mostRacingMembers = 4
	mostRacingDeals   = 3
)

var raceSetUps = []raceSetUp{
	{"pool_at_once", protocol.FeaturePool, (*planner).poolAtOnce},
	{"two_closes", "", (*planner).twoCloses},
	{"close_against_step", "", (*planner).closeAgainstStep},
	{"tick_against_step", protocol.FeatureTick, (*planner).tickAgainstStep},
	{"tick_against_offer", protocol.FeatureTick, (*planner).tickAgainstOffer},
	{"holds_on_one_purse", protocol.FeatureFunds, (*planner).holdsOnOnePurse},
	{"hold_against_release", protocol.FeatureFunds, (*planner).holdAgainstRelease},
	{"one_id", "", (*planner).oneID},
	{"supersedes", protocol.FeatureSupersede, (*planner).supersedes},
	{"delivered_twice", "", (*planner).deliveredTwice},
	{"onlookers", protocol.FeatureQuery, (*planner).onlookers},
	{"separate_deals", "", (*planner).separateDeals},
}

// racePlan writes one of the races that the target has the features for.
func (p *planner) racePlan() (name string, plan traces.Transcript) {
	setUp := pick(p, slices.DeleteFunc(slices.Clone(raceSetUps), func(r raceSetUp) bool { return !p.has(r.needs) }))
	setUp.write(p)
	return setUp.name, p.finish()
}

// racers draws how many clients race.
func (p *planner) racers(most int) int { return p.between(2, min(p.clients, most)) }

func (p *planner) anyDeal() string { return p.newDeal("C1", p.anyTerms(), pick(p, openStates)) }

// poolAtOnce has the members offer, hold and settle together.
func (p *planner) poolAtOnce() {
	id := p.newID()
	terms := p.poolTerms(p.racers(mostRacingMembers))
	if p.coin() {
		p.send(protocol.Offer(id, "C1", terms))
		p.race(p.nextSteps(id)...)
	} else {
		var offers []protocol.Message
		for _, member := range terms.Pool {
			offers = append(offers, protocol.Offer(id, member, terms))
		}
		p.race(offers...)
	}
	for _, state := range []protocol.State{protocol.Accepted, protocol.Settling} {
		p.drive(id, state)
		p.race(p.nextSteps(id)...)
	}
}

func (p *planner) twoCloses() {
	closers := p.closers(p.anyDeal())
	p.race(pick(p, closers), pick(p, closers))
}

func (p *planner) closeAgainstStep() {
	id := p.anyDeal()
	p.race(pick(p, p.nextSteps(id)), pick(p, p.closers(id)))
}

// tickAgainstStep has a deadline come just as a party acts, most often to pay.
func (p *planner) tickAgainstStep() {
	mostlySettling := slices.Concat(openStates, []protocol.State{protocol.Settling, protocol.Settling})
	id := p.newDeal("C1", p.anyTerms(), pick(p, mostlySettling))
	p.race(append(p.nextSteps(id), p.closingTick(id))...)
}

// tickAgainstOffer creates deals while a Tick looks for those that are due. No lock on a deal keeps the two apart.
func (p *planner) tickAgainstOffer() {
	messages := []protocol.Message{protocol.Tick(shortDeadline + 1)}
	for range p.racers(mostRacingDeals) - 1 {
		messages = append(messages, protocol.Offer(p.newID(), "C1", p.plainTerms()))
	}
	p.race(messages...)
}

// holdsOnOnePurse has one hold more than the payer can afford.
func (p *planner) holdsOnOnePurse() {
	count := p.racers(mostRacingDeals)
	p.limitFunds("C1", count-1)
	var holds []protocol.Message
	for range count {
		holds = append(holds, p.nextSteps(p.newDeal("C1", p.plainTerms(), protocol.Accepted))...)
	}
	p.race(holds...)
}

// holdAgainstRelease has a hold that needs the cash that another deal refunds, or pays to its agent.
func (p *planner) holdAgainstRelease() {
	terms := p.plainTerms()
	terms.Expires = workingDeadline // it outlasts a Tick that closes the other deal
	var releasing, waiting string
	if byPayment := p.coin(); byPayment && p.has(protocol.FeatureNamedRoles) {
		p.limitFunds(protocol.RoleAgent, 0)
		releasing = p.newDeal("C1", p.plainTerms(), protocol.Settling)
		terms.Agent = "A2"
		waiting = p.newDeal(protocol.RoleAgent, terms, protocol.Accepted)
	} else {
		p.limitFunds("C1", 1)
		releasing = p.newDeal("C1", p.plainTerms(), protocol.Held)
		waiting = p.newDeal("C1", terms, protocol.Accepted)
	}
	p.raceSequences(sequence{pick(p, p.closers(releasing))}, append(p.nextSteps(waiting), protocol.Query(releasing)))
}

// oneID has two offers of one id: the same one, another party's, or other terms.
func (p *planner) oneID() {
	id := p.newID()
	other := p.plainTerms()
	if p.coin() {
		other.Cash++
	}
	rival := protocol.Offer(id, pick(p, []string{"C2", "C1"}), other)
	p.race(protocol.Offer(id, "C1", p.plainTerms()), pick(p, []protocol.Message{rival, rival, protocol.Accept(id, protocol.RoleAgent), protocol.Query(id)}))
}

// supersedable lists the states in which a deal may be superseded.
func (p *planner) supersedable() []protocol.State {
	return model.TypeNamed(p.dialect, protocol.TypeOfferSupersede).Needs
}

// supersedes has a supersede compete for its old deal, or for its new id.
func (p *planner) supersedes() {
	terms := p.plainTerms()
	state := protocol.Offered
	if allowed := p.supersedable(); len(allowed) > 0 && !slices.Equal(allowed, []protocol.State{state}) {
		state = pick(p, allowed)
	}
	old := p.newDeal("C1", terms, state)
	next := p.newID()
	rival := pick(p, []func() sequence{
		func() sequence { return p.nextSteps(old) },
		func() sequence { return sequence{protocol.Offer(next, "C2", terms)} },
		func() sequence { return sequence{protocol.Supersede(old, "C1", p.newID(), terms)} },
		func() sequence {
			return sequence{protocol.Supersede(p.newDeal("C2", terms, state), "C2", next, terms)}
		},
		func() sequence { return sequence{protocol.Query(old), protocol.Query(next)} },
		func() sequence { return sequence{protocol.Query(next), protocol.Query(old)} },
	})
	p.raceSequences(sequence{protocol.Supersede(old, "C1", next, terms)}, rival())
}

// deliveredTwice is a client that retries while its first try is still under way.
func (p *planner) deliveredTwice() {
	m := pick(p, p.nextSteps(p.anyDeal()))
	p.race(m, m)
}

// onlookers look for half of a change: part of a pool's cash, or one of two deals that a Tick closes.
func (p *planner) onlookers() {
	first, second := p.anyDeal(), p.anyDeal()
	views := []protocol.Message{protocol.Query(first), protocol.Query(second), protocol.Query("")}
	change := pick(p, append(p.closers(first), p.nextSteps(first)...))
	p.raceSequences(sequence{change}, sequence{pick(p, views), pick(p, views)})
}

// separateDeals share only the table of deals, the ledger and the clock.
func (p *planner) separateDeals() {
	const oddsOfTicks = 3
	state := pick(p, []protocol.State{protocol.Proposed, protocol.Accepted, protocol.Settling})
	withTicks := p.oneIn(oddsOfTicks)
	var messages []protocol.Message
	for i := range p.racers(mostRacingDeals) {
		payer := "C1"
		if ownPayer := p.coin(); ownPayer {
			payer = fmt.Sprint("C", i+1)
		}
		switch {
		case withTicks && i == 1:
			messages = append(messages, protocol.Tick(1))
		case state == protocol.Proposed:
			messages = append(messages, protocol.Offer(p.newID(), payer, p.plainTerms()))
		default:
			messages = append(messages, p.nextSteps(p.newDeal(payer, p.plainTerms(), state))...)
		}
	}
	if withTicks && p.coin() {
		messages[0] = protocol.Tick(1)
	}
	p.race(messages...)
}
