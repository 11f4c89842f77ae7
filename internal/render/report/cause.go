package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// A clue says which earlier message set what a failing reply shows, and by which rule. It gives nil for any other.
type clue func(m protocol.Message, o *model.Outcome) *model.Rule

func setsDue(_ protocol.Message, o *model.Outcome) *model.Rule {
	if restarts := model.Lookup("deadline.restarts"); o.Rules.Has(restarts) {
		return restarts
	}
	if restarts := model.Lookup("accept.restarts_due"); o.Rules.Has(restarts) {
		return restarts
	}
	if slices.Contains([]string{"offer.creates", "offer.opens_pool", "offer.binds_pool", "supersede.replaces"}, o.Decision.ID) {
		return o.Decision
	}
	return nil
}

func addsEvidence(_ protocol.Message, o *model.Outcome) *model.Rule {
	if o.Decision.ID == "disclosure.adds_evidence" {
		return o.Decision
	}
	return nil
}

func mayChangeAnything(m protocol.Message, o *model.Outcome) *model.Rule {
	if m.Type() == protocol.TypeQuery {
		return nil
	}
	return o.Decision
}

// cause points to an earlier message, where the failing one may only bring a silent difference to light.
func cause(found *checker.Failure, t traces.Transcript) string {
	var what string
	var matches clue
	switch id := found.RuleID(); {
	case strings.HasPrefix(id, "tick."), id == "query.open_deal" && strings.HasPrefix(found.Differences[0].Expected, "due"):
		what, matches = "The due was last set at", setsDue
	case strings.HasPrefix(id, "item."):
		what, matches = "The evidence includes that of", addsEvidence
	case strings.HasPrefix(id, "query."):
		what, matches = "A Query only shows what earlier messages did. The latest is", mayChangeAnything
	default:
		return ""
	}
	world, named, sentence := model.New(t.Init), t.Steps[found.Step].Message.OfferID(), ""
	for i, m := range t.Messages()[:found.Step] {
		if rule := matches(m, world.Apply(m)); rule != nil && (named == "" || m.OfferID() == named || m.OfferID() == "" || m.Has("new_offer_id")) {
			sentence = fmt.Sprintf(`%s message %d, by the rule %s. If you differ there on purpose, list that rule instead, with "silent":true.`, what, i+1, rule.ID)
		}
	}
	return sentence
}

// idleCause points to a message that changes nothing by the rules. A minimal transcript can't do without it, so it did change something.
func idleCause(t traces.Transcript) (sentence string) {
	world, harmless := model.New(t.Init), model.Lookup("reject.changes_nothing")
	for i, m := range t.Messages()[:len(t.Steps)-1] {
		now := world.Now()
		o := world.Apply(m)
		if len(o.Deals) > 0 || o.Now != now {
			continue
		}
		rules := o.Decision.ID
		if o.Rules.Has(harmless) {
			rules += " and " + harmless.ID
		}
		sentence = fmt.Sprintf("Message %d changes nothing, by %s, yet the failure needs it: look there first.", i+1, rules)
	}
	return sentence
}
