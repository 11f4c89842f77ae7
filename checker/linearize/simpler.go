package linearize

import (
	"iter"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

func everyCall(scriptCall) bool { return true }

func noCall(scriptCall) bool { return false }

// simpler yields the script with less in it, from drastic to fine.
func (s script) simpler() iter.Seq[script] {
	return func(yield func(script) bool) {
		for _, pass := range []func(func(script) bool) bool{s.withoutDeals, s.withoutRanges, s.withLessOverlap, s.withSmallerPools, s.withoutFunds} {
			if !pass(yield) {
				return
			}
		}
	}
}

func (s script) withoutDeals(yield func(script) bool) bool {
	var all nameSet
	for _, c := range s.calls() {
		all.add(c.message.OfferID())
	}
	for size := (len(all) + 1) / 2; size > 0; size /= 2 {
		for ids := range slices.Chunk(all, size) {
			dropped := func(c scriptCall) bool { return slices.Contains(ids, c.message.OfferID()) }
			if smaller := s.without(dropped); !yield(smaller) || !yield(smaller.withFundsReduced(s.calls(), dropped)) {
				return false
			}
		}
	}
	return true
}

// withFundsReduced takes away the funds that some dropped offers would have used, so that the rest are as short as before.
func (s script) withFundsReduced(calls []scriptCall, dropped func(scriptCall) bool) script {
	s.init.Funds = maps.Clone(s.init.Funds)
	for _, c := range calls {
		if funds, limited := s.init.Funds[c.message.From()]; limited && dropped(c) {
			s.init.Funds[c.message.From()] = max(0, funds-c.message.Get("consideration").Get("cash_sim").IntOr(0))
		}
	}
	return s
}

// withoutRanges drops ranges of calls, the later first, and last of all single ones.
func (s script) withoutRanges(yield func(script) bool) bool {
	calls := s.calls()
	for size := len(calls) / 2; size > 0; size /= 2 {
		for end := len(calls); end > 0; end -= size {
			dropped := map[int]bool{}
			for _, c := range calls[max(0, end-size):end] {
				dropped[c.index] = true
			}
			if !yield(s.without(func(c scriptCall) bool { return dropped[c.index] })) {
				return false
			}
		}
	}
	return true
}

// withLessOverlap makes a whole wave sequential, or moves one call to before its race or after it.
func (s script) withLessOverlap(yield func(script) bool) bool {
	for _, w := range s.waves {
		if len(w) == 1 {
			continue
		}
		wholeThenEach := slices.AppendSeq([][]scriptCall{w}, slices.Chunk(w, 1))
		for _, moved := range wholeThenEach {
			stays := func(c scriptCall) bool {
				return !slices.ContainsFunc(moved, func(m scriptCall) bool { return m.index == c.index })
			}
			if !yield(s.keepRace(stays, everyCall)) || !yield(s.keepRace(stays, noCall)) {
				return false
			}
		}
	}
	return true
}

func (s script) withoutFunds(yield func(script) bool) bool {
	for _, party := range slices.Sorted(maps.Keys(s.init.Funds)) {
		freer := s
		freer.init.Funds = maps.Clone(s.init.Funds)
		delete(freer.init.Funds, party)
		if !yield(freer) {
			return false
		}
	}
	return true
}

// withSmallerPools takes one member out of every pool. A pool of one is no pool.
func (s script) withSmallerPools(yield func(script) bool) bool {
	var members nameSet
	for _, c := range s.calls() {
		for _, name := range c.message.Get("pool").Get("parties").Items() {
			members.add(name.Text())
		}
	}
	for _, member := range slices.Backward(members) {
		smaller := s.without(func(c scriptCall) bool {
			return c.message.From() == member || c.message.Type() == protocol.TypeEscrowHold && c.message.Get("payer").TextOr(members[0]) == member
		})
		for _, w := range smaller.waves {
			for i := range w {
				w[i].message = withoutMember(w[i].message, member)
			}
		}
		if !yield(smaller) {
			return false
		}
	}
	return true
}

func withoutMember(offer protocol.Message, member string) protocol.Message {
	pool, _ := offer.Get("pool").AsObject()
	rest := slices.DeleteFunc(slices.Clone(pool.Get("parties").Items()), func(name protocol.Value) bool { return name.Text() == member })
	if len(rest) < 2 {
		return offer.Without("pool")
	}
	if pool.Get("quorum").IntOr(0) > int64(len(rest)) {
		pool = pool.Without("quorum")
	}
	return offer.With("pool", pool.With("parties", protocol.List(rest...)).Value())
}
