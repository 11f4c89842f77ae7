package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// move is one named way to write the next message about a deal.
type move struct {
	name   string
	weight int
	home   phases // where it matters most; elsewhere it is rarer
	needs  protocol.Feature
	write  func(*generator, *model.Deal) protocol.Message // nil if it doesn't fit
}

// phases is a set of a deal's states, with all the closed ones as one.
type phases uint8

const (
	proposed phases = 1 << iota
	offered
	accepted
	held
	adjudicating
	settling
	closed

	open   = closed - 1
	always = open | closed
)

func phaseOf(d *model.Deal) phases {
	if d == nil {
		return 0
	}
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

// The moves that the generator plays by plan, and not only by weight.
const (
	moveOffer = iota
	moveAdvance
	moveQueryDeal
	moveQueryLedger
	moveReveal
	moveTickFar
	moveTickOn
	moveMutatedOffer
	moveMutatedSettle
	moveOutOfTurn
	moveImpostor
	moveRefuse
	moveSupersede
)

var moves = []move{
	moveOffer:         {"offer", 0, always, "", (*generator).newOffer},
	moveAdvance:       {"advance", 0, open, "", (*generator).advance},
	moveQueryDeal:     {"query_deal", 2, always, protocol.FeatureQuery, (*generator).queryDeal},
	moveQueryLedger:   {"query_ledger", 1, always, protocol.FeatureQuery, (*generator).queryLedger},
	moveReveal:        {"early_or_late_reveal", 2, always, protocol.FeatureOracle, (*generator).reveal},
	moveTickFar:       {"tick_far", 1, always, protocol.FeatureTick, (*generator).tickFar},
	moveTickOn:        {"tick_on_deadline", 2, always, protocol.FeatureTick, tickAt(0)},
	moveMutatedOffer:  {"mutated_offer", 3, always, "", (*generator).mutatedOffer},
	moveMutatedSettle: {"mutated_settle", 3, always, "", (*generator).mutatedSettle},
	moveOutOfTurn:     {"out_of_turn", 14, always, "", (*generator).anyMessage},
	moveImpostor:      {"impostor", 10, always, "", (*generator).impostor},
	moveRefuse:        {"refuse", 2, offered | accepted, "", (*generator).refuse},
	moveSupersede:     {"supersede", 5, offered, protocol.FeatureSupersede, (*generator).supersede},

	{"same_offer_again", 1, always, "", (*generator).sameOfferAgain},
	{"repeat_offer", 4, open, "", (*generator).repeatOffer},
	{"conflicting_join", 24, proposed, protocol.FeaturePool, (*generator).conflictingJoin},
	{"reused_id", 2, always, "", (*generator).reusedID},
	{"supersede_onto_used_id", 6, offered, protocol.FeatureSupersede, (*generator).supersedeOntoUsedID},
	{"tight_funds", 3, always, protocol.FeatureFunds, (*generator).tightFunds},
	{"missing_hold", 4, offered | accepted, "", (*generator).missingHold},
	{"wrong_hold", 16, accepted, "", (*generator).wrongHold},
	{"repeated_hold", 10, accepted, "", (*generator).repeatedHold},
	{"partial_disclosure", 8, held, "", (*generator).partialDisclosure},
	{"fake_disclosure", 20, held, "", (*generator).fakeDisclosure},
	{"retracted_evidence", 8, held, "", (*generator).retraction},
	{"captured_checker", 20, adjudicating, "", (*generator).capturedChecker},
	{"wrong_stage_verdict", 10, adjudicating, "", (*generator).wrongStageVerdict},
	{"wrong_stage_settle", 12, settling, "", (*generator).wrongStageSettle},
	{"repeated_settle", 20, settling, "", (*generator).repeatedSettle},
	{"deceptive_alt", 4, open, protocol.FeatureOracle, (*generator).deceptiveAlt},
	{"forged_reveal", 4, closed, protocol.FeatureOracle, (*generator).forgedReveal},
	{"replay", 3, always, "", (*generator).replay},
	{"replay_across_deals", 3, open, "", (*generator).replayAcrossDeals},
	{"unknown_deal", 2, always, "", (*generator).unknownDeal},
	{"two_faults", 6, always, "", (*generator).twoFaults},
	{"out_of_channel", 2, always, "", (*generator).outOfChannel},
	{"tick_once", 4, always, protocol.FeatureTick, (*generator).tickOnce},
	{"tick_before_deadline", 6, open, protocol.FeatureTick, tickAt(-1)},
	{"tick_after_deadline", 1, open, protocol.FeatureTick, tickAt(1)},
	{"respelled", 4, always, "", (*generator).respelled},
	{"at_value_limit", 2, always, "", (*generator).atValueLimit},
	{"at_size_limit", 1, closed, "", (*generator).atSizeLimit},
	{"malformed_field", 18, always, protocol.FeatureMalformed, (*generator).malformedField},
	{"malformed_terms", 8, always, protocol.FeatureMalformed, (*generator).malformedTerms},
	{"unknown_type", 1, always, protocol.FeatureMalformed, (*generator).unknownType},
	{"wrong_version", 3, always, protocol.FeatureMalformed, (*generator).wrongVersion},
}

// endings are the moves that close a deal early.
var endings = []int{
	moveTickOn, moveTickOn, moveTickOn, moveMutatedOffer, moveMutatedOffer, moveMutatedSettle, moveMutatedSettle,
	moveOutOfTurn, moveImpostor, moveRefuse, moveSupersede,
}

// Moves lists the names of the moves.
func Moves() []string {
	names := make([]string, len(moves))
	for i := range moves {
		names[i] = moves[i].name
	}
	return names
}
