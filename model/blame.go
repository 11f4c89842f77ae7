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
// the likeliest first. got is as much of the other reply's error as is reported.
func (o *Outcome) RulesForDecision(ok bool, got *protocol.Error) []*Rule {
	if ok && o.Reply.OK {
		return []*Rule{cmp.Or(o.reasons.error, o.Decision)}
	}
	if ok || got == nil {
		return []*Rule{o.Decision}
	}
	suspects := o.checksThatGive(got)
	if got.Code == "" && len(suspects) > 1 {
		// The reply can't tell them apart, so a waiver of any one would cover them all.
		return []*Rule{o.Decision}
	}
	return append(suspects, o.Decision)
}

// checksThatGive lists the checks that passed here, and with which the other side may have rejected the message.
func (o *Outcome) checksThatGive(got *protocol.Error) (suspects []*Rule) {
	gives := func(e *protocol.Error) bool { return e.Code == got.Code || got.Code == "" && e.Kind == got.Kind }
	for check := range o.reasons.passed.All() {
		// Another rule says that these messages pass: needs_state for the first two, and offer.repeats.
		spokenFor := check == settleNotProposed || check == supersedeNoPool || check == offerMutation
		if gives(check.ErrorIn(o.dialect)) && !spokenFor {
			suspects = append(suspects, check)
		}
	}
	if o.Rules.Has(verdictFlagged) && gives(verdictMatchesAudit.ErrorIn(o.dialect)) {
		suspects = append(suspects, verdictFlagged)
	}
	if o.Rules.Has(wellFormed) && gives(formType.ErrorIn(o.dialect)) {
		suspects = append(suspects, o.leniencies()...)
	}
	return suspects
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
	case !o.Accepted():
		return cmp.Or(o.reasons.state, rejectHarmless)
	case len(o.Deals) == 0 && o.Decision.ShowsIn != "":
		return replyState
	case o.Rules.Has(verdictFlagged) && (o.Decision == verdictPass || o.Decision == verdictFail): // the others also count tries
		return verdictFlagged
	case o.Decision == settlePays && got == o.dialect.Spell(protocol.Settling):
		return settlePays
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

// RuleForExtraEvent is the rule that an event belongs to, which the other reply has and this one lacks.
func (o *Outcome) RuleForExtraEvent(got protocol.Event) *Rule {
	closes := slices.ContainsFunc(o.Reply.Events, func(e protocol.Event) bool {
		return e.Type == protocol.EventClosed && e.OfferID == got.OfferID
	})
	if closes && got.Type == protocol.EventTransfer && o.Decision != settlePays {
		return closeRefunds
	}
	return o.RuleForDeal(got.OfferID)
}

// RulesForEvent lists the rules that a difference in the reply's i-th event may belong to.
// got is the other reply's event of that type and deal, if it has one.
func (o *Outcome) RulesForEvent(i int, got protocol.Event) []*Rule {
	want, reason := o.Reply.Events[i], o.reasons.events[i]
	switch want.Type {
	case protocol.EventBreachNotice:
		return []*Rule{reason.rule, reason.cause}
	case protocol.EventTransfer:
		if want.Kind == protocol.TransferHold && got.Payer != "" && got.Payer != want.Payer {
			return []*Rule{holdPayer, reason.rule}
		}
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
				return []*Rule{evidenceReplaces, itemRule(item.Predicate)}
			}
			return []*Rule{itemRule(item.Predicate)}
		}
	}
	return []*Rule{reason.rule}
}
