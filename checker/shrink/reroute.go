// The passes in this file write new messages, so they can escape a local minimum of the passes that only remove.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The limits on probeEarly, whose Queries make a transcript several times longer.
const (
	longestToProbe = 200 // messages
	mostProbed     = 4   // of the deals that one message changes
)

// probeEarly looks for corrupted state after every message, all in one run, and ends where it first shows.
func (s *minimizer) probeEarly() bool {
	// A probe after either of the last two messages would make nothing shorter.
	worthProbing := len(s.steps) - 2
	if worthProbing < 1 || len(s.steps) > longestToProbe {
		return false
	}
	probed := candidate{init: s.best.init}
	var stepsSent []int // for each of probed's messages, how many steps it takes to get there
	for i, st := range s.steps[:worthProbing] {
		probed.messages = append(probed.messages, st.message, protocol.Query(""))
		for _, id := range slices.Concat(firstOf(st.deals(), mostProbed), firstOf(s.last().deals(), mostProbed)) {
			probed.messages = append(probed.messages, protocol.Query(id))
		}
		for len(stepsSent) < len(probed.messages) {
			stepsSent = append(stepsSent, i+1)
		}
	}
	failsAfter := s.run(probed)
	if failsAfter == 0 {
		return false
	}
	failing := failsAfter - 1
	return s.tryExactly(slices.Concat(s.steps[:stepsSent[failing]], newSteps(probed.messages[failing])))
}

// closeDealSooner replaces the way to a deal's close by one message.
func (s *minimizer) closeDealSooner() bool {
	if len(s.steps) > shortTranscript {
		return false
	}
	for end, st := range s.steps {
		for _, d := range st.outcome.Deals {
			if !d.State.Closed() {
				continue
			}
			for start := 1; start < end; start++ {
				if s.closeAt(start, end, d.ID) {
					return true
				}
			}
		}
	}
	return false
}

// closeAt closes the deal at step start, in place of its messages from there to end.
func (s *minimizer) closeAt(start, end int, id string) bool {
	world := s.worldAfter(s.steps[:start])
	d := world.Deal(id)
	if d == nil {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(s.steps[start:end]), func(st step) bool { return st.message.OfferID() == id })
	return slices.ContainsFunc(closingMessages(world, d), func(closing protocol.Message) bool {
		return s.tryRepaired(slices.Concat(s.steps[:start], newSteps(closing), others, s.steps[end+1:]))
	})
}

// failSooner tries other last messages, earlier on.
func (s *minimizer) failSooner() bool {
	if len(s.steps) > shortTranscript {
		return false
	}
	for n := 1; n < len(s.steps)-1; n++ {
		ids := s.steps[n-1].deals()
		if len(ids) == 0 {
			ids = s.last().deals()
		}
		if s.tryLastMessages(s.steps[:n], ids...) {
			return true
		}
	}
	return false
}

// tryLastMessages follows the prefix with each message that moves one of the deals on, or that looks at it.
func (s *minimizer) tryLastMessages(prefix []step, ids ...string) bool {
	world := s.worldAfter(prefix)
	var endings []protocol.Message
	for _, id := range ids {
		switch d := world.Deal(id); {
		case d == nil:
		case d.State.Closed():
			endings = append(endings, generators.Authorized(world.Dialect(), d, protocol.Reveal(id)))
		default:
			endings = append(endings, generators.NextIn(world.Dialect(), d))
			endings = append(endings, closingMessages(world, d)...)
			if almostDue := generators.StepsLeft(world, d) - 1; almostDue > 0 {
				endings = append(endings, protocol.Tick(almostDue))
			}
		}
	}
	return slices.ContainsFunc(endings, func(m protocol.Message) bool { return s.tryExactly(slices.Concat(prefix, newSteps(m))) })
}

// takeDirectRoute keeps the last few messages, and leads their deal there by the honest route.
func (s *minimizer) takeDirectRoute() bool {
	ids := append(s.last().deals(), s.dealIDs()...)
	if len(ids) == 0 {
		return false
	}
	created := slices.IndexFunc(s.steps, func(st step) bool {
		return slices.ContainsFunc(st.outcome.Deals, func(d *model.Deal) bool { return d.ID == ids[0] })
	})
	if created < 0 {
		return false
	}
	offer := s.steps[created]
	d := offer.outcome.Deals[len(offer.outcome.Deals)-1] // after the one that it supersedes, if any
	lump := *d.Terms
	lump.Stages, lump.Pool, lump.Quorum = nil, nil, 0
	from := offer.message.From()
	return s.followRoute(protocol.Offer(d.ID, from, lump)) || s.followRoute(protocol.Offer(d.ID, from, *d.Terms))
}

const (
	longestDirectRoute = 16 // messages
	mostKeptAtEnd      = 3  // of the transcript's last messages, to follow a direct route
)

// followRoute walks the honest route from an offer, and after each message tries the ways to end.
func (s *minimizer) followRoute(offer protocol.Message) bool {
	world := model.New(s.best.init)
	longest := min(len(s.steps)-2, longestDirectRoute) // with an ending, it must still be shorter than the best
	var route []step
	for next := offer; len(route) < longest; {
		outcome := world.Apply(next)
		if !outcome.Accepted() {
			break
		}
		route = append(route, step{message: next})
		for kept := 1; kept <= mostKeptAtEnd && len(route)+kept < len(s.steps); kept++ {
			if s.tryRepaired(slices.Concat(route, s.steps[len(s.steps)-kept:])) {
				return true
			}
		}
		d := world.Deal(offer.OfferID())
		if s.tryLastMessages(route, d.ID) {
			return true
		}
		if d.State.Closed() {
			break
		}
		next = generators.NextIn(world.Dialect(), d)
	}
	return false
}

// repeatIdle sends a message that should change nothing twice, in place of those that follow it. If a faulty target applies it, that may add up.
func (s *minimizer) repeatIdle() bool {
	if len(s.steps) > PairLimit {
		return false
	}
	const leastReplaced = 2 // or the repeat would make nothing shorter
	for i, st := range s.steps {
		for next := i + 1 + leastReplaced; st.idle() && next < len(s.steps); next++ {
			if s.tryRepaired(slices.Concat(s.steps[:i+1], []step{st}, s.steps[next:])) {
				return true
			}
		}
	}
	return false
}

// staggerDeadlines keeps only the offers before a last Tick, and has their deals come due one after another.
func (s *minimizer) staggerDeadlines() bool {
	if len(s.steps) > PairLimit || !s.last().is(protocol.TypeTick) {
		return false
	}
	offers := s.without(func(st step) bool { return !st.is(protocol.TypeOffer) || st.before != nil || st.idle() })
	offers = offers[:len(offers)-1]
	for i, offer := range offers {
		offers = s.editTerms(offers, dealOffered(offer.message), func(t *protocol.Terms) { t.Expires = int64(i + 1) })
	}
	for i := range offers {
		if s.tryExactly(slices.Concat(offers, newSteps(protocol.Tick(int64(i+1))))) {
			return true
		}
	}
	return false
}
