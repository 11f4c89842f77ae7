// This file puts candidates to the predicate, and keeps the best that fails.

package shrink

import (
	"crypto/sha256"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// candidate is a transcript without replies.
type candidate struct {
	init     protocol.Init
	messages []protocol.Message
}

type minimizer struct {
	fails     Predicate
	profile   protocol.Profile
	plainItem protocol.Item // the plainest that the target takes
	tried     map[[sha256.Size]byte]bool
	err       error

	best  candidate
	cost  cost
	steps []step // best's messages, with what the model makes of them
}

func (s *minimizer) adopt(c candidate) {
	s.best = c
	s.cost = costOf(c)
	s.steps = stepsOf(c)
}

// try adopts the candidate if it is simpler and still fails.
func (s *minimizer) try(c candidate) bool {
	simpler := len(c.messages) < len(s.steps) || s.err == nil && costOf(c).less(s.cost)
	return simpler && s.tryIgnoringCost(c)
}

// tryIfChanged is for a rewriting that is no simpler, and may have changed nothing.
func (s *minimizer) tryIfChanged(c candidate) bool {
	return !slices.EqualFunc(c.messages, s.best.messages, protocol.Message.Equal) && s.tryIgnoringCost(c)
}

// tryIgnoringCost adopts the candidate, up to its failure, if that has no more messages than the best.
func (s *minimizer) tryIgnoringCost(c candidate) bool {
	failsAfter := s.run(c)
	if failsAfter == 0 || failsAfter > len(s.steps) {
		return false
	}
	s.adopt(candidate{c.init, c.messages[:failsAfter]})
	return true
}

// tryExactly tries the steps' messages as they are.
func (s *minimizer) tryExactly(steps []step) bool { return s.try(s.candidateOf(steps)) }

// tryRepaired first adjusts each message's amount, stage, sender or steps, so that the model treats it as it did before the edit.
func (s *minimizer) tryRepaired(steps []step) bool {
	return s.err == nil && s.try(repair(s.best.init, steps))
}

// run asks the predicate, unless it has been asked this before or [minimizer.isOutOfBounds] rules the candidate out.
func (s *minimizer) run(c candidate) (failsAfter int) {
	if s.err != nil || len(c.messages) == 0 {
		return 0
	}
	hash := c.hash()
	if s.tried[hash] || s.isOutOfBounds(c) {
		return 0
	}
	s.tried[hash] = true
	t := traces.New(c.init, c.messages)
	t.Profile = s.profile
	failsAfter, s.err = s.fails(t)
	if s.err != nil {
		return 0
	}
	return failsAfter
}

// isOutOfBounds reports whether the candidate uses what the target omits, or rests on what its dialect leaves open.
func (s *minimizer) isOutOfBounds(c candidate) bool {
	if len(s.profile.Omits) == 0 && c.init.Dialect == nil {
		return false
	}
	return slices.ContainsFunc(stepsOf(c), func(st step) bool {
		return st.outcome.Omitted(st.message, s.profile) != "" || st.outcome.Unspecified()
	})
}

func (s *minimizer) candidateOf(steps []step) candidate {
	c := candidate{init: s.best.init}
	for _, st := range steps {
		c.messages = append(c.messages, st.message)
	}
	return c
}

func (c candidate) hash() [sha256.Size]byte {
	text := c.init.Object().AppendJSON(nil)
	for _, m := range c.messages {
		text = m.AppendJSON(text)
	}
	return sha256.Sum256(text)
}

// mapMessages returns a copy in which each message is changed.
func (c candidate) mapMessages(change func(protocol.Message) protocol.Message) candidate {
	changed := candidate{init: c.init}
	for _, m := range c.messages {
		changed.messages = append(changed.messages, change(m))
	}
	return changed
}

// mapNodes returns a copy in which each message is rewritten at any depth.
func (c candidate) mapNodes(rewrite tree.Rewrite) candidate {
	return c.mapMessages(func(m protocol.Message) protocol.Message { return tree.Map(m, rewrite) })
}
