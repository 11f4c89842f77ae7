package learn

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const unexplainedReason = "no option explains this; say why it is deliberate, or fix it"

// waiversFor returns the narrowest entries that cover a failure. If its last message only brings
// to light what an earlier one did, that is a silent entry for the earlier one's rule.
func waiversFor(target protocol.Target, found *checker.Result, options checker.Options) checker.Known {
	if rule := silentCause(target, found.Counterexample(), options); rule != nil {
		return checker.Known{{Rule: rule.ID, Reason: unexplainedReason, Silent: true}}
	}
	return found.Failure.Waivers(unexplainedReason)
}

// silentCause asks after every deal and the ledger between the messages, and returns the rule of the
// first message after which an answer is wrong. It is nil if no answer is, or if the target takes no Query.
func silentCause(target protocol.Target, t traces.Transcript, options checker.Options) *model.Rule {
	if t.Profile.Lacks(protocol.FeatureQuery) {
		return nil
	}
	var messages []protocol.Message
	var causes []*model.Rule // for each Query that is added, and nil for the transcript's own messages
	world := model.New(t.Init)
	for _, m := range t.Messages()[:len(t.Steps)-1] {
		outcome := world.Apply(m)
		messages, causes = append(messages, m), append(causes, nil)
		for _, deal := range world.Deals() {
			messages, causes = append(messages, protocol.Query(deal.ID)), append(causes, outcome.RuleForDeal(deal.ID))
		}
		messages, causes = append(messages, protocol.Query("")), append(causes, ruleForLedger(outcome))
	}
	result, err := checker.Check(target, traces.New(t.Init, messages), options)
	if err != nil || result.Failure == nil || result.Failure.Rule == nil {
		return nil
	}
	cause := causes[result.Failure.Step]
	if cause != nil && isEverywhere(cause) {
		return nil
	}
	return cause
}

func ruleForLedger(outcome *model.Outcome) *model.Rule {
	if len(outcome.Deals) > 0 {
		return outcome.RuleForDeal(outcome.Deals[0].ID)
	}
	return outcome.Decision
}

// isEverywhere reports whether a silent entry for the rule would end nearly every transcript before its deal is paid.
func isEverywhere(rule *model.Rule) bool {
	return slices.Contains([]string{
		"offer.creates", "accept.accepts", "hold.completes", "disclosure.adds_evidence", "verdict.pass", "tick.advances", "reject.changes_nothing",
	}, rule.ID)
}
