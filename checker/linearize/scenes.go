package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// scene takes deals to a brink, one message at a time, and then releases clients together.
type scene struct {
	name  string
	needs protocol.Feature
	play  func(*stage)
}

var scenes = []scene{
	{"pool_at_once", protocol.FeaturePool, (*stage).poolAtOnce},
	{"two_closes", "", (*stage).twoCloses},
	{"close_against_step", "", (*stage).closeAgainstStep},
	{"tick_against_step", protocol.FeatureTick, (*stage).tickAgainstStep},
	{"holds_on_one_purse", protocol.FeatureFunds, (*stage).holdsOnOnePurse},
	{"hold_against_release", protocol.FeatureFunds, (*stage).holdAgainstRelease},
	{"one_id", "", (*stage).oneID},
	{"supersedes", protocol.FeatureSupersede, (*stage).supersedes},
	{"delivered_twice", "", (*stage).deliveredTwice},
	{"onlookers", protocol.FeatureQuery, (*stage).onlookers},
	{"separate_deals", "", (*stage).separateDeals},
}

// racePlan writes one scene of those that the target has the features for.
func (s *stage) racePlan() (name string, plan traces.Transcript) {
	scene := pick(s, slices.DeleteFunc(slices.Clone(scenes), func(c scene) bool { return !s.has(c.needs) }))
	scene.play(s)
	return scene.name, s.finish()
}

func (s *stage) anyDeal() string { return s.deal("C1", s.anyTerms(), pick(s, openStates)) }

// poolAtOnce has the members offer, hold and settle together.
func (s *stage) poolAtOnce() {
	id, terms := s.newID(), s.poolTerms(2+s.IntN(min(s.clients, 4)-1))
	if s.oneIn(2) {
		s.say(protocol.Offer(id, "C1", terms))
		s.race(s.next(id)...)
	} else {
		var offers []protocol.Message
		for _, member := range terms.Pool {
			offers = append(offers, protocol.Offer(id, member, terms))
		}
		s.race(offers...)
	}
	for _, state := range []protocol.State{protocol.Accepted, protocol.Settling} {
		s.drive(id, state)
		s.race(s.next(id)...)
	}
}

func (s *stage) twoCloses() {
	closers := s.closers(s.anyDeal())
	s.race(pick(s, closers), pick(s, closers))
}

func (s *stage) closeAgainstStep() {
	id := s.anyDeal()
	s.race(pick(s, s.next(id)), pick(s, s.closers(id)))
}

// tickAgainstStep has a deadline come just as a party acts, most often to pay.
func (s *stage) tickAgainstStep() {
	id := s.deal("C1", s.anyTerms(), pick(s, append(openStates[:5:5], protocol.Settling, protocol.Settling)))
	s.race(append(s.next(id), s.deadline(id))...)
}

// holdsOnOnePurse has one hold more than the payer can afford.
func (s *stage) holdsOnOnePurse() {
	count := 2 + s.IntN(min(s.clients, 3)-1)
	s.limit("C1", count-1)
	var holds []protocol.Message
	for range count {
		holds = append(holds, s.next(s.deal("C1", s.plainTerms(), protocol.Accepted))...)
	}
	s.race(holds...)
}

// holdAgainstRelease has a hold that needs the cash that another deal refunds, or pays to its agent.
func (s *stage) holdAgainstRelease() {
	first, second, payer, state := s.plainTerms(), s.plainTerms(), "C1", protocol.Held
	if second.Expires = 9; s.oneIn(2) {
		payer, second.Agent, state = protocol.RoleAgent, "A2", protocol.Settling
		s.limit(payer, 0)
	} else {
		s.limit(payer, 1)
	}
	releasing, waiting := s.deal("C1", first, state), s.deal(payer, second, protocol.Accepted)
	s.raceLanes(lane{pick(s, s.closers(releasing))}, append(s.next(waiting), protocol.Query(releasing)))
}

// oneID has two offers of one id: the same one, another party's, or other terms.
func (s *stage) oneID() {
	id, other := s.newID(), s.plainTerms()
	other.Cash += int64(s.IntN(2))
	rival := protocol.Offer(id, pick(s, []string{"C2", "C1"}), other)
	s.race(protocol.Offer(id, "C1", s.plainTerms()), pick(s, []protocol.Message{rival, rival, protocol.Accept(id, protocol.RoleAgent), protocol.Query(id)}))
}

// supersedes has a supersede compete for its old deal, or for its new id.
func (s *stage) supersedes() {
	terms := s.plainTerms()
	old, next := s.deal("C1", terms, protocol.Offered), s.newID()
	var rival lane
	switch s.IntN(6) {
	case 0:
		rival = s.next(old)
	case 1:
		rival = lane{protocol.Offer(next, "C2", terms)}
	case 2:
		rival = lane{protocol.Supersede(old, "C1", s.newID(), terms)}
	case 3:
		rival = lane{protocol.Supersede(s.deal("C2", terms, protocol.Offered), "C2", next, terms)}
	case 4:
		rival = lane{protocol.Query(old), protocol.Query(next)}
	default:
		rival = lane{protocol.Query(next), protocol.Query(old)}
	}
	s.raceLanes(lane{protocol.Supersede(old, "C1", next, terms)}, rival)
}

// deliveredTwice is a client that retries while its first try is still under way.
func (s *stage) deliveredTwice() {
	m := pick(s, s.next(s.anyDeal()))
	s.race(m, m)
}

// onlookers look for half of a change: part of a pool's cash, or one of two deals that a Tick closes.
func (s *stage) onlookers() {
	first, second := s.anyDeal(), s.anyDeal()
	views := []protocol.Message{protocol.Query(first), protocol.Query(second), protocol.Query("")}
	change := pick(s, append(s.closers(first), s.next(first)...))
	s.raceLanes(lane{change}, lane{pick(s, views), pick(s, views)})
}

// separateDeals share only the table of deals, the ledger and the clock.
func (s *stage) separateDeals() {
	state, ticks := pick(s, []protocol.State{protocol.Proposed, protocol.Accepted, protocol.Settling}), s.oneIn(3)
	var moves []protocol.Message
	for i := range 2 + s.IntN(min(s.clients, 3)-1) {
		switch payer := fmt.Sprint("C", 1+i*s.IntN(2)); {
		case ticks && i == 1:
			moves = append(moves, protocol.Tick(1))
		case state == protocol.Proposed:
			moves = append(moves, protocol.Offer(s.newID(), payer, s.plainTerms()))
		default:
			moves = append(moves, s.next(s.deal(payer, s.plainTerms(), state))...)
		}
	}
	if ticks && s.oneIn(2) {
		moves[0] = protocol.Tick(1)
	}
	s.race(moves...)
}
