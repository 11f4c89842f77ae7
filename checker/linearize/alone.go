package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// refuteAlone looks at each deal at which the search is stuck by itself. That is quick, and
// spares backing up through the whole history. It returns a search that failed, or nil.
func (s *orderSearch) refuteAlone(keepGoing func() bool) *orderSearch {
	const mostDeals, mostSteps = 4, 200_000
	suspects := s.concerned(s.furthest)
	for _, id := range suspects[:min(len(suspects), mostDeals)] {
		if alone := s.alone(s.family(id)); alone != nil {
			alone.run(func() bool { return alone.steps < mostSteps && keepGoing() })
			if alone.found == nil && !alone.stopped {
				return alone
			}
		}
	}
	return nil
}

// concerned lists the deals that a call touches, by its reply or by the model's.
func (s *orderSearch) concerned(at impasse) nameSet {
	deals := slices.Clone(at.call.deals)
	for _, d := range s.try(at.state, at.call.Message).Deals {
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

// alone returns a search of the Ticks and one family's calls, with no limit on funds. It may
// refute the history, and can never pass it. It is nil if a deal's fate may hang on funds.
func (s *orderSearch) alone(family nameSet) *orderSearch {
	var calls []*call
	kept := map[int]bool{}
	for _, c := range s.calls {
		step := c.Step
		switch mayLackFunds := c.readsBalances != 0 && (c.Reply == nil || !c.Reply.OK); {
		case c.ticks && c.Reply != nil:
			reply := protocol.Reply{OK: true, Events: slices.DeleteFunc(slices.Clone(c.Reply.Events), func(e protocol.Event) bool {
				return !slices.Contains(family, e.OfferID)
			})}
			step = &traces.Step{Message: c.Message.Without("offer_id"), Reply: &reply, Call: c.Call, Line: c.Line}
		case c.ticks || c.kind == lapse && kept[c.index]:
		case !c.deals.intersects(family) || mayLackFunds && c.readOnly:
			continue
		case mayLackFunds:
			return nil
		}
		kept[c.index], calls = true, append(calls, &call{Step: step, index: c.index, start: c.start, end: c.end, kind: c.kind, latest: math.MaxInt64})
	}
	history := s.history
	history.Init.Funds = nil
	return newOrderSearch(history, calls, s.known)
}
