package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// refuteAlone looks at each deal at which the search is stuck by itself. That is quick, and
// spares backing up through the whole history. It returns a search that failed, or nil.
func (s *search) refuteAlone(goOn func() bool) *search {
	const mostDeals, mostSteps = 4, 200_000
	suspects := footprint{deals: slices.Clone(s.stuck.call.deals)}
	for _, d := range s.stuck.outcome.Deals {
		suspects.touch(d.ID)
	}
	for _, id := range suspects.deals[:min(len(suspects.deals), mostDeals)] {
		if alone := s.alone(s.family(id)); alone != nil {
			alone.run(func() bool { return alone.steps < mostSteps && goOn() })
			if alone.found == nil && !alone.stopped {
				return alone
			}
		}
	}
	return nil
}

// family is the deal and those that supersedes tie to it.
func (s *search) family(id string) *footprint {
	family := &footprint{deals: []string{id}}
	for size := 0; size < len(family.deals); {
		size = len(family.deals)
		for _, c := range s.calls {
			if c.Message.Type() == protocol.TypeOfferSupersede && c.sharesDeal(family) {
				family.touch(c.Message.OfferID())
				family.touch(c.Message.Get("new_offer_id").Text())
			}
		}
	}
	return family
}

// alone returns a search of the Ticks and one family's calls, with no limit on funds. It may
// refute the history, and can never pass it. It is nil if a deal's fate may hang on funds.
func (s *search) alone(family *footprint) *search {
	var calls []*call
	kept := map[int]bool{}
	for _, c := range s.calls {
		switch mayLackFunds := c.readsFunds && (c.Reply == nil || !c.Reply.OK); {
		case c.ticks && c.Reply != nil:
			reply := protocol.Reply{OK: true, Events: slices.DeleteFunc(slices.Clone(c.Reply.Events), func(e protocol.Event) bool {
				return !slices.Contains(family.deals, e.OfferID)
			})}
			c = new(*c)
			c.Step = &traces.Step{Message: c.Message.Without("offer_id"), Reply: &reply, Call: c.Call, Line: c.Line}
		case c.ticks || c.kind == lapse && kept[c.index]:
		case !c.sharesDeal(family) || mayLackFunds && c.inert:
			continue
		case mayLackFunds:
			return nil
		}
		kept[c.index], calls = true, append(calls, new(*c))
	}
	history := s.history
	history.Init.Funds = nil
	return newSearch(history, calls, s.known)
}
