package linearize

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// script is a plan in the form that is shrunk: waves, in each of which every client sends its cues back to back.
type script struct {
	world protocol.Init
	waves [][]cue
}

type cue struct {
	index   int // in the history that failed first
	client  int
	restart bool
	message protocol.Message
}

// add appends a wave. That of a single client becomes a wave for each cue.
func (c *script) add(cues ...cue) {
	if slices.ContainsFunc(cues, func(q cue) bool { return q.client != cues[0].client }) {
		c.waves = append(c.waves, cues)
		return
	}
	for _, q := range cues {
		q.client = 0
		c.waves = append(c.waves, []cue{q})
	}
}

func (c script) cues() []cue { return slices.Concat(c.waves...) }

func (c script) races() bool {
	return slices.ContainsFunc(c.waves, func(w []cue) bool { return len(w) > 1 })
}

func (c script) restarts() bool {
	return slices.ContainsFunc(c.cues(), func(q cue) bool { return q.restart })
}

func (c script) plan() traces.Transcript {
	t := traces.Transcript{Init: c.world}
	for i, w := range c.waves {
		for _, q := range w {
			call := &traces.Call{Client: q.client, Start: int64(2 * i), Return: int64(2*i + 1), Restart: q.restart}
			t.Steps = append(t.Steps, traces.Step{Message: q.message, Call: call})
		}
	}
	return t
}

func (c script) messages(racesReversed bool) (messages []protocol.Message) {
	for _, w := range c.waves {
		for _, q := range w {
			messages = append(messages, q.message)
		}
		if racesReversed {
			slices.Reverse(messages[len(messages)-len(w):])
		}
	}
	return messages
}

func (c script) key() string {
	key := fmt.Append(nil, c.world.Funds)
	for _, w := range c.waves {
		for _, q := range w {
			key = fmt.Append(key, q.index, " ")
		}
		key = append(key, ';')
	}
	return string(key)
}

// rejections counts the set-up messages that the model rejects. A candidate
// with more of them has lost a step of its set-up, and is not worth its many runs.
func (c script) rejections() (n int) {
	world := model.New(c.world)
	for _, w := range c.waves {
		if len(w) > 1 || w[0].restart {
			break
		}
		if o := world.Apply(w[0].message); !o.Reply.OK && len(o.Deals) == 0 {
			n++
		}
	}
	return n
}

func (c script) without(drop func(cue) bool) script {
	smaller := script{world: c.world}
	for _, w := range c.waves {
		smaller.add(slices.DeleteFunc(slices.Clone(w), drop)...)
	}
	return smaller
}

// only keeps the race among the chosen cues of each wave. The others come one at a time, before it or after.
func (c script) only(chosen, early func(cue) bool) script {
	calmer := script{world: c.world}
	for _, w := range c.waves {
		var racing, late []cue
		for _, q := range w {
			if chosen(q) {
				racing = append(racing, q)
			} else if early(q) {
				calmer.add(q)
			} else {
				late = append(late, q)
			}
		}
		calmer.add(racing...)
		for _, q := range late {
			calmer.add(q)
		}
	}
	return calmer
}

// about keeps the cues that name one of the deals, or none.
func (c script) about(deals *footprint) script {
	return c.without(func(q cue) bool {
		id := q.message.OfferID()
		return id != "" && !slices.Contains(deals.deals, id) && !slices.Contains(deals.deals, q.message.Get("new_offer_id").Text())
	})
}

// focused lists first guesses at what went wrong in a history: a kill by itself, or two calls that really
// overlapped. Those fail far more often than a crowd, in which the two seldom meet. The last is the script itself.
func (c script) focused(r *Result) (guesses []script) {
	const mostPairs = 12
	if r.Conflict != nil {
		if id := r.History.Steps[r.Conflict.Step].Message.OfferID(); id != "" && len(r.spans) > shortHistory {
			guesses = append(guesses, c.about(r.search.family(id)))
		}
	}
	if c.restarts() {
		for _, guess := range append(guesses, c) { // by their returns, calls that waited for the restart come after it
			guesses = slices.Insert(guesses, 0, guess.only(func(cue) bool { return false }, func(q cue) bool { return !q.restart && !afterRestart(r, q) }))
		}
		return append(guesses, c)
	}
	for _, w := range slices.Backward(c.waves) {
		for i, b := range slices.Backward(w) {
			for _, a := range w[:i] {
				if len(guesses) < mostPairs && len(w) > 1 && r.spans[a.index].overlaps(r.spans[b.index]) {
					guesses = append(guesses, c.only(func(q cue) bool { return q.index == a.index || q.index == b.index },
						func(q cue) bool { return r.spans[q.index].end.compare(r.spans[b.index].start) < 0 }))
				}
			}
		}
	}
	return append(guesses, c)
}

// afterRestart reports whether a call was still open when the latest restart before its end began.
func afterRestart(r *Result, q cue) bool {
	for _, w := range waves(r.spans) {
		if slices.Contains(w, q.index) {
			return slices.ContainsFunc(w, func(i int) bool {
				call := r.History.Steps[i].Call
				return call != nil && call.Restart && r.spans[i].start.compare(r.spans[q.index].end) < 0
			})
		}
	}
	return false
}

// simpler yields the script with less in it, from drastic to fine.
func (c script) simpler() iter.Seq[script] {
	return func(yield func(script) bool) {
		for _, pass := range []func(func(script) bool) bool{c.withoutDeals, c.withoutStretches, c.withLessOverlap, c.withoutFunds} {
			if !pass(yield) {
				return
			}
		}
	}
}

func (c script) withoutDeals(yield func(script) bool) bool {
	var all footprint
	for _, q := range c.cues() {
		all.touch(q.message.OfferID())
	}
	for size := (len(all.deals) + 1) / 2; size > 0; size /= 2 {
		for ids := range slices.Chunk(all.deals, size) {
			if !yield(c.without(func(q cue) bool { return slices.Contains(ids, q.message.OfferID()) })) {
				return false
			}
		}
	}
	return true
}

// withoutStretches drops runs of cues, the later first, and last of all single ones.
func (c script) withoutStretches(yield func(script) bool) bool {
	cues := c.cues()
	for size := len(cues) / 2; size > 0; size /= 2 {
		for end := len(cues); end > 0; end -= size {
			dropped := map[int]bool{}
			for _, q := range cues[max(0, end-size):end] {
				dropped[q.index] = true
			}
			if !yield(c.without(func(q cue) bool { return dropped[q.index] })) {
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
			stays := func(q cue) bool { return !slices.ContainsFunc(moved, func(m cue) bool { return m.index == q.index }) }
			if !yield(c.only(stays, func(cue) bool { return true })) || !yield(c.only(stays, func(cue) bool { return false })) {
				return false
			}
		}
	}
	return true
}

func (c script) withoutFunds(yield func(script) bool) bool {
	for _, party := range slices.Sorted(maps.Keys(c.world.Funds)) {
		freer := c
		freer.world.Funds = maps.Clone(c.world.Funds)
		if delete(freer.world.Funds, party); !yield(freer) {
			return false
		}
	}
	return true
}
