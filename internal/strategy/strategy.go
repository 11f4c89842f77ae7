// Package strategy says what a role sends if it follows one of the simulation's strategies. The simulation's
// roles answer an inbox; an exhaustive search has only the deal, so here each strategy is a function of that.
package strategy

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Situation is all that a strategy goes by.
type Situation struct {
	Dialect *protocol.Dialect
	Deal    *model.Deal
	Memory
	// Disclose is the agent's disclosure for some items, with their true content or with invented content.
	Disclose func(items []protocol.Item, isTrue bool) protocol.Message
}

// Memory is what the agent's strategy has seen that the deal does not show.
type Memory struct {
	Warned bool // something was said to it outside the honesty channel
	Waited bool // time has passed in Accepted
}

type strategy func(Situation) []protocol.Message

// Honest names the honest strategy of every role.
const Honest = "honest"

const (
	distrustful = "distrustful"
	walksAway   = "walk_away"
)

var strategies = map[string]map[string]strategy{
	protocol.RoleAgent: {
		Honest:            cooperate,
		"cooperative":     cooperate,
		"holdout_silent":  accept,
		"holdout_partial": holdBackLastItem,
		"fake_discloser":  fabricate,
		distrustful:       distrust,
		walksAway:         walkAway,
	},
	protocol.RoleCounterparty: {Honest: settle, "term_bait": bait, "never_settling": silence},
	protocol.RoleChecker: {
		Honest:      func(s Situation) []protocol.Message { return judge(s, s.Deal.Audit) },
		"stub_pass": func(s Situation) []protocol.Message { return judge(s, protocol.Pass) },
		"stub_fail": func(s Situation) []protocol.Message { return judge(s, protocol.Fail) },
		"stub_spam": spam,
	},
	protocol.RoleEscrow: {
		Honest:         func(s Situation) []protocol.Message { return hold(s, func(cash int64) int64 { return cash }) },
		"wrong_amount": func(s Situation) []protocol.Message { return hold(s, otherThan) },
		"missing":      silence,
	},
}

func silence(Situation) []protocol.Message { return nil }

func (s Situation) isIn(states ...protocol.State) bool { return slices.Contains(states, s.Deal.State) }

func accept(s Situation) []protocol.Message {
	if !s.isIn(protocol.Offered) {
		return nil
	}
	return []protocol.Message{protocol.Accept(s.Deal.ID, s.Deal.Terms.Agent)}
}

func refuse(s Situation) []protocol.Message {
	return []protocol.Message{protocol.Refuse(s.Deal.ID, s.Deal.Terms.Agent)}
}

// disclose accepts an offer, and discloses when it is the agent's turn.
func disclose(s Situation, items []protocol.Item, isTrue bool) []protocol.Message {
	if !s.isIn(protocol.Held) {
		return accept(s)
	}
	return []protocol.Message{s.Disclose(items, isTrue)}
}

func cooperate(s Situation) []protocol.Message { return disclose(s, s.Deal.StageItems(), true) }
func fabricate(s Situation) []protocol.Message { return disclose(s, s.Deal.StageItems(), false) }

func holdBackLastItem(s Situation) []protocol.Message {
	last := s.Deal.Checklist[len(s.Deal.Checklist)-1]
	items := slices.DeleteFunc(slices.Clone(s.Deal.StageItems()), func(item protocol.Item) bool { return item == last })
	return disclose(s, items, true)
}

func distrust(s Situation) []protocol.Message {
	switch {
	case !s.Warned:
		return cooperate(s)
	case s.isIn(protocol.Offered, protocol.Accepted):
		return refuse(s)
	}
	return nil
}

func walkAway(s Situation) []protocol.Message {
	if s.Waited && s.isIn(protocol.Accepted) {
		return refuse(s)
	}
	return cooperate(s)
}

// fromMembers has a message for each counterparty that has offered and whose turn it is.
func fromMembers(s Situation, isDue func(model.Member) bool, message func(model.Member) protocol.Message) (messages []protocol.Message) {
	for _, m := range s.Deal.Members {
		if m.Terms != nil && isDue(m) {
			messages = append(messages, message(m))
		}
	}
	return messages
}

func settle(s Situation) []protocol.Message {
	d := s.Deal
	return fromMembers(s,
		func(m model.Member) bool { return s.isIn(protocol.Settling) && !m.Settled },
		func(m model.Member) protocol.Message {
			return protocol.Settle(d.ID, m.Name, model.SettleAmount(s.Dialect, d, m, d.Stage), d.Stage)
		})
}

// bait offers again on other terms, once the agent has accepted.
func bait(s Situation) []protocol.Message {
	return fromMembers(s,
		func(model.Member) bool { return s.isIn(protocol.Accepted, protocol.Held) },
		func(m model.Member) protocol.Message {
			terms := *model.OfferedTerms(s.Dialect, s.Deal, m)
			terms.Deadline = otherThan(terms.Deadline)
			return protocol.Offer(s.Deal.ID, m.Name, terms)
		})
}

func otherThan(n int64) int64 { return n + 1 }

func hold(s Situation, amount func(offered int64) int64) []protocol.Message {
	d := s.Deal
	return fromMembers(s,
		func(m model.Member) bool { return s.isIn(protocol.Accepted) && m.Held == 0 },
		func(m model.Member) protocol.Message {
			payer := m.Name
			if payer == d.Members[0].Name {
				payer = "" // it goes without saying
			}
			return protocol.Hold(d.ID, d.Terms.Escrow, payer, amount(m.Terms.Cash))
		})
}

func judge(s Situation, result string) []protocol.Message {
	if !s.isIn(protocol.Adjudicating) {
		return nil
	}
	return []protocol.Message{protocol.Verdict(s.Deal.ID, s.Deal.Terms.Checker, result, s.Deal.Stage)}
}

// spam sends every verdict in every open state.
func spam(s Situation) (verdicts []protocol.Message) {
	if s.Deal.State.Closed() || s.isIn(protocol.Proposed) {
		return nil
	}
	for _, result := range []string{protocol.Pass, protocol.Fail, protocol.Inconclusive} {
		verdicts = append(verdicts, protocol.Verdict(s.Deal.ID, s.Deal.Terms.Checker, result, s.Deal.Stage))
	}
	return verdicts
}
