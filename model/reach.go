package model

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// needsFeature lists the rules that apply only if some message uses the feature.
var needsFeature = map[protocol.Feature][]*Rule{
	protocol.FeatureGraduated: {
		termsLumpOnly, termsLumpStages, termsStages, termsStagesSum, termsStagesCover, termsPoolLump, settleCurrentStage, settleNextStage,
	},
	protocol.FeaturePool: {
		termsNoPool, termsSupersedePool, termsPoolParties, termsPoolQuorum, termsPoolSender, termsPoolLump,
		offerOpensPool, offerBindsPool, offerSharedTerms, offerSharedItems, offerJoins, offerFillsPool, supersedeNoPool,
		holdOnce, holdWaits, settleNotProposed, settleOnce, settleWaits, settlePaysOwn, toPool,
	},
	protocol.FeatureSupersede: {
		formNewOfferID, termsSupersedePool, supersedeNeedsState, supersedeNoPool, supersedeSameAgent, supersedeNewID, supersedeReplaces, toBothDeals,
	},
	protocol.FeatureOracle:         {formDeceptive, revealNeedsClosed, revealHonest, revealDeceptive},
	protocol.FeatureFunds:          {holdFunds},
	protocol.FeatureTick:           {formSteps, tickAdvances, tickExpires, tickAgentGhosts, tickCheckerGhosts, tickPayersGhost},
	protocol.FeatureQuery:          {queryLedger, queryUnknown, queryOpen, queryClosed},
	protocol.FeatureOutOfChannel:   {formAgent, channelMarks, toAgent},
	protocol.FeatureNamedRoles:     {formAgent, termsRoles, supersedeSameAgent},
	protocol.FeatureOddText:        {allowsAnyName},
	protocol.FeatureLargeValues:    {allowsBigNumber, allowsLongList},
	protocol.FeatureUnlistedFields: {allowsUnlisted},
	protocol.ArtifactPresent:       {itemPresent},
	protocol.ClaimContains:         {itemClaim},
	protocol.ArtifactContains:      {itemContains},
	protocol.ArtifactSHA256:        {itemSHA256},
}

// brokenBy lists the rules of form that each part of malformed can break.
var brokenBy = map[protocol.Feature][]*Rule{
	protocol.MalformedVersion:     {versionSupported},
	protocol.MalformedMessageType: {formType},
	protocol.MalformedMissing: {
		formType, formVersion, formFrom, formOfferID, formNewOfferID, formCash, formClaims, formArtifacts, formResult,
		termsChannel, termsChecklist, termsItem, termsItemFields, termsCash, termsStages, termsSteps, termsPoolParties,
	},
	protocol.MalformedType: {
		formType, formVersion, formFrom, formOfferID, formNewOfferID, formDeceptive, formCash, formPayer, formClaims, formArtifacts,
		formResult, formStage, formAgent, formSteps, termsChannel, termsRoles, termsChecklist, termsItem,
		termsItemFields, termsCash, termsMode, termsStages, termsSteps, termsPoolParties, termsPoolQuorum,
	},
	protocol.MalformedChoice:   {formResult, termsChannel, termsItem, termsItemFields, termsMode},
	protocol.MalformedNegative: {valueAmount, valueCount},
	protocol.MalformedFraction: {valueAmount, valueCount},
	protocol.MalformedEmpty:    {valueName, valueAmount, valueCount, termsChecklistSize, termsItemFields, termsStages, termsPoolParties},
	protocol.MalformedLimit:    {valueName, valueAmount, valueCount, termsChecklistSize, termsStages, termsPoolParties},
	protocol.MalformedConsistency: {
		termsItemIDs, termsLumpOnly, termsLumpStages, termsStagesSum, termsStagesCover, termsNoPool, termsSupersedePool,
		termsPoolParties, termsPoolQuorum, termsPoolSender, termsPoolLump, termsDistinctRoles, termsOracle,
	},
}

// Reachable reports whether a target with the profile can be sent a message that the rule applies to, and reports what it decides.
// [Rule.ReachableIn] also knows what depends on the dialect.
func (r *Rule) Reachable(profile protocol.Profile) bool {
	needs := func(f protocol.Feature) bool { return slices.Contains(needsFeature[f], r) }
	return (r.ShowsIn == "" || profile.Compares(r.ShowsIn)) && r.breakable(profile) && !slices.ContainsFunc(profile.Omits, needs)
}

// breakable is false for a rule of form if the target omits it, or every part of malformed that breaks it.
func (r *Rule) breakable(profile protocol.Profile) bool {
	if slices.Contains(profile.Omits, protocol.Feature(r.ID)) {
		return false
	}
	ofForm := false
	for part, broken := range brokenBy {
		if !slices.Contains(broken, r) {
			continue
		}
		if !profile.Lacks(part) {
			return true
		}
		ofForm = true
	}
	return !ofForm
}

// ReachableIn reports whether the dialect has the rule, and it is within reach of a target with the profile.
func (r *Rule) ReachableIn(dialect *protocol.Dialect, profile protocol.Profile) bool {
	left := dialect
	if profile.Lacks(protocol.FeaturePool) && dialect.Pools { // then no deal is ever Proposed
		withoutPools := *dialect
		withoutPools.Pools = false
		left = &withoutPools
	}
	return r.InDialect(dialect) && r.InDialect(left) && r.Reachable(profile) && r.hasOccasion(dialect, profile)
}

// hasOccasion covers the rules that a dialect applies in several ways, each of which needs a feature.
func (r *Rule) hasOccasion(d *protocol.Dialect, profile protocol.Profile) bool {
	itemFails := !profile.Lacks(protocol.ArtifactSHA256) || d.UnmatchedClaim == protocol.Fail && !profile.Lacks(protocol.ClaimContains)
	switch r {
	case auditFail:
		return itemFails
	case verdictFail:
		return itemFails || missingFails(d) || followsChecker(d)
	case closePaysEarned:
		return d.Earned != protocol.EarnedOnTimeout || !profile.Lacks(protocol.FeatureTick)
	}
	return true
}
