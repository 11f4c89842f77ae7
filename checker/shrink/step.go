// This file pairs each message with what the model makes of it, which is how a pass knows what to try.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// step is a message, and what the model made of it in the best transcript.
type step struct {
	message    protocol.Message
	before     *model.Deal    // the deal that it names, or nil
	outcome    *model.Outcome // nil for a message that is new
	spareFunds int64          // for a hold, what its payer's funds exceed it by
}

func stepsOf(c candidate) []step {
	world := model.New(c.init)
	steps := make([]step, len(c.messages))
	for i, m := range c.messages {
		steps[i] = step{message: m, before: world.Deal(m.OfferID())}
		steps[i].spareFunds, _, _ = spareFunds(world, m)
		steps[i].outcome = world.Apply(m)
	}
	return steps
}

// newSteps are for messages that are not in the best transcript, and so are never repaired.
func newSteps(messages ...protocol.Message) []step {
	steps := make([]step, len(messages))
	for i, m := range messages {
		steps[i].message = m
	}
	return steps
}

func (st step) is(messageType string) bool { return st.message.Type() == messageType }

// malformedField is the field at fault, or "" if the message is well-formed.
func (st step) malformedField() string { return st.outcome.Field }

// idle reports whether, by the rules, the message changes nothing.
func (st step) idle() bool {
	movesClock := st.outcome.Accepted() && st.is(protocol.TypeTick)
	return len(st.outcome.Deals) == 0 && !movesClock
}

// deals lists the deals that the message names or changes.
func (st step) deals() []string {
	var ids []string
	named := st.message.OfferID()
	if named != "" {
		ids = append(ids, named)
	}
	for _, d := range st.outcome.Deals {
		if d.ID != named {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

func (s *minimizer) last() step { return s.steps[len(s.steps)-1] }

// dealIDs lists the deals, the latest to be changed first.
func (s *minimizer) dealIDs() []string {
	var ids []string
	seen := map[string]bool{}
	for _, st := range slices.Backward(s.steps) {
		for _, d := range st.outcome.Deals {
			if !seen[d.ID] {
				seen[d.ID] = true
				ids = append(ids, d.ID)
			}
		}
	}
	return ids
}

// without leaves out the steps that match, but never the last.
func (s *minimizer) without(match func(step) bool) []step {
	return withoutMatching(s.steps, func(_ int, st step) bool { return match(st) })
}

func (s *minimizer) withoutRange(start, end int) []step {
	return slices.Concat(s.steps[:start], s.steps[end:])
}

// worldAfter replays steps on the model.
func (s *minimizer) worldAfter(steps []step) *model.World {
	world := model.New(s.best.init)
	for _, st := range steps {
		world.Apply(st.message)
	}
	return world
}
