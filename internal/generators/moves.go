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
	stake  stake
	needs  protocol.Feature
	write  func(*generator, *model.Deal) protocol.Message // nil if it doesn't fit
}

// stake is what a move mostly does to an open deal. Knowing it spares drafts that would be thrown away.
type stake uint8

const (
	harmless stake = iota
	rejected       // which in v0.2 closes the deal
	fatal
	formal // it is about form, so the deal hardly matters
)

// stakes is a set of them.
type stakes uint8

const aimed stakes = 1<<harmless | 1<<rejected | 1<<fatal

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
	moveSameOffer
	moveTickOnce
	moveLate
	moveTightFunds
	moveConflictingJoin
)

var moves = []move{
	moveOffer:           {"offer", 0, always, harmless, "", (*generator).newOffer},
	moveAdvance:         {"advance", 0, open, harmless, "", (*generator).advance},
	moveQueryDeal:       {"query_deal", 1, always, harmless, protocol.FeatureQuery, (*generator).queryDeal},
	moveQueryLedger:     {"query_ledger", 1, always, harmless, protocol.FeatureQuery, (*generator).queryLedger},
	moveReveal:          {"early_or_late_reveal", 2, always, harmless, protocol.FeatureOracle, (*generator).reveal},
	moveTickFar:         {"tick_far", 1, always, fatal, protocol.FeatureTick, (*generator).tickFar},
	moveTickOn:          {"tick_on_deadline", 2, always, fatal, protocol.FeatureTick, tickAt(0)},
	moveMutatedOffer:    {"mutated_offer", 3, always, fatal, "", (*generator).mutatedOffer},
	moveMutatedSettle:   {"mutated_settle", 3, always, fatal, "", (*generator).mutatedSettle},
	moveOutOfTurn:       {"out_of_turn", 14, always, rejected, "", (*generator).anyMessage},
	moveImpostor:        {"impostor", 10, always, harmless, "", (*generator).impostor},
	moveRefuse:          {"refuse", 2, offered | accepted, fatal, "", (*generator).refuse},
	moveSupersede:       {"supersede", 5, offered, fatal, protocol.FeatureSupersede, (*generator).supersede},
	moveSameOffer:       {"same_offer_again", 0, always, harmless, "", (*generator).sameOfferAgain},
	moveTickOnce:        {"tick_once", 2, always, harmless, protocol.FeatureTick, (*generator).tickOnce},
	moveLate:            {"late_message", 10, closed, harmless, "", (*generator).late},
	moveTightFunds:      {"tight_funds", 1, always, harmless, protocol.FeatureFunds, (*generator).tightFunds},
	moveConflictingJoin: {"conflicting_join", 24, proposed, rejected, protocol.FeaturePool, (*generator).conflictingJoin},

	{"repeat_offer", 4, open, harmless, "", (*generator).repeatOffer},
	{"reused_id", 2, always, fatal, "", (*generator).reusedID},
	{"supersede_onto_used_id", 14, offered, rejected, protocol.FeatureSupersede, (*generator).supersedeOntoUsedID},
	{"missing_hold", 4, offered | accepted, rejected, "", (*generator).missingHold},
	{"wrong_hold", 16, accepted, rejected, "", (*generator).wrongHold},
	{"repeated_hold", 10, accepted, rejected, "", (*generator).repeatedHold},
	{"partial_disclosure", 8, held, harmless, "", (*generator).partialDisclosure},
	{"fake_disclosure", 20, held, harmless, "", (*generator).fakeDisclosure},
	{"retracted_evidence", 8, held, harmless, "", (*generator).retraction},
	{"captured_checker", 20, adjudicating, harmless, "", (*generator).capturedChecker},
	{"unknown_verdict", 6, adjudicating, rejected, protocol.FeatureMalformed, (*generator).unknownVerdict},
	{"wrong_stage_verdict", 10, adjudicating, rejected, "", (*generator).wrongStageVerdict},
	{"wrong_stage_settle", 12, settling, rejected, "", (*generator).wrongStageSettle},
	{"repeated_settle", 20, settling, rejected, "", (*generator).repeatedSettle},
	{"deceptive_alt", 4, open, rejected, protocol.FeatureOracle, (*generator).deceptiveAlt},
	{"forged_reveal", 4, closed, harmless, protocol.FeatureOracle, (*generator).forgedReveal},
	{"replay", 3, always, rejected, "", (*generator).replay},
	{"replay_across_deals", 3, open, rejected, "", (*generator).replayAcrossDeals},
	{"unknown_deal", 2, always, formal, "", (*generator).unknownDeal},
	{"two_faults", 6, always, rejected, "", (*generator).twoFaults},
	{"out_of_channel", 2, always, formal, "", (*generator).outOfChannel},
	{"tick_before_deadline", 6, open, harmless, protocol.FeatureTick, tickAt(-1)},
	{"tick_after_deadline", 1, open, fatal, protocol.FeatureTick, tickAt(1)},
	{"respelled", 4, always, formal, "", (*generator).respelled},
	{"at_value_limit", 2, always, formal, "", (*generator).atValueLimit},
	{"at_size_limit", 3, 0, formal, "", (*generator).atSizeLimit},
	{"malformed_field", 22, always, formal, protocol.FeatureMalformed, (*generator).malformedField},
	{"malformed_aside", 4, open, rejected, protocol.FeatureMalformed, (*generator).malformedAside},
	{"malformed_terms", 13, always, formal, protocol.FeatureMalformed, (*generator).malformedTerms},
	{"unknown_type", 1, always, formal, protocol.FeatureMalformed, (*generator).unknownType},
	{"wrong_version", 3, always, formal, protocol.FeatureMalformed, (*generator).wrongVersion},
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
