// This file says how often the generator does each thing. The numbers are tuned on the mutant
// benchmark. What differs from run to run is in style.go, and the weights of the moves are in moves.go.

package generators

// A run as a whole.
const (
	chanceOfExtendingPrefix percent = 25 // it goes on from a run that the guide has kept
	chanceOfTheme           percent = 45
	chanceOfLongRun         percent = 1 // for bugs that need many deals or a long history
	chanceOfLimitedFunds    percent = 25
	chanceOfLimitingAnother percent = 65 // in such a run, for each party but the first payer
	chanceOfLookalikeNames  percent = 30
	chanceOfSharedParties   percent = 25 // a party may play another role in the next deal
	chanceOfNoFinalProbe    percent = 10

	runsPerClockOverflow = 3000 // one run in so many starts with the clock near 2^31, which takes about 2,150 Ticks
)

// A new deal's plan.
const (
	chanceOfExhaustingTries         percent = 10 // where a stage has more tries than chance would use up
	chanceOfEarlyEnd                percent = 55
	chanceOfEndingHugeChecklist     percent = 70 // as soon as every member has offered
	chanceOfBadDisclosureInLongDeal percent = 75 // of each disclosure, in a run with long checklists
)

// Which deal comes next.
const (
	chanceOfStayingAfterClose percent = 30
	chanceOfVisitingAnyDeal   percent = 4 // closed ones too
	chanceOfNewDealPerSlot    percent = 1 // for each deal that the run keeps open, on top of its chance to switch
)

// What happens to a deal.
const (
	chanceOfEnding            percent = 70 // once its plan lets it close
	chanceOfLeavingToTimeOut  percent = 20 // in place of ending it
	chanceOfEndingByRejection percent = 40 // where a rejection closes a deal
	chanceOfEndingByCloser    percent = 30 // where Refuse is not the only closer
	chanceOfConflictingJoin   percent = 50 // in a run that only mutates terms
	chanceOfClosingEarly      percent = 4  // a message is sent although it cuts a plan short
	chanceOfWaivedMessage     percent = 3  // a message is sent although a known difference will end the transcript

	// A deep state is dear to reach, so it is attacked for longer. The chance of an attack is the style's plus
	// chanceOfAttackPerDepth * (min(depth, depthCap) - neutralDepth), where depth counts the deal's changes.
	chanceOfAttackPerDepth percent = 4

	neutralDepth = 4
	depthCap     = 8
)

// What follows a message.
const (
	chanceOfLateMessage        percent = 20 // a deal that has closed is sent what it was waiting for
	chanceOfRevealingDeceptive percent = 80
	chanceOfRevealingAny       percent = 5
	chanceOfSpendingAfterPay   percent = 50
	chanceOfSpendingOtherwise  percent = 15 // after a hold or a refund

	// How many times rarer than a probe of a deal that may be corrupted each other probe is.
	rarityOfProbeAfterClose = 3
	rarityOfRoutineProbe    = 5
	rarityOfLedgerProbe     = 10
	rarityOfProbeWithNoView = 3 // the target reports no view, but a Query still shows the state
)

// Honest messages.
const (
	chanceOfFakingNotOmitting   percent = 40 // an item, in a bad disclosure
	chanceOfRetryAfterFail      percent = 50 // where a verdict may go against the audit
	chanceOfOtherSender         percent = 30 // where several roles may send a message
	chanceOfNamingFirstPayer    percent = 35 // who is the default
	chanceOfImpliedQuorum       percent = 50
	chanceOfRespelledRepeat     percent = 50
	chanceOfNewTermsToSupersede percent = 70
	chanceOfDealInOutOfChannel  percent = 30
	chanceOfDealInTick          percent = 12
	chanceOfUntimelyMessage     percent = 40 // an attack starts from any message, not the awaited one
)

// Names and terms.
const (
	chanceOfAnotherRolesName  percent = 35 // in a run whose parties are shared
	chanceOfUnusualParty      percent = 30
	chanceOfCashForEachMember percent = 90 // where a pool splits its cash, so that no share is 0
	chanceOfSharingItem       percent = 45 // a joining member lists an item that the deal has
	chanceOfOwnItem           percent = 40 // and one that it lacks
)

// Evidence.
const (
	chanceOfRelyingOnEarlier   percent = 60 // a full disclosure leaves out what passes already
	chanceOfAllStagesAtOnce    percent = 20
	chanceOfIrrelevantClaim    percent = 20
	chanceOfReplacedArtifact   percent = 12
	chanceOfItemInPartial      percent = 60
	chanceOfOtherStageItem     percent = 30 // in a partial disclosure
	chanceOfAnotherFake        percent = 50 // for each item of a long list
	chanceOfOmissionBesideFake percent = 30
)

// Attacks.
const (
	chanceOfAnotherMembersTerms percent = 30 // as the mutated terms
	chanceOfConflictingItem     percent = 45 // a join conflicts in an item, not in the shared terms
	chanceOfChangingShape       percent = 40 // mutated terms differ in their stages or their pool
	chanceOfOneLess             percent = 50 // and not one more
	chanceOfLookalikeInTerms    percent = 30
	chanceOfLookalikeSender     percent = 15
	chanceOfOutsidersOwnTerms   percent = 70
	chanceOfMutationInAnyStage  percent = 30
	chanceOfAnyResult           percent = 40 // in a verdict for the wrong stage
	chanceOfFalseFlagInAttack   percent = 25 // deceptive_alt is there, but false
	chanceOfAnotherDealsMessage percent = 50 // what is replayed is the message that another deal awaits
	chanceOfQueryingUnknownDeal percent = 20
)

// Malformed messages.
const (
	chanceOfFaultInSupersede   percent = 30 // and not in an Offer
	chanceOfFaultBesideShape   percent = 30 // where stages or a pool are a fault by themselves
	chanceOfSpoilingDefaults   percent = 45 // optional fields are spelled out first, so that they can be spoiled
	chanceOfSpoilingNewOfferID percent = 35
	chanceOfWrongType          percent = 40 // and not a bad value
	chanceOfWrongTypeAnywhere  percent = 5
)

// Other spellings of a message.
const (
	chanceOfDiscloseSpelling percent = 25
	chanceOfFalseFlag        percent = 20 // deceptive_alt is there, but false
	chanceOfOptionalVersion  percent = 15 // the optional field to spell out is protocol_version
	chanceOfKeepingInteger   percent = 25 // when the message's other numbers become floats
	chanceOfUnlistedAtTop    percent = 35 // and not in an inner object
)

// Drills.
const (
	chanceOfNearOffer          percent = 20 // a deal ends in an offer of a near amount
	chanceOfNearSettle         percent = 25
	chanceOfExponents          percent = 50 // for each message
	chanceOfOtherJSONFormat    percent = 50 // likewise
	chanceOfFundingNearMiss    percent = 50
	chanceOfOpeningBySupersede percent = 35
)

// The sizes of a deal, as {weight, value}.
var (
	stagesOrMembers  = weighted[int]{{45, 2}, {42, 3}, {9, 4}, {3, 5}, {1, 11}}
	itemsInOneStage  = weighted[int]{{5, 1}, {3, 2}, {2, 3}}
	itemsBeyondStage = weighted[int]{{6, 0}, {3, 1}, {1, 2}} // a graduated deal has one for each stage, and these
	unitsOfCash      = weighted[int64]{{3, 1}, {3, 2}, {2, 3}, {2, 4}}
)

// Values to pick from.
var (
	badDisclosureChances = []percent{0, 0, 30, 55, 75} // that a deal's disclosure misses the checklist
	lengthsAfterPrefix   = []int{0, 0, 16}             // with 0, the run only finishes the prefix's deals
	replayDistances      = []int{1, 4, 30}             // how far back a replay may reach
	hugeStepCounts       = []int64{maxCount, maxCount - 1, 1 << 16, 1 << 15, 300}
)
