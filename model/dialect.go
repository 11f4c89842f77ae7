package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// A condition says which dialects have a rule.
type condition func(*protocol.Dialect) bool

func not(c condition) condition { return func(d *protocol.Dialect) bool { return !c(d) } }

func hasStages(d *protocol.Dialect) bool         { return d.Graduated }
func hasPools(d *protocol.Dialect) bool          { return d.Pools }
func hasClosers(d *protocol.Dialect) bool        { return len(d.Closers) > 0 }
func membersOffer(d *protocol.Dialect) bool      { return d.PoolOffers == protocol.PoolOffersEach }
func settlersPay(d *protocol.Dialect) bool       { return d.PoolPays == protocol.Settlers }
func takesRepeats(d *protocol.Dialect) bool      { return d.RepeatedOffer == protocol.Allowed }
func offersMutate(d *protocol.Dialect) bool      { return d.ChangedOffer == protocol.Mutation }
func keepsPools(d *protocol.Dialect) bool        { return d.SupersedePool == protocol.Rejected }
func keepsAgent(d *protocol.Dialect) bool        { return d.SupersedeAgent == protocol.Same }
func acceptKeepsDue(d *protocol.Dialect) bool    { return d.AcceptDeadline == protocol.Unchanged }
func missingFails(d *protocol.Dialect) bool      { return d.MissingEvidence == protocol.Fail }
func poolsEvidence(d *protocol.Dialect) bool     { return d.Evidence == protocol.EvidencePooled }
func emptyIsAbsent(d *protocol.Dialect) bool     { return d.EmptyArtifact == protocol.ArtifactIsAbsent }
func checksStage(d *protocol.Dialect) bool       { return d.StageField == protocol.Checked }
func checksAmountFirst(d *protocol.Dialect) bool { return d.SettleChecks == protocol.AmountFirst }
func followsChecker(d *protocol.Dialect) bool    { return d.CapturedVerdict == protocol.Followed }
func mayBeInconclusive(d *protocol.Dialect) bool { return followsChecker(d) || !missingFails(d) }
func hasRetries(d *protocol.Dialect) bool        { return d.Tries != 1 }
func limitsTries(d *protocol.Dialect) bool       { return d.Tries != protocol.UnlimitedTries }
func rejectionCloses(d *protocol.Dialect) bool   { return d.Rejection == protocol.RejectionCloses }
func paysEveryPassed(d *protocol.Dialect) bool   { return d.Earned == protocol.EarnedEveryPassed }
func paysAudited(d *protocol.Dialect) bool {
	return d.Earned == protocol.EarnedAudited || paysEveryPassed(d)
}

// disclosesTwice reports whether a deal can take a second disclosure.
func disclosesTwice(d *protocol.Dialect) bool {
	return hasStages(d) || mayBeInconclusive(d) && hasRetries(d)
}

// passesUnaudited reports whether a stage's items can all pass while it awaits a disclosure.
func passesUnaudited(d *protocol.Dialect) bool {
	return hasStages(d) || followsChecker(d) && hasRetries(d)
}

func paysInSettling(d *protocol.Dialect) bool {
	if d.Earned == protocol.EarnedOnTimeout {
		return slices.Contains(d.Timeouts, protocol.Settling)
	}
	return d.Earned != protocol.EarnedNever
}

// reaches reports whether a deal can be in the open state.
func reaches(d *protocol.Dialect, state protocol.State) bool {
	return state != protocol.Proposed || hasPools(d) && membersOffer(d)
}

func ghostsIn(state protocol.State) condition {
	return func(d *protocol.Dialect) bool {
		return slices.Contains(d.Timeouts, state) && slices.Contains(d.Ghosts, state)
	}
}

func expires(d *protocol.Dialect) bool {
	return slices.ContainsFunc(d.Timeouts, func(state protocol.State) bool { return reaches(d, state) && !slices.Contains(d.Ghosts, state) })
}

// allowedSomewhere and barredSomewhere say whether a deal can be in a state that a type needs, and in one that it doesn't.
func allowedSomewhere(name string) condition { return someState(name, true) }
func barredSomewhere(name string) condition  { return someState(name, false) }

func someState(name string, needed bool) condition {
	return func(d *protocol.Dialect) bool {
		return slices.ContainsFunc(protocol.OpenStates(), func(state protocol.State) bool {
			return reaches(d, state) && slices.Contains(d.Needs[name], state) == needed
		})
	}
}

// ValidateDialect reports a key of errors, closes_as or states that names no such rule or state.
func ValidateDialect(d *protocol.Dialect) error {
	for _, id := range slices.Sorted(maps.Keys(d.Errors)) {
		if rule := Lookup(id); rule == nil || rule.Error == nil {
			return fmt.Errorf("errors: %q is no rule that rejects a message; docs/rules.md lists those", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.ClosesAs)) {
		if rule := Lookup(id); rule == nil || !rule.closes {
			return notAmong("closes_as", id, ClosingRules(), func(r *Rule) string { return r.ID })
		}
	}
	for _, state := range slices.Sorted(maps.Keys(d.States)) {
		if !slices.Contains(protocol.OpenStates(), state) && !slices.Contains(States(d), state) {
			return notAmong("states", string(state), States(d), func(s protocol.State) string { return string(s) })
		}
	}
	return nil
}

func notAmong[T any](option, key string, choices []T, name func(T) string) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = name(choice)
	}
	return fmt.Errorf("%s: %q is not one of %s", option, key, strings.Join(names, ", "))
}

// ClosingRules lists the rules that a dialect's closes_as may name.
func ClosingRules() []*Rule {
	return slices.DeleteFunc(Rules(), func(r *Rule) bool { return !r.closes })
}

// States lists the names of a dialect's states, the open ones first.
func States(d *protocol.Dialect) []protocol.State {
	closed := []protocol.State{protocol.ClosedSettled, protocol.ClosedExpired, protocol.ClosedSuperseded, protocol.ClosedBreach, protocol.ClosedProtocolError}
	closed = slices.AppendSeq(closed, maps.Values(d.ClosesAs))
	for _, t := range MessageTypes(d) {
		if t.IsCloser() {
			closed = append(closed, t.Closes)
		}
	}
	slices.Sort(closed)
	return append(protocol.OpenStates(), slices.Compact(closed)...)
}
