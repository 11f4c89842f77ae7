package model

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// reasons records which rule produced each part of a reply.
type reasons struct {
	passed RuleSet // the checks that let the message through
	state  *Rule   // nil if the decision settled the state
	error  *Rule   // nil if the decision settled the error
	events []eventReason
	to     *Rule
}

type eventReason struct {
	rule  *Rule // emitted it
	cause *Rule // moved its deal
}

// RulesForDecision lists the rules that a different ok or error may belong to,
// the likeliest first. got is the other reply's error, if it has one.
func (o *Outcome) RulesForDecision(ok bool, got *protocol.Error) []*Rule {
	if ok && o.Reply.OK {
		return []*Rule{cmp.Or(o.reasons.error, o.Decision)}
	}
	if ok {
		return []*Rule{o.Decision}
	}
	// The other side rejected: suspect the checks that passed here and give its code.
	var suspects []*Rule
	hasCode := got != nil && got.Code != ""
	for check := range o.reasons.passed.All() {
		if !hasCode || got.Code == check.Error.Code {
			suspects = append(suspects, check)
		}
	}
	if o.Rules.Has(wellFormed) && (!hasCode || got.Code == protocol.CodeMalformed) {
		suspects = append(suspects, o.leniencies()...)
	}
	if o.Reply.OK && hasCode {
		return append(suspects, o.Decision)
	}
	return slices.Insert(suspects, 0, o.Decision)
}

func (o *Outcome) leniencies() []*Rule {
	var applied []*Rule
	for rule := range o.Rules.All() {
		if rule.lenient {
			applied = append(applied, rule)
		}
	}
	if applied == nil {
		return []*Rule{wellFormed}
	}
	return applied
}

// RuleForState is the rule that a different state belongs to, given the same decision.
func (o *Outcome) RuleForState(got protocol.State) *Rule {
	switch {
	case got == "" || o.Reply.State == "":
		return replyState
	case !o.Reply.OK:
		return cmp.Or(o.reasons.state, rejectHarmless)
	case len(o.Deals) == 0 && o.Decision.ShowsIn != "":
		return replyState
	}
	return cmp.Or(o.reasons.state, o.Decision)
}

// RuleForTo is the rule that chose the recipients.
func (o *Outcome) RuleForTo() *Rule { return o.reasons.to }

// RuleForDeal is the rule that decided what becomes of the deal: the one that
// closed it, or else the one that left it open.
func (o *Outcome) RuleForDeal(id string) *Rule {
	for i, e := range o.Reply.Events {
		if e.Type == protocol.EventClosed && e.OfferID == id {
			return o.reasons.events[i].cause
		}
	}
	switch {
	case !o.Reply.OK:
		return rejectHarmless
	case o.Decision == tickAdvances:
		return tickAdvances
	}
	return cmp.Or(o.reasons.state, o.Decision)
}

// RulesForEvent lists the rules that a difference in the reply's i-th event may belong to.
// got is the other reply's event of that type and deal, if it has one.
func (o *Outcome) RulesForEvent(i int, got protocol.Event) []*Rule {
	want, reason := o.Reply.Events[i], o.reasons.events[i]
	switch want.Type {
	case protocol.EventBreachNotice:
		return []*Rule{reason.rule, reason.cause}
	case protocol.EventAudit:
		d := o.Deals[0]
		for _, item := range d.StageItems() {
			if result, judged := got.ChecklistResults[item.ID]; !judged || result == want.ChecklistResults[item.ID] {
				continue
			}
			if slices.Contains(d.Evidence.Artifacts, protocol.Artifact{Name: item.Name}) {
				return []*Rule{evidenceEmpty, itemRule(item.Predicate)}
			}
			if o.Rules.Has(evidenceReplaces) {
				return []*Rule{itemRule(item.Predicate), evidenceReplaces}
			}
			return []*Rule{itemRule(item.Predicate)}
		}
	}
	return []*Rule{reason.rule}
}
