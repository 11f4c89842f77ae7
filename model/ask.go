package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// This file answers what generators and searches need to know of the rules, so that they keep no copy.

// The limits of what is well-formed.
const (
	MaxNameBytes = maxNameBytes
	MaxAmount    = maxAmount
	MaxCount     = maxCount
	MaxItems     = maxItems
	MaxStages    = maxStages
	MaxParties   = maxParties
)

// UsualNumber is the largest number that a target takes if it omits large_values.
const UsualNumber = usualNumber

// ClosesAt returns the time from which a Tick closes the deal, if any Tick does while it stays as it is.
// That time may have passed, in a dialect where the deal was overdue in a state without a time-out.
func ClosesAt(dialect *protocol.Dialect, d *Deal) (at int64, timesOut bool) {
	at = d.Due
	if dialect.ClosesAt == protocol.AfterDue {
		at++
	}
	return at, slices.Contains(dialect.Timeouts, d.State)
}

// SettleAmount is the cash_sim of a member's Settle for a stage that the deal has. The member must have offered.
func SettleAmount(dialect *protocol.Dialect, d *Deal, m Member, stage int) int64 {
	if dialect.PoolOffers == protocol.PoolOffersSplit && len(d.Terms.Pool) > 0 {
		return d.Terms.Cash
	}
	return m.Owes(stage)
}

// OfferedTerms are the terms that a member's Offer must have to be a repeat, or nil if it has not offered.
func OfferedTerms(dialect *protocol.Dialect, d *Deal, m Member) *protocol.Terms {
	if dialect.PoolOffers != protocol.PoolOffersEach {
		return d.Terms
	}
	return m.Terms
}

// CounterpartyFor is the member whose Settle or Offer it counts as, when the party sends one.
func CounterpartyFor(d *Deal, party string) *Member { return d.counterpartyFor(party) }

// Unspecified reports whether the dialect leaves the outcome open, so that no test may rest on it:
// under ignore_case, a claim has an item's text only if letters beyond ASCII are folded too.
func (o *Outcome) Unspecified() bool {
	if o.dialect.ClaimsMatch != protocol.MatchIgnoreCase || o.Decision != discloseAdds {
		return false
	}
	d := o.Deals[0]
	return slices.ContainsFunc(d.Checklist, func(item protocol.Item) bool {
		hasText := func(claim string) bool { return strings.Contains(strings.ToLower(claim), strings.ToLower(item.Text)) }
		return item.Predicate == protocol.ClaimContains && slices.ContainsFunc(d.Evidence.Claims, hasText) &&
			d.Evidence.JudgeIn(o.dialect, item) != protocol.Pass
	})
}

// Accepted reports whether the rules accept the message, however the dialect words its reply.
func (o *Outcome) Accepted() bool { return o.Decision.Error == nil }

// Omitted returns a feature that the message uses and the target omits, or "".
func (o *Outcome) Omitted(m protocol.Message, profile protocol.Profile) protocol.Feature {
	if len(profile.Omits) == 0 {
		return ""
	}
	if feature := profile.Excludes(m, o.Decision.Error); feature != "" {
		return feature
	}
	for _, feature := range profile.Omits {
		if o.uses(feature) {
			return feature
		}
	}
	return ""
}

// uses covers the features that it takes a reading of the message's form to tell.
func (o *Outcome) uses(feature protocol.Feature) bool {
	switch feature {
	case protocol.FeatureOddText:
		return o.form.blankText || o.Rules.Has(allowsAnyName)
	case protocol.FeatureLargeValues:
		return o.Rules.Has(allowsBigNumber) || o.Rules.Has(allowsLongList)
	case protocol.FeatureUnlistedFields:
		return o.Rules.Has(allowsUnlisted)
	}
	return feature == o.form.fault || o.form.fault != "" && string(feature) == o.Decision.ID
}

// Fault returns the part of malformed that the message is, or "" if it is well-formed.
func (o *Outcome) Fault() protocol.Feature { return o.form.fault }

// ValidateProfile reports an omitted feature that is spelled like a rule of form, and is none.
func ValidateProfile(profile protocol.Profile) error {
	for _, feature := range profile.Omits {
		if rule := Lookup(string(feature)); feature.IsRule() && (rule == nil || rule.Error == nil) {
			return fmt.Errorf("omits lists %q, which is no rule of form; `verify rules` lists them", feature)
		}
	}
	return nil
}

// RestartsDeadline reports whether the message gives the deal that it names a new due, counted from now.
func (o *Outcome) RestartsDeadline() bool {
	return o.Rules.Has(deadlineRestarts) || o.Rules.Has(acceptRestarts)
}

// EachCredit calls credit with each change that the message makes to a party's net.
func (o *Outcome) EachCredit(credit func(party string, cash int64)) {
	deals := o.Deals // in the order of their events
	for i := range o.Reply.Events {
		switch e := &o.Reply.Events[i]; e.Kind {
		case protocol.TransferHold:
			credit(e.Payer, -e.Cash)
		case protocol.TransferRefund:
			credit(e.Payer, e.Cash)
		case protocol.TransferPay:
			for deals[0].ID != e.OfferID {
				deals = deals[1:]
			}
			credit(deals[0].Terms.Agent, e.Cash)
		}
	}
}

// TickSteps is how far a Tick moves the clock, if it is accepted.
func TickSteps(tick protocol.Message) int64 {
	return min(max(tick.Get("steps").IntOr(defaultSteps), 1), maxCount)
}

// HoldPayer is the party whose funds an EscrowHold asks about.
func HoldPayer(d *Deal, hold protocol.Message) string {
	return d.payerNamed(hold.Get("payer").Text())
}
