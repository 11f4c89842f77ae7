package model

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// needsFeature lists the rules that apply only if some message uses the feature. The checks of form need no entry for malformed.
var needsFeature = map[protocol.Feature][]*Rule{
	protocol.FeatureGraduated: {
		termsLumpOnly, termsLumpStages, termsStages, termsStagesSum, termsStagesCover, termsPoolLump, settleCurrentStage, settleNextStage,
		closePaysPassed,
	},
	protocol.FeaturePool: {
		termsNoPool, termsSupersedePool, termsPoolParties, termsPoolQuorum, termsPoolSender, termsPoolLump,
		offerOpensPool, offerSharedTerms, offerSharedItems, offerJoins, offerFillsPool, supersedeNoPool,
		holdOnce, holdWaits, settleNotProposed, settleOnce, settleWaits, toPool, offerBindsPool, settlePaysOwn,
	},
	protocol.FeatureSupersede: {
		formNewOfferID, termsSupersedePool, supersedeNeedsState, supersedeNoPool, supersedeNewID, supersedeReplaces, toBothDeals,
	},
	protocol.FeatureOracle: {formDeceptive, revealNeedsClosed, revealHonest, revealDeceptive},
	protocol.FeatureFunds:  {holdFunds},
	protocol.FeatureTick:   {formSteps, tickAdvances, tickExpires, tickAgentGhosts, tickCheckerGhosts, tickPayersGhost},
	protocol.FeatureQuery:  {queryLedger, queryUnknown, queryOpen, queryClosed},
}

// Reachable reports whether a target with the profile can be sent a message that the rule applies to, and reports what it decides.
func (r *Rule) Reachable(profile protocol.Profile) bool {
	needs := func(f protocol.Feature) bool { return slices.Contains(needsFeature[f], r) }
	return (r.ShowsIn == "" || profile.Compares(r.ShowsIn)) && profile.Excludes(nil, r.Error) == "" && !slices.ContainsFunc(profile.Omits, needs)
}
