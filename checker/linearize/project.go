package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// The limits on projecting a history onto single deals, which is only a short cut.
const (
	mostDealsProjected = 4
	mostStepsProjected = 200_000
)

// refuteByProjection projects the history onto each deal at which the search is stuck. If a projection has
// no order, neither has the history, and that is much quicker to find. It returns a search that failed, or nil.
func (s *orderSearch) refuteByProjection(keepGoing func() bool) *orderSearch {
	suspects := s.concerned(s.furthest)
	for _, id := range suspects[:min(len(suspects), mostDealsProjected)] {
		projection := s.project(s.family(id))
		if projection == nil {
			continue
		}
		projection.run(func() bool { return projection.steps < mostStepsProjected && keepGoing() })
		if projection.found == nil && !projection.stopped {
			return projection
		}
	}
	return nil
}

// concerned lists the deals that a call touches, by its reply or by the model's.
func (s *orderSearch) concerned(at impasse) nameSet {
	deals := slices.Clone(at.call.deals)
	for _, d := range s.outcomeOf(at.state, at.call.Message).Deals {
		deals.add(d.ID)
	}
	return deals
}

// family is the deal and those that supersedes tie to it.
func (s *orderSearch) family(id string) nameSet {
	family := nameSet{id}
	for size := 0; size < len(family); {
		size = len(family)
		for _, c := range s.calls {
			if c.Message.Type() == protocol.TypeOfferSupersede && c.deals.intersects(family) {
				family.add(c.deals...)
			}
		}
	}
	return family
}

// project returns a search of the Ticks and one family's calls, with no limit on funds. It may
// refute the history, and can never pass it. It is nil if a deal's fate may hang on funds.
func (s *orderSearch) project(family nameSet) *orderSearch {
	var calls []*call
	kept := map[int]bool{}
	for _, c := range s.calls {
		step := c.Step
		mayLackFunds := c.readsBalances != 0 && (c.Reply == nil || !c.Reply.OK)
		switch {
		case c.ticks && c.Reply != nil:
			step = tickAsSeenBy(family, c.Step)
		case c.ticks, c.kind == cutoff && kept[c.index]: // kept as it is
		case !c.deals.intersects(family), mayLackFunds && c.readOnly:
			continue
		case mayLackFunds:
			return nil
		}
		kept[c.index] = true
		calls = append(calls, &call{Step: step, index: c.index, start: c.start, end: c.end, kind: c.kind, latest: math.MaxInt64})
	}
	history := s.history
	history.Init.Funds = nil
	return newOrderSearch(history, calls, s.known)
}

// tickAsSeenBy leaves the other deals out of a Tick and its reply.
func tickAsSeenBy(family nameSet, tick *traces.Step) *traces.Step {
	events := slices.DeleteFunc(slices.Clone(tick.Reply.Events), func(e protocol.Event) bool { return !slices.Contains(family, e.OfferID) })
	return &traces.Step{Message: tick.Message.Without("offer_id"), Reply: &protocol.Reply{OK: true, Events: events}, Call: tick.Call, Line: tick.Line}
}
