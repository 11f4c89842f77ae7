// The pass in this file puts messages into their canonical order.

package shrink

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// reorder has each deal's messages stand together, and a pool's members act in the order of their list.
func (s *minimizer) reorder() bool {
	return slices.ContainsFunc([]func() []step{s.byDeal, s.withPoolsInActingOrder, s.byMember}, func(ordered func() []step) bool {
		return s.tryIfChanged(s.candidateOf(ordered()))
	})
}

// byDeal groups the messages by deal. It moves no message past a Tick, or any other that is for no one deal.
func (s *minimizer) byDeal() []step {
	first := map[string]int{}
	for i, st := range slices.Backward(s.steps) {
		first[st.message.OfferID()] = i
	}
	toOneDeal := func(st step) bool { return st.message.OfferID() != "" && !st.is(protocol.TypeOfferSupersede) }
	return s.sortRanges(
		func(a, b step) bool { return toOneDeal(a) && toOneDeal(b) },
		func(st step) int { return first[st.message.OfferID()] },
	)
}

func (s *minimizer) byMember() []step {
	world := s.worldAfter(s.steps)
	return s.sortRanges(
		func(a, b step) bool { return a.is(b.message.Type()) && a.message.OfferID() == b.message.OfferID() },
		func(st step) int {
			if d := world.Deal(st.message.OfferID()); d != nil {
				return slices.Index(d.Terms.Pool, st.onBehalfOf())
			}
			return 0
		},
	)
}

// sortRanges sorts each range of consecutive steps that belong together. The last step stays.
func (s *minimizer) sortRanges(together func(a, b step) bool, rank func(step) int) []step {
	steps := slices.Clone(s.steps)
	for start, end := 0, 1; end < len(steps); end++ {
		if end == len(steps)-1 || !together(steps[end-1], steps[end]) {
			slices.SortStableFunc(steps[start:end], func(a, b step) int { return rank(a) - rank(b) })
			start = end
		}
	}
	return steps
}

// withPoolsInActingOrder lists each pool's members in the order of their first messages.
func (s *minimizer) withPoolsInActingOrder() []step {
	firstAct := map[string]int{} // negative, so that those who never act come last
	for i, st := range slices.Backward(s.steps) {
		firstAct[st.onBehalfOf()] = i - len(s.steps)
	}
	steps := slices.Clone(s.steps)
	for i, st := range steps {
		parties := slices.Clone(st.message.Get("pool").Get("parties").Items())
		if len(parties) > 1 {
			slices.SortStableFunc(parties, func(a, b protocol.Value) int { return cmp.Compare(firstAct[a.Text()], firstAct[b.Text()]) })
			steps[i].message = tree.Set(st.message, protocol.List(parties...), "pool", "parties")
		}
	}
	return steps
}
