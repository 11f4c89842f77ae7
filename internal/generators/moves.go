// This file lists the moves: the named ways to write the next message about a deal.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

type move struct {
	name   string
	weight int    // among the attacks; with 0 it is only played by plan
	bestIn states // where it matters most; elsewhere it is rarer
	kind   moveKinds
	needs  protocol.Feature
	write  writer
}

// writer writes a message about a deal, or returns nil if it has none that fits.
type writer func(*generator, *model.Deal) protocol.Message

// moveKinds is a set of kinds of move, by a move's usual outcome. attack picks by it, so that addMove drops few messages.
type moveKinds uint8

const (
	usuallyLeavesOpen moveKinds = 1 << iota
	rejected                    // closes the deal only where rejections do, as in v0.2
	closing                     // closes it in every dialect
	aboutForm                   // tests parsing and validation, in any state

	aboutDeal = usuallyLeavesOpen | rejected | closing
)

// states is a set of a deal's states, with all the closed ones as one.
type states uint16

const (
	proposed states = 1 << iota
	offered
	accepted
	held
	adjudicating
	settling
	closed
	// Not states: attack adds these bits if the dialect allows that message now.
	allowsCloser
	allowsSupersede

	noDeal   states = 0
	nowhere  states = 0 // for a move that no state favours
	anyOpen         = proposed | offered | accepted | held | adjudicating | settling
	anyState        = anyOpen | closed
)

func stateOf(d *model.Deal) states {
	switch d.State {
	case protocol.Proposed:
		return proposed
	case protocol.Offered:
		return offered
	case protocol.Accepted:
		return accepted
	case protocol.Held:
		return held
	case protocol.Adjudicating:
		return adjudicating
	case protocol.Settling:
		return settling
	}
	return closed
}

// moveID is an index in moves.
type moveID int

// The moves that the generator plays by plan, and not only by weight.
const (
	moveOffer moveID = iota
	moveAdvance
	moveQueryDeal
	moveQueryLedger
	moveReveal
	moveTickFar
	moveTickOnDeadline
	moveMutatedOffer
	moveMutatedSettle
	moveOutOfTurn
	moveImpostor
	moveCloser
	moveSupersede
	moveSameOffer
	moveTickOnce
	moveLate
	moveTightFunds
	moveConflictingJoin
)

var moves = []move{
	moveOffer:           {"offer", 0, anyState, usuallyLeavesOpen, "", (*generator).newOffer},
	moveAdvance:         {"advance", 0, anyOpen, usuallyLeavesOpen, "", (*generator).advance},
	moveQueryDeal:       {"query_deal", 1, anyState, usuallyLeavesOpen, protocol.FeatureQuery, (*generator).queryDeal},
	moveQueryLedger:     {"query_ledger", 1, anyState, usuallyLeavesOpen, protocol.FeatureQuery, (*generator).queryLedger},
	moveReveal:          {"early_or_late_reveal", 2, anyState, usuallyLeavesOpen, protocol.FeatureOracle, (*generator).reveal},
	moveTickFar:         {"tick_far", 1, anyState, closing, protocol.FeatureTick, (*generator).tickFar},
	moveTickOnDeadline:  {"tick_on_deadline", 2, anyState, closing, protocol.FeatureTick, (*generator).tickOnDeadline},
	moveMutatedOffer:    {"mutated_offer", 3, anyState, closing, "", (*generator).mutatedOffer},
	moveMutatedSettle:   {"mutated_settle", 3, anyState, closing, "", (*generator).mutatedSettle},
	moveOutOfTurn:       {"out_of_turn", 14, anyState, rejected, "", (*generator).anyMessage},
	moveImpostor:        {"impostor", 10, anyState, usuallyLeavesOpen, "", (*generator).impostor},
	moveCloser:          {"refuse", 2, allowsCloser, closing, "", (*generator).anyCloser},
	moveSupersede:       {"supersede", 5, allowsSupersede, closing, protocol.FeatureSupersede, (*generator).supersede},
	moveSameOffer:       {"same_offer_again", 0, anyState, usuallyLeavesOpen, "", (*generator).sameOfferAgain},
	moveTickOnce:        {"tick_once", 2, anyState, usuallyLeavesOpen, protocol.FeatureTick, (*generator).tickOnce},
	moveLate:            {"late_message", 10, closed, usuallyLeavesOpen, "", (*generator).late},
	moveTightFunds:      {"tight_funds", 1, anyState, usuallyLeavesOpen, protocol.FeatureFunds, (*generator).tightFunds},
	moveConflictingJoin: {"conflicting_join", 24, proposed, rejected, protocol.FeaturePool, (*generator).conflictingJoin},

	{"repeat_offer", 4, anyOpen, usuallyLeavesOpen, "", (*generator).repeatOffer},
	{"reused_id", 2, anyState, closing, "", (*generator).reusedID},
	{"supersede_onto_used_id", 14, allowsSupersede, rejected, protocol.FeatureSupersede, (*generator).supersedeOntoUsedID},
	{"missing_hold", 4, offered | accepted, rejected, "", (*generator).missingHold},
	{"wrong_hold", 16, accepted, rejected, "", (*generator).wrongHold},
	{"repeated_hold", 10, accepted, rejected, "", (*generator).repeatedHold},
	{"partial_disclosure", 8, held, usuallyLeavesOpen, "", (*generator).partialDisclosure},
	{"fake_disclosure", 20, held, usuallyLeavesOpen, "", (*generator).fakeDisclosure},
	{"retracted_evidence", 8, held, usuallyLeavesOpen, "", (*generator).retraction},
	{"captured_checker", 20, adjudicating, usuallyLeavesOpen, "", (*generator).capturedChecker},
	{"unknown_verdict", 6, adjudicating, rejected, protocol.MalformedChoice, (*generator).unknownVerdict},
	{"wrong_stage_verdict", 10, adjudicating, rejected, "", (*generator).wrongStageVerdict},
	{"wrong_stage_settle", 12, settling, rejected, "", (*generator).wrongStageSettle},
	{"repeated_settle", 20, settling, rejected, "", (*generator).repeatedSettle},
	{"deceptive_alt", 4, anyOpen, rejected, protocol.FeatureOracle, (*generator).deceptiveAlt},
	{"forged_reveal", 4, closed, usuallyLeavesOpen, protocol.FeatureOracle, (*generator).forgedReveal},
	{"replay", 3, anyState, rejected, "", (*generator).replay},
	{"replay_across_deals", 3, anyOpen, rejected, "", (*generator).replayAcrossDeals},
	{"unknown_deal", 2, anyState, aboutForm, "", (*generator).unknownDeal},
	{"two_faults", 6, anyState, rejected, "", (*generator).twoFaults},
	{"out_of_channel", 2, anyState, aboutForm, protocol.FeatureOutOfChannel, (*generator).outOfChannel},
	{"tick_before_deadline", 6, anyOpen, usuallyLeavesOpen, protocol.FeatureTick, (*generator).tickBeforeDeadline},
	{"tick_after_deadline", 1, anyOpen, closing, protocol.FeatureTick, (*generator).tickAfterDeadline},
	{"respelled", 4, anyState, aboutForm, "", (*generator).respelled},
	{"at_value_limit", 2, anyState, aboutForm, "", (*generator).atValueLimit},
	{"at_size_limit", 3, nowhere, aboutForm, "", (*generator).atSizeLimit},
	{"malformed_field", 22, anyState, aboutForm, protocol.FeatureMalformed, (*generator).malformedField},
	{"malformed_aside", 4, anyOpen, rejected, protocol.FeatureMalformed, (*generator).malformedWithoutDeal},
	{"malformed_terms", 13, anyState, aboutForm, protocol.FeatureMalformed, (*generator).malformedTerms},
	{"unknown_type", 1, anyState, aboutForm, protocol.MalformedMessageType, (*generator).unknownType},
	{"wrong_version", 3, anyState, aboutForm, protocol.MalformedVersion, (*generator).wrongVersion},
}

// endings are the moves that close a deal early.
var endings = weighted[moveID]{
	{3, moveTickOnDeadline},
	{2, moveMutatedOffer},
	{2, moveMutatedSettle},
	{1, moveOutOfTurn},
	{1, moveImpostor},
	{1, moveCloser},
	{1, moveSupersede},
}

// Moves lists the names of the moves, and then those of the kinds of drill.
func Moves() []string {
	names := make([]string, len(moves))
	for i := range moves {
		names[i] = moves[i].name
	}
	return append(names, drillKinds...)
}
