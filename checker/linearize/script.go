package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// script is a plan in the form that is shrunk: waves, in each of which every client sends its cues back to back.
type script struct {
	init  protocol.Init
	waves [][]scriptCall
}

type scriptCall struct {
	index   int // in the history that failed first
	client  int
	restart bool
	message protocol.Message
}

// add appends a wave. That of a single client becomes a wave for each cue.
func (c *script) add(calls ...scriptCall) {
	if slices.ContainsFunc(calls, func(q scriptCall) bool { return q.client != calls[0].client }) {
		c.waves = append(c.waves, calls)
		return
	}
	for _, q := range calls {
		q.client = 0
		c.waves = append(c.waves, []scriptCall{q})
	}
}

func (c script) calls() []scriptCall { return slices.Concat(c.waves...) }

// racingCalls counts the cues that race.
func (c script) racingCalls() (calls int) {
	for _, w := range c.waves {
		if len(w) > 1 {
			calls += len(w)
		}
	}
	return calls
}

func (c script) restarts() bool {
	return slices.ContainsFunc(c.calls(), func(q scriptCall) bool { return q.restart })
}

// canFail reports whether the script has a race, or a kill with something to lose.
func (c script) canFail() bool { return c.racingCalls() > 0 || c.restarts() && !c.waves[0][0].restart }

func (c script) plan() traces.Transcript {
	t := traces.Transcript{Init: c.init}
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
	key := fmt.Append(nil, c.init.Funds)
	for _, w := range c.waves {
		for _, q := range w {
			key = fmt.Append(key, q.index, q.message.Get("pool"))
		}
		key = append(key, ';')
	}
	return string(key)
}

// rejections counts the set-up messages that the model rejects. A candidate
// with more of them has lost a step of its set-up, and is not worth its many runs.
func (c script) rejections() (n int) {
	world := model.New(c.init)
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

func (c script) without(drop func(scriptCall) bool) script {
	smaller := script{init: c.init}
	for _, w := range c.waves {
		smaller.add(slices.DeleteFunc(slices.Clone(w), drop)...)
	}
	return smaller
}

// keepRace keeps the race among the chosen cues of each wave. The others come one at a time, before it or after.
func (c script) keepRace(chosen, early func(scriptCall) bool) script {
	calmer := script{init: c.init}
	for _, w := range c.waves {
		var racing, late []scriptCall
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
func (c script) about(deals nameSet) script {
	return c.without(func(q scriptCall) bool {
		return q.message.OfferID() != "" && !namedBy(q.message).intersects(deals)
	})
}
