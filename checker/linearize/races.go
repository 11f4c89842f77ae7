package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// raceSetUp takes deals to a brink, one message at a time, and then releases clients together.
type raceSetUp struct {
	name  string
	needs protocol.Feature
	write func(*planner)
}

var raceSetUps = []raceSetUp{
	{"pool_at_once", protocol.FeaturePool, (*planner).poolAtOnce},
	{"two_closes", "", (*planner).twoCloses},
	{"close_against_step", "", (*planner).closeAgainstStep},
	{"tick_against_step", protocol.FeatureTick, (*planner).tickAgainstStep},
	{"holds_on_one_purse", protocol.FeatureFunds, (*planner).holdsOnOnePurse},
	{"hold_against_release", protocol.FeatureFunds, (*planner).holdAgainstRelease},
	{"one_id", "", (*planner).oneID},
	{"supersedes", protocol.FeatureSupersede, (*planner).supersedes},
	{"delivered_twice", "", (*planner).deliveredTwice},
	{"onlookers", protocol.FeatureQuery, (*planner).onlookers},
	{"separate_deals", "", (*planner).separateDeals},
}

// racePlan writes one scene of those that the target has the features for.
func (p *planner) racePlan() (name string, plan traces.Transcript) {
	setUp := pick(p, slices.DeleteFunc(slices.Clone(raceSetUps), func(c raceSetUp) bool { return !p.has(c.needs) }))
	setUp.write(p)
	return setUp.name, p.finish()
}

func (p *planner) anyDeal() string { return p.newDeal("C1", p.anyTerms(), pick(p, openStates)) }

// poolAtOnce has the members offer, hold and settle together.
func (p *planner) poolAtOnce() {
	id, terms := p.newID(), p.poolTerms(2+p.IntN(min(p.clients, 4)-1))
	if p.oneIn(2) {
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
	id := p.newDeal("C1", p.anyTerms(), pick(p, append(openStates[:5:5], protocol.Settling, protocol.Settling)))
	p.race(append(p.nextSteps(id), p.closingTick(id))...)
}

// holdsOnOnePurse has one hold more than the payer can afford.
func (p *planner) holdsOnOnePurse() {
	count := 2 + p.IntN(min(p.clients, 3)-1)
	p.limitFunds("C1", count-1)
	var holds []protocol.Message
	for range count {
		holds = append(holds, p.nextSteps(p.newDeal("C1", p.plainTerms(), protocol.Accepted))...)
	}
	p.race(holds...)
}

// holdAgainstRelease has a hold that needs the cash that another deal refunds, or pays to its agent.
func (p *planner) holdAgainstRelease() {
	first, second, payer, state := p.plainTerms(), p.plainTerms(), "C1", protocol.Held
	if second.Expires = 9; p.oneIn(2) {
		payer, second.Agent, state = protocol.RoleAgent, "A2", protocol.Settling
		p.limitFunds(payer, 0)
	} else {
		p.limitFunds(payer, 1)
	}
	releasing, waiting := p.newDeal("C1", first, state), p.newDeal(payer, second, protocol.Accepted)
	p.raceSequences(sequence{pick(p, p.closers(releasing))}, append(p.nextSteps(waiting), protocol.Query(releasing)))
}

// oneID has two offers of one id: the same one, another party's, or other terms.
func (p *planner) oneID() {
	id, other := p.newID(), p.plainTerms()
	other.Cash += int64(p.IntN(2))
	rival := protocol.Offer(id, pick(p, []string{"C2", "C1"}), other)
	p.race(protocol.Offer(id, "C1", p.plainTerms()), pick(p, []protocol.Message{rival, rival, protocol.Accept(id, protocol.RoleAgent), protocol.Query(id)}))
}

// supersedes has a supersede compete for its old deal, or for its new id.
func (p *planner) supersedes() {
	terms := p.plainTerms()
	old, next := p.newDeal("C1", terms, protocol.Offered), p.newID()
	var rival sequence
	switch p.IntN(6) {
	case 0:
		rival = p.nextSteps(old)
	case 1:
		rival = sequence{protocol.Offer(next, "C2", terms)}
	case 2:
		rival = sequence{protocol.Supersede(old, "C1", p.newID(), terms)}
	case 3:
		rival = sequence{protocol.Supersede(p.newDeal("C2", terms, protocol.Offered), "C2", next, terms)}
	case 4:
		rival = sequence{protocol.Query(old), protocol.Query(next)}
	default:
		rival = sequence{protocol.Query(next), protocol.Query(old)}
	}
	p.raceSequences(sequence{protocol.Supersede(old, "C1", next, terms)}, rival)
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
	state, ticks := pick(p, []protocol.State{protocol.Proposed, protocol.Accepted, protocol.Settling}), p.oneIn(3)
	var moves []protocol.Message
	for i := range 2 + p.IntN(min(p.clients, 3)-1) {
		switch payer := fmt.Sprint("C", 1+i*p.IntN(2)); {
		case ticks && i == 1:
			moves = append(moves, protocol.Tick(1))
		case state == protocol.Proposed:
			moves = append(moves, protocol.Offer(p.newID(), payer, p.plainTerms()))
		default:
			moves = append(moves, p.nextSteps(p.newDeal(payer, p.plainTerms(), state))...)
		}
	}
	if ticks && p.oneIn(2) {
		moves[0] = protocol.Tick(1)
	}
	p.race(moves...)
}
