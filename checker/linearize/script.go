package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// script is a plan in the form that is shrunk: waves, in each of which every client sends its calls back to back.
type script struct {
	init  protocol.Init
	waves [][]scriptCall
}

type scriptCall struct {
	index   int // in the history that failed first
	client  int
	restart bool
	replica int
	message protocol.Message
}

// add appends a wave. That of a single client becomes a wave for each call.
func (s *script) add(calls ...scriptCall) {
	if slices.ContainsFunc(calls, func(c scriptCall) bool { return c.client != calls[0].client }) {
		s.waves = append(s.waves, calls)
		return
	}
	for _, c := range calls {
		c.client = 0
		s.waves = append(s.waves, []scriptCall{c})
	}
}

func (s script) calls() []scriptCall { return slices.Concat(s.waves...) }

// racingCalls counts the calls that race.
func (s script) racingCalls() (calls int) {
	for _, w := range s.waves {
		if len(w) > 1 {
			calls += len(w)
		}
	}
	return calls
}

func (s script) restarts() bool {
	return slices.ContainsFunc(s.calls(), func(c scriptCall) bool { return c.restart })
}

// canFail reports whether the script has a race, or a kill with something to lose.
func (s script) canFail() bool { return s.racingCalls() > 0 || s.restarts() && !s.waves[0][0].restart }

func (s script) plan() traces.Transcript {
	t := traces.Transcript{Init: s.init}
	for i, w := range s.waves {
		for _, c := range w {
			call := &traces.Call{Client: c.client, Restart: c.restart}
			call.Start, call.Return = timesOfWave(i)
			t.Steps = append(t.Steps, c.step(call))
		}
	}
	return t
}

func (c scriptCall) step(call *traces.Call) traces.Step {
	step := traces.Step{Message: c.message, Call: call}
	if c.replica != 0 {
		step.Delivery = &protocol.Delivery{Replica: c.replica}
	}
	return step
}

// oneAtATime is the script as a plain transcript.
func (s script) oneAtATime(racesReversed bool) traces.Transcript {
	t := traces.Transcript{Init: s.init}
	for _, w := range s.waves {
		for _, c := range w {
			t.Steps = append(t.Steps, c.step(nil))
		}
		if racesReversed {
			slices.Reverse(t.Steps[len(t.Steps)-len(w):])
		}
	}
	return t
}

// key is equal for scripts that the shrinker has made alike. Of a message, it changes only the pool.
func (s script) key() string {
	key := fmt.Append(nil, s.init.Funds)
	for _, w := range s.waves {
		for _, c := range w {
			key = fmt.Append(key, c.index, c.message.Get("pool"))
		}
		key = append(key, ';')
	}
	return string(key)
}

// rejections counts the set-up messages that the model rejects. A candidate
// with more of them has lost a step of its set-up, and is not worth its many runs.
func (s script) rejections() (n int) {
	world := model.New(s.init)
	for _, w := range s.waves {
		if len(w) > 1 || w[0].restart {
			break
		}
		if o := world.Apply(w[0].message); !o.Reply.OK && len(o.Deals) == 0 {
			n++
		}
	}
	return n
}

func (s script) without(drop func(scriptCall) bool) script {
	smaller := script{init: s.init}
	for _, w := range s.waves {
		smaller.add(slices.DeleteFunc(slices.Clone(w), drop)...)
	}
	return smaller
}

// keepRace keeps the race among the chosen calls of each wave. The others come one at a time, before it or after.
func (s script) keepRace(chosen, early func(scriptCall) bool) script {
	calmer := script{init: s.init}
	for _, w := range s.waves {
		var racing, late []scriptCall
		for _, c := range w {
			if chosen(c) {
				racing = append(racing, c)
			} else if early(c) {
				calmer.add(c)
			} else {
				late = append(late, c)
			}
		}
		calmer.add(racing...)
		for _, c := range late {
			calmer.add(c)
		}
	}
	return calmer
}

// about keeps the calls that name one of the deals, or none.
func (s script) about(deals nameSet) script {
	return s.without(func(c scriptCall) bool {
		return c.message.OfferID() != "" && !namedBy(c.message).intersects(deals)
	})
}
