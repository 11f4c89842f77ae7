package linearize

import (
	"iter"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// firstGuesses lists first guesses at what went wrong in a history: a kill by itself, or two calls that really
// overlapped. Those fail far more often than a crowd, in which the two seldom meet. The last is the script itself.
func (c script) firstGuesses(r *Result) (guesses []script) {
	const mostPairs = 12
	wholes := []script{c}
	if r.Conflict != nil && len(r.spans) > shortHistory {
		wholes = []script{c.about(r.search.concerned(r.search.furthest)), c}
	}
	if c.restarts() {
		for _, whole := range wholes {
			calm := whole.keepRace(func(scriptCall) bool { return false }, func(scriptCall) bool { return true })
			guesses = append(guesses, calm, calm.without(func(q scriptCall) bool { return r.History.Steps[q.index].Reply == nil && !q.restart }))
		}
		return append(guesses, wholes...)
	}
	c = wholes[0]
	for _, w := range slices.Backward(c.waves) {
		for i, b := range slices.Backward(w) {
			for _, a := range w[:i] {
				if len(guesses) < mostPairs && len(w) > 1 && r.spans[a.index].overlaps(r.spans[b.index]) {
					guesses = append(guesses, c.keepRace(func(q scriptCall) bool { return q.index == a.index || q.index == b.index },
						func(q scriptCall) bool { return r.spans[q.index].end.compare(r.spans[b.index].start) < 0 }))
				}
			}
		}
	}
	return append(guesses, wholes...)
}

// simpler yields the script with less in it, from drastic to fine.
func (c script) simpler() iter.Seq[script] {
	return func(yield func(script) bool) {
		for _, pass := range []func(func(script) bool) bool{c.withoutDeals, c.withoutStretches, c.withLessOverlap, c.withSmallerPools, c.withoutFunds} {
			if !pass(yield) {
				return
			}
		}
	}
}

func (c script) withoutDeals(yield func(script) bool) bool {
	var all nameSet
	for _, q := range c.calls() {
		all.add(q.message.OfferID())
	}
	for size := (len(all) + 1) / 2; size > 0; size /= 2 {
		for ids := range slices.Chunk(all, size) {
			dropped := func(q scriptCall) bool { return slices.Contains(ids, q.message.OfferID()) }
			if smaller := c.without(dropped); !yield(smaller) || !yield(smaller.withFundsReduced(c.calls(), dropped)) {
				return false
			}
		}
	}
	return true
}

// withFundsReduced takes away the funds that some dropped offers would have used, so that the rest are as short as before.
func (c script) withFundsReduced(calls []scriptCall, dropped func(scriptCall) bool) script {
	c.init.Funds = maps.Clone(c.init.Funds)
	for _, q := range calls {
		if funds, limited := c.init.Funds[q.message.From()]; limited && dropped(q) {
			c.init.Funds[q.message.From()] = max(0, funds-q.message.Get("consideration").Get("cash_sim").IntOr(0))
		}
	}
	return c
}

// withoutStretches drops runs of cues, the later first, and last of all single ones.
func (c script) withoutStretches(yield func(script) bool) bool {
	calls := c.calls()
	for size := len(calls) / 2; size > 0; size /= 2 {
		for end := len(calls); end > 0; end -= size {
			dropped := map[int]bool{}
			for _, q := range calls[max(0, end-size):end] {
				dropped[q.index] = true
			}
			if !yield(c.without(func(q scriptCall) bool { return dropped[q.index] })) {
				return false
			}
		}
	}
	return true
}

// withLessOverlap calms a whole wave, or takes one cue out of its race.
func (c script) withLessOverlap(yield func(script) bool) bool {
	for _, w := range c.waves {
		for i := -1; i < len(w) && len(w) > 1; i++ {
			moved := w
			if i >= 0 {
				moved = w[i : i+1]
			}
			stays := func(q scriptCall) bool {
				return !slices.ContainsFunc(moved, func(m scriptCall) bool { return m.index == q.index })
			}
			if !yield(c.keepRace(stays, func(scriptCall) bool { return true })) || !yield(c.keepRace(stays, func(scriptCall) bool { return false })) {
				return false
			}
		}
	}
	return true
}

func (c script) withoutFunds(yield func(script) bool) bool {
	for _, party := range slices.Sorted(maps.Keys(c.init.Funds)) {
		freer := c
		freer.init.Funds = maps.Clone(c.init.Funds)
		if delete(freer.init.Funds, party); !yield(freer) {
			return false
		}
	}
	return true
}

// withSmallerPools takes one member out of every pool. A pool of one is no pool.
func (c script) withSmallerPools(yield func(script) bool) bool {
	var members nameSet
	for _, q := range c.calls() {
		for _, name := range q.message.Get("pool").Get("parties").Items() {
			members.add(name.Text())
		}
	}
	for _, member := range slices.Backward(members) {
		smaller := c.without(func(q scriptCall) bool {
			return q.message.From() == member || q.message.Type() == protocol.TypeEscrowHold && q.message.Get("payer").TextOr(members[0]) == member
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
