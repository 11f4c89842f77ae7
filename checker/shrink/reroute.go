package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The passes in this file write new messages, so they can leave a minimum that removal alone is stuck in.

// worldAfter replays steps on the model.
func (s *shrinker) worldAfter(steps []step) *model.World {
	world := model.New(s.best.world)
	for _, st := range steps {
		world.Apply(st.message)
	}
	return world
}

func fresh(messages ...protocol.Message) []step {
	steps := make([]step, len(messages))
	for i, m := range messages {
		steps[i].message = m
	}
	return steps
}

// probeEarly looks for silent damage after every message, all in one run, and ends where it first shows.
func (s *shrinker) probeEarly() bool {
	if len(s.steps) < 3 || len(s.steps) > 200 {
		return false
	}
	probed, after := candidate{world: s.best.world}, []int(nil)
	for i, st := range s.steps[:len(s.steps)-2] {
		probed.messages = append(probed.messages, st.message, protocol.Query(""))
		for _, id := range slices.Concat(st.deals(), s.last().deals()) {
			probed.messages = append(probed.messages, protocol.Query(id))
		}
		after = append(after, slices.Repeat([]int{i + 1}, len(probed.messages)-len(after))...)
	}
	failsAfter := s.run(probed)
	return failsAfter > 0 && s.tryExactly(slices.Concat(s.steps[:after[failsAfter-1]], fresh(probed.messages[failsAfter-1])))
}

// closers are the messages that close the deal at once, one for each way.
func closers(world *model.World, d *model.Deal) []protocol.Message {
	member := d.Members[slices.IndexFunc(d.Members, hasOffered)]
	all := []protocol.Message{
		protocol.Refuse(d.ID, d.Terms.Agent),
		protocol.Tick(min(d.Due-world.Now(), maxSteps)),
		mutation(d, member.Name),
		protocol.Settle(d.ID, member.Name, member.Owes(d.Stage)+1, d.Stage),
		protocol.Verdict(d.ID, d.Terms.Checker, protocol.Fail, d.Stage),
		protocol.Settle(d.ID, member.Name, member.Owes(d.Stage), d.Stage),
	}
	return slices.DeleteFunc(all, func(m protocol.Message) bool {
		return !slices.ContainsFunc(world.Try(m).Deals, func(after *model.Deal) bool { return after.ID == d.ID && after.State.Closed() })
	})
}

// closeSooner replaces the way to a deal's close by one message.
func (s *shrinker) closeSooner() bool {
	if len(s.steps) > 2*PairLimit {
		return false
	}
	for end, st := range s.steps {
		for _, closed := range st.outcome.Deals {
			for start := 1; closed.State.Closed() && start < end; start++ {
				if s.closeAt(start, end, closed.ID) {
					return true
				}
			}
		}
	}
	return false
}

func (s *shrinker) closeAt(start, end int, id string) bool {
	world := s.worldAfter(s.steps[:start])
	d := world.Deal(id)
	if d == nil {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(s.steps[start:end]), func(st step) bool { return st.message.OfferID() == id })
	return slices.ContainsFunc(closers(world, d), func(closer protocol.Message) bool {
		return s.tryRefitted(slices.Concat(s.steps[:start], fresh(closer), others, s.steps[end+1:]))
	})
}

// endSooner tries other last messages, earlier on.
func (s *shrinker) endSooner() bool {
	if len(s.steps) > 2*PairLimit {
		return false
	}
	for n := 1; n < len(s.steps)-1; n++ {
		ids := s.steps[n-1].deals()
		if len(ids) == 0 {
			ids = s.last().deals()
		}
		if s.endAfter(s.steps[:n], ids...) {
			return true
		}
	}
	return false
}

// endAfter tries each message that moves one of the deals on, or that looks at it.
func (s *shrinker) endAfter(start []step, ids ...string) bool {
	world := s.worldAfter(start)
	var endings []protocol.Message
	for _, id := range ids {
		switch d := world.Deal(id); {
		case d == nil:
		case d.State.Closed():
			endings = append(endings, protocol.Reveal(id))
		default:
			endings = append(append(endings, generators.Next(d)), closers(world, d)...)
			if wait := d.Due - world.Now() - 1; wait > 0 {
				endings = append(endings, protocol.Tick(wait))
			}
		}
	}
	return slices.ContainsFunc(endings, func(m protocol.Message) bool { return s.tryExactly(slices.Concat(start, fresh(m))) })
}

// takeDirectRoute keeps the last few messages, and leads their deal there by the honest route.
func (s *shrinker) takeDirectRoute() bool {
	ids := append(s.last().deals(), s.dealIDs()...)
	if len(ids) == 0 {
		return false
	}
	i := slices.IndexFunc(s.steps, func(st step) bool {
		return slices.ContainsFunc(st.outcome.Deals, func(d *model.Deal) bool { return d.ID == ids[0] })
	})
	if i < 0 {
		return false
	}
	d := s.steps[i].outcome.Deals[len(s.steps[i].outcome.Deals)-1]
	from, plain := s.steps[i].message.From(), *d.Terms
	plain.Stages, plain.Pool, plain.Quorum = nil, nil, 0
	return s.followRoute(protocol.Offer(d.ID, from, plain)) || s.followRoute(protocol.Offer(d.ID, from, *d.Terms))
}

func (s *shrinker) followRoute(offer protocol.Message) bool {
	world := model.New(s.best.world)
	var route []step
	for next := offer; len(route) < min(len(s.steps)-2, PairLimit) && world.Apply(next).Reply.OK; {
		route = append(route, fresh(next)...)
		for kept := 1; kept <= 3 && len(route)+kept < len(s.steps); kept++ {
			if s.tryRefitted(slices.Concat(route, s.steps[len(s.steps)-kept:])) {
				return true
			}
		}
		d := world.Deal(offer.OfferID())
		if s.endAfter(route, d.ID) {
			return true
		}
		if d.State.Closed() {
			break
		}
		next = generators.Next(d)
	}
	return false
}
