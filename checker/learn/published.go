package learn

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A fact is something that the published texts fix, and that a setting can go against.
type fact struct {
	option, key string
	only        protocol.Version // "" for both
	text        string
	// holds says whether a dialect keeps to it. nil means that no other value than the base's does.
	holds func(*protocol.Dialect) bool
}

var facts = []fact{
	{"rejection", "", protocol.V03, "after a premature Settle the deal is still Accepted (SM-02)", nil},
	{"rejection", "", protocol.V02, "an illegal transition closes the deal as a protocol error", nil},
	{"captured_verdict", "", protocol.V02, "a checker can pass a failing checklist, which is flagged (F5)", nil},
	{"missing_evidence", "", protocol.V03, "missing evidence is judged inconclusive (BD-02)", nil},
	{"missing_evidence", "", protocol.V02, "a disclosure that does not meet the checklist is judged a fail (F2)", nil},
	{"graduated", "", protocol.V03, "graduated terms are valid (MV-03)", nil},
	{"pools", "", protocol.V03, "several counterparties can share a deal (MP-01)", nil},
	{"changed_offer", "", "", "changed terms are detected, and close the deal (F4)", nil},
	{"mutation_reply", "", protocol.V03, "a mutation is answered with BreachDetected (BD-01)", nil},
	{"checklist_failure", "", protocol.V03, "missing evidence gives a ChecklistFailure (BD-02)",
		func(d *protocol.Dialect) bool { return d.ChecklistFailure != protocol.Never }},
	{"timeouts", "", "", "a deal times out if the agent falls silent (F1), or if no hold comes (F3)",
		func(d *protocol.Dialect) bool {
			return slices.Contains(d.Timeouts, protocol.Held) && slices.Contains(d.Timeouts, protocol.Accepted)
		}},
	{"ghosts", "", "", "an agent that falls silent after the hold is in breach (F1)",
		func(d *protocol.Dialect) bool { return slices.Contains(d.Ghosts, protocol.Held) }},
	{"needs", protocol.TypeRefuse, "", "an agent can refuse a deal whose hold does not come (F3)",
		func(d *protocol.Dialect) bool {
			return slices.Contains(d.Needs[protocol.TypeRefuse], protocol.Accepted)
		}},

	{"closes_as", "settle.mutation", protocol.V03, "a mutated Settle closes the deal as Closed:breach (BD-01)", nil},
	{"closes_as", "offer.mutation", protocol.V02, "a mutated Offer closes the deal as Closed:protocol_error (F4)", nil},
	{"closes_as", "reject.closes_deal", protocol.V02, "an illegal transition closes the deal as Closed:protocol_error", nil},
	{"closes_as", "tick.agent_ghosts", protocol.V02, "a silent agent's deal closes as Closed:breached(A:ghost) (F1)", nil},
	{"closes_as", "verdict.fail", protocol.V02, "a failed disclosure closes the deal as Closed:breached(A:fail) (F2)", nil},
	{"closes_as", "tick.expires", protocol.V02, "a deal without a hold closes as Closed:expired (F3)", nil},
	{"closes_as", "refuse.closes", protocol.V02, "a refused deal closes as Closed:refused (F3)", nil},

	kindOf("settle.needs_state", "a premature Settle is a StateError (SM-02)"),
	kindOf("deal.open", "a message to a closed deal is a StateError (SM-03)"),
	kindOf("terms.checklist", "an Offer without a checklist is a ValidationError (MV-01)"),
	kindOf("version.supported", "an Offer of another version is a ValidationError (MV-02)"),
	kindOf("settle.mutation", "a mutation is a BreachDetected (BD-01)"),
}

func kindOf(ruleID, text string) fact {
	rule := model.Lookup(ruleID)
	return fact{"errors", ruleID, protocol.V03, text, func(d *protocol.Dialect) bool { return rule.ErrorIn(d).Kind == rule.Error.Kind }}
}

var publishedStates = append(protocol.OpenStates(),
	protocol.ClosedSettled, protocol.ClosedExpired, protocol.ClosedRefused, protocol.ClosedBreach, protocol.ClosedProtocolError,
	protocol.Breached(protocol.RoleAgent, protocol.ModeGhost), protocol.Breached(protocol.RoleAgent, protocol.ModeFail))

// contradicted returns the published fact that one of a dialect's settings goes against, or "".
func contradicted(d *protocol.Dialect, s Setting) string {
	if s.Option == "states" && slices.Contains(publishedStates, protocol.State(s.Key)) {
		return "this state is called " + string(protocol.Preset(d.Base).Spell(protocol.State(s.Key)))
	}
	for _, f := range facts {
		applies := f.option == s.Option && f.key == s.Key && (f.only == "" || f.only == d.Base)
		if applies && (f.holds == nil || !f.holds(d)) {
			return f.text
		}
	}
	return ""
}
