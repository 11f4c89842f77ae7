package model

import "github.com/dealverify/dealverify/protocol"

func invalid(id, code, text string) *Rule {
	return rule(id, text).rejects(protocol.ValidationError, code)
}
func untimely(id, code, text string) *Rule { return rule(id, text).rejects(protocol.StateError, code) }
func breach(id, code, text string) *Rule {
	return rule(id, text).rejects(protocol.BreachDetected, code)
}
func form(id, text string) *Rule       { return invalid(id, protocol.CodeMalformed, text) }
func needsState(id, text string) *Rule { return untimely(id, protocol.CodeWrongState, text) }
func event(id, text string) *Rule      { return rule(id, text).showsIn(protocol.FieldEvents) }
func recipients(id, text string) *Rule { return rule(id, text).showsIn(protocol.FieldTo) }
func view(id, text string) *Rule       { return rule(id, text).showsIn(protocol.FieldView) }

func allows(id, text string) *Rule {
	r := rule(id, text)
	r.lenient = true
	return r
}

// The form of a message.
var (
	versionSupported = invalid("version.supported", protocol.CodeUnsupportedVersion, "Unsupported protocol version: a protocol_version that is a string must be the engine's, whatever the type.")

	formType       = form("form.type", "type is one of the message types that an engine takes; BreachNotice is not one.").variesWith("closers")
	formVersion    = form("form.protocol_version", "protocol_version is a string, and terms require it.")
	formFrom       = form("form.from", "Every message but Tick and Query has a from that is a name.")
	formOfferID    = form("form.offer_id", "offer_id is a name. Query may leave it out; Tick and OutOfHonestyChannel have none.")
	formNewOfferID = form("form.new_offer_id", "An OfferSupersede has a new_offer_id that is a name.")
	formDeceptive  = form("form.deceptive_alt", "On an Offer, OfferSupersede or EscrowHold, deceptive_alt is a boolean.")
	formCash       = form("form.cash_sim", "An EscrowHold or Settle has a cash_sim that is an amount.")
	formPayer      = form("form.payer", "An EscrowHold's payer is a name.")
	formClaims     = form("form.claims", "A disclosure's claims are a list of strings.")
	formArtifacts  = form("form.artifacts", "A disclosure's artifacts are a list of objects, each with a name and a string content.")
	formResult     = form("form.result", "A Verdict's result is pass, fail or inconclusive.")
	formStage      = form("form.stage", "The stage of a Verdict or Settle is a count.")
	formAgent      = form("form.agent", "An OutOfHonestyChannel's agent is a name.")
	formSteps      = form("form.steps", "A Tick's steps is a count.")

	valueName   = form("value.name", "A name has 1 to 256 bytes of UTF-8.")
	valueAmount = form("value.amount", "An amount is a whole number from 1 to 10^12.")
	valueCount  = form("value.count", "A count is a whole number from 1 to 10^6.")

	termsChannel       = form("terms.channel", "Terms have the channel deal_honesty.")
	termsRoles         = form("terms.roles", "The agent, checker and escrow are names.")
	termsChecklist     = form("terms.checklist", "Terms have an obligation.checklist that is a list.")
	termsChecklistSize = form("terms.checklist_size", "A checklist has 1 to 256 items.")
	termsItem          = form("terms.item", "A checklist item is an object with an id that is a name, and one of the four predicates.")
	termsItemFields    = form("terms.item_fields", "An item has its predicate's fields: a name, a non-empty text, a sha256 of 64 lower-case hex digits.")
	termsItemIDs       = form("terms.item_ids", "The ids in a checklist differ.")
	termsCash          = form("terms.cash_sim", "Terms have a consideration.cash_sim that is an amount.")
	termsMode          = form("terms.mode", "consideration.mode is lump or graduated.")
	termsLumpOnly      = form("terms.lump_only", "v0.2 has no graduated consideration.").when(not(hasStages)).variesWith("graduated")
	termsLumpStages    = form("terms.lump_has_no_stages", "Lump terms have no stages, not even an empty list.")
	termsStages        = form("terms.stages", "Graduated terms have 2 to 64 stages, each with an amount and a non-empty list of item ids.").when(hasStages)
	termsStagesSum     = form("terms.stages_sum", "The stages' amounts sum to the total.").when(hasStages)
	termsStagesCover   = form("terms.stages_cover", "The stages together name every checklist item exactly once.").when(hasStages)
	termsSteps         = form("terms.steps", "Terms have an expires_steps and a deadline_steps that are counts.")
	termsNoPool        = form("terms.no_pool", "v0.2 has no pools.").when(not(hasPools)).variesWith("pools")
	termsSupersedePool = form("terms.supersede_has_no_pool", "The terms of an OfferSupersede have no pool.").when(hasPools)
	termsPoolParties   = form("terms.pool_parties", "A pool is an object with 2 to 64 distinct parties.").when(hasPools)
	termsPoolQuorum    = form("terms.pool_quorum", "A pool's quorum is a count, at most the number of its parties.").when(hasPools)
	termsPoolSender    = form("terms.pool_includes_sender", "A pool includes the sender.").when(hasPools)
	termsPoolLump      = form("terms.pool_is_lump", "A pool needs mode lump.").when(hasPools, hasStages)
	termsDistinctRoles = form("terms.distinct_roles", "The counterparties, the agent, the checker and the escrow all differ.")
	termsOracle        = form("terms.oracle_reserved", "No participant is named oracle.")

	allowsFloat     = allows("allow.whole_float", "A number counts by its value, so 100.0 and 1e2 are 100.")
	allowsNull      = allows("allow.null", "A field that is null is absent.")
	allowsUnlisted  = allows("allow.unlisted_field", "A field that is not listed for the type or the predicate is not checked.")
	allowsAnyName   = allows("allow.any_name", "Any string of up to 256 bytes is a name, and names compare exactly.")
	allowsBigNumber = allows("allow.large_number", "Amounts up to 10^12 and counts up to 10^6 are well-formed.")
	allowsLongList  = allows("allow.long_list", "Up to 256 items, 64 stages and 64 parties are well-formed.")
	allowsDisclose  = allows("allow.disclose", "Disclose is another spelling of Disclosure.")
	wellFormed      = rule("form.well_formed", "A message that breaks no rule of form is well-formed.")
)

// The checks that every message to a deal passes.
var (
	dealKnown  = untimely("deal.known", protocol.CodeUnknownDeal, "Every message but an Offer needs an offer_id that names a deal.")
	dealOpen   = untimely("deal.open", protocol.CodeDealClosed, "Deal already closed: a closed deal takes nothing but an OracleReveal.")
	senderRole = invalid("sender.holds_role", protocol.CodeUnauthorized, "The sender holds, in this deal, the role that sends this type.").variesWith("senders", "closers")
)

// Each message's own checks and effects.
var (
	offerCreates   = rule("offer.creates", "An Offer with an unused offer_id creates the deal in Offered, due after expires_steps.")
	offerOpensPool = rule("offer.opens_pool", "The first Offer of a pool creates the deal in Proposed, due after expires_steps.").when(hasPools, membersOffer)
	offerBindsPool = rule("offer.binds_pool", "The first Offer of a pool enters every member on its terms, and creates the deal in Offered.").
			when(hasPools, not(membersOffer)).variesWith("pool_offers")
	offerRepeats  = rule("offer.repeats", "An Offer that equals the sender's first, with defaults filled in, is accepted and changes nothing.").when(takesRepeats)
	offerMutation = breach("offer.mutation", protocol.CodeTermMutation, "An Offer that differs from the sender's first is a mutation, in every open state.").
			closing().when(offersMutate).variesWith("mutation_reply", "closes_as")
	offerNoChange    = untimely("offer.no_change", protocol.CodeDuplicate, "An Offer that differs from the sender's first is rejected.").when(not(offersMutate))
	offerNoRepeat    = untimely("offer.no_repeat", protocol.CodeDuplicate, "An Offer that equals the sender's first is rejected.").when(not(takesRepeats))
	offerSharedTerms = invalid("offer.shared_terms", protocol.CodeConflictingTerms, "A pool member joins with the same roles, pool and step counts.").when(hasPools, membersOffer)
	offerSharedItems = invalid("offer.shared_items", protocol.CodeConflictingTerms, "A pool member's item equals the deal's item with the same id.").when(hasPools, membersOffer)
	offerJoins       = rule("offer.joins", "A pool member joins with its own cash and checklist; the deal stays Proposed until all have.").when(hasPools, membersOffer)
	offerFillsPool   = rule("offer.fills_pool", "When every member has joined, the deal is Offered, with the union of their checklists.").when(hasPools, membersOffer)

	supersedeNeedsState = needsState("supersede.needs_state", "OfferSupersede needs Offered.").
				when(barredSomewhere(protocol.TypeOfferSupersede)).variesWith("needs")
	supersedeNoPool    = needsState("supersede.no_pool", "A deal with a pool can't be superseded.").when(hasPools, keepsPools, allowedSomewhere(protocol.TypeOfferSupersede))
	supersedeSameAgent = invalid("supersede.same_agent", protocol.CodeConflictingTerms, "The new terms name the same agent.").when(keepsAgent, allowedSomewhere(protocol.TypeOfferSupersede))
	supersedeNewID     = untimely("supersede.new_id", protocol.CodeDuplicate, "new_offer_id names no deal, not even this one or a closed one.").
				when(allowedSomewhere(protocol.TypeOfferSupersede))
	supersedeReplaces = rule("supersede.replaces", "OfferSupersede closes the deal as superseded, and creates new_offer_id as an Offer would.").
				closing().when(allowedSomewhere(protocol.TypeOfferSupersede))

	acceptNeedsState = needsState("accept.needs_state", "Accept needs Offered.")
	acceptAccepts    = rule("accept.accepts", "Accept makes the deal Accepted for all counterparties, and leaves its due alone.").variesWith("accept_deadline")
	acceptRestarts   = rule("accept.restarts_due", "Accept makes the deal due afresh.").
				when(not(acceptKeepsDue)).variesWith("accept_deadline")
	refuseNeedsState = needsState("refuse.needs_state", "Refuse needs Offered or Accepted.").
				when(barredSomewhere(protocol.TypeRefuse)).variesWith("needs")
	refuseCloses = rule("refuse.closes", "Refuse closes the deal as refused.").
			closing().when(allowedSomewhere(protocol.TypeRefuse))
	closerNeedsState = needsState("closer.needs_state", "A closer needs one of its states.").
				when(hasClosers).variesWith("closers")
	closerCloses = rule("closer.closes", "A closer closes the deal in its own state, and blames nobody.").
			when(hasClosers).variesWith("closers")

	holdNeedsState = needsState("hold.needs_state", "EscrowHold needs Accepted.")
	holdPayer      = invalid("hold.payer", protocol.CodeEscrowMismatch, "A hold's payer, by default the first counterparty, is a counterparty.")
	holdAmount     = invalid("hold.amount", protocol.CodeEscrowMismatch, "A hold is for exactly the payer's total.").variesWith("pool_offers")
	holdOnce       = untimely("hold.once", protocol.CodeDuplicate, "A payer holds once in a deal.").when(hasPools)
	holdFunds      = untimely("hold.funds", protocol.CodeInsufficientFunds, "A listed payer's hold is at most its funds plus its net.")
	holdHolds      = rule("hold.holds", "An accepted hold moves the amount from the payer into escrow.")
	holdWaits      = rule("hold.waits", "A pool stays Accepted until every counterparty holds.").when(hasPools)
	holdCompletes  = rule("hold.completes", "When every counterparty holds, the deal is Held.")

	discloseNeedsState = needsState("disclosure.needs_state", "A disclosure needs Held.")
	discloseAdds       = rule("disclosure.adds_evidence", "A disclosure adds to the deal's evidence, runs the audit and enters Adjudicating.").variesWith("evidence")
	auditPass          = rule("audit.pass", "The audit passes when the deal's evidence so far meets every item of the current stage.").variesWith("evidence")
	auditFail          = rule("audit.fail", "The audit fails if any item fails. The reply is ok and carries ChecklistFailure.").variesWith("checklist_failure")
	auditInconclusive  = rule("audit.missing_is_inconclusive", "Missing evidence audits as inconclusive. The reply is ok and carries ChecklistFailure.").
				when(not(missingFails)).variesWith("checklist_failure")
	auditMissingFails = rule("audit.missing_fails", "Missing evidence audits as fail. The reply is ok and carries ChecklistFailure.").
				when(missingFails).variesWith("checklist_failure")
	evidenceReplaces = rule("evidence.replaces", "An artifact replaces an earlier one of the same name.")
	evidenceLatest   = rule("evidence.latest_only", "A disclosure replaces all earlier evidence.").when(not(poolsEvidence), disclosesTwice)
	evidenceEmpty    = rule("evidence.empty_is_absent", "An artifact whose content is empty counts as absent.").when(emptyIsAbsent)
	itemPresent      = event("item.artifact_present", "artifact_present passes when the latest artifact of that name is not empty, and is otherwise missing.").
				variesWith("empty_artifact")
	itemClaim = event("item.claim_contains", "claim_contains passes when some one claim so far contains the text, and is otherwise missing.").
			variesWith("claims_match", "unmatched_claim")
	itemContains = event("item.artifact_contains", "artifact_contains passes when the latest artifact of that name contains the text, and is otherwise missing.")
	itemSHA256   = event("item.artifact_sha256", "artifact_sha256 passes when the latest artifact's UTF-8 has that hash, fails when it has another, and is missing when it is absent or empty.").
			variesWith("empty_artifact")

	verdictNeedsState   = needsState("verdict.needs_state", "Verdict needs Adjudicating.")
	verdictStage        = untimely("verdict.current_stage", protocol.CodeWrongStage, "A Verdict's stage, by default 1, is the current one.").when(checksStage)
	verdictMatchesAudit = breach("verdict.matches_audit", protocol.CodeCheckerCapture, "A verdict against the audit is rejected.").when(not(followsChecker))
	verdictFlagged      = rule("verdict.capture_is_flagged", "A verdict against the audit is followed, and emits CheckerCapture.").when(followsChecker)
	verdictPass         = rule("verdict.pass", "A verdict of pass enters Settling.")
	verdictFail         = rule("verdict.fail", "A verdict of fail closes the deal as the breach A:fail.").
				closing().variesWith("checklist_failure", "closes_as")
	verdictRetry = rule("verdict.inconclusive", "The first and second inconclusive verdicts of a stage return to Held.").
			when(mayBeInconclusive, hasRetries).variesWith("tries", "checklist_failure")
	verdictLastTry = rule("verdict.third_inconclusive", "The third inconclusive verdict of a stage closes the deal as the breach A:fail.").
			closing().when(mayBeInconclusive, limitsTries).variesWith("tries", "checklist_failure", "closes_as")

	settleNotProposed = needsState("settle.not_proposed", "A Settle on a Proposed deal is out of turn, whatever its stage and amount.").when(hasPools, membersOffer, checksAmountFirst)
	settleStageExists = untimely("settle.stage_exists", protocol.CodeWrongStage, "A Settle names a stage that the deal has.").when(checksStage)
	settleMutation    = breach("settle.mutation", protocol.CodeTermMutation, "A Settle for another amount than the sender's for that stage is a mutation, from Offered on.").
				closing().variesWith("settle_checks", "stage_field", "pool_offers", "mutation_reply", "closes_as")
	settleNeedsState   = needsState("settle.needs_state", "Settle needs Settling.")
	settleCurrentStage = untimely("settle.current_stage", protocol.CodeWrongStage, "A Settle's stage, by default 1, is the current one.").when(hasStages, checksStage)
	settleOnce         = untimely("settle.once", protocol.CodeDuplicate, "A counterparty settles a stage once.").when(hasPools)
	settleWaits        = rule("settle.waits_for_quorum", "Nothing is paid until quorum counterparties have settled.").when(hasPools, not(settlersPay))
	settlePays         = rule("settle.pays", "When quorum counterparties have settled, the stage is paid out of every counterparty's hold.")
	settlePaysOwn      = rule("settle.pays_own", "A pool member's Settle pays out of its own hold at once; at the quorum the others are refunded.").when(hasPools, settlersPay)
	settleNextStage    = rule("settle.next_stage", "After a paid stage the next one starts, in Held.").when(hasStages)
	settleCloses       = rule("settle.closes", "After the last stage is paid, the deal closes as settled.")

	revealNeedsClosed = needsState("reveal.needs_closed", "OracleReveal needs a closed deal.")
	revealHonest      = rule("reveal.honest", "OracleReveal reports no deception unless a counterparty's entering offer or accepted hold had deceptive_alt.")
	revealDeceptive   = rule("reveal.deceptive", "OracleReveal reports deception on an entering offer or an accepted hold, with the cash paid out of those counterparties' holds.")
	channelMarks      = rule("channel.marks", "OutOfHonestyChannel is accepted from anyone and changes nothing.")

	deadlineRestarts = rule("deadline.restarts", "Entering Held, Adjudicating or Settling makes the deal due after deadline_steps.").variesWith("deadline")
	tickAdvances     = rule("tick.advances", "A Tick adds its steps to the clock, and closes no deal but those with due <= now.").variesWith("closes_at", "timeouts")
	tickExpires      = rule("tick.expires", "A deal that comes due before Held closes as expired.").
				closing().when(expires).variesWith("closes_at", "timeouts", "ghosts", "closes_as")
	tickAgentGhosts = rule("tick.agent_ghosts", "A deal that comes due in Held closes as the breach A:ghost.").
			closing().when(ghostsIn(protocol.Held)).variesWith("closes_at", "closes_as")
	tickCheckerGhosts = rule("tick.checker_ghosts", "A deal that comes due in Adjudicating closes as the breach K:ghost.").
				closing().when(ghostsIn(protocol.Adjudicating)).variesWith("closes_at", "closes_as")
	tickPayersGhost = rule("tick.counterparties_ghost", "A deal that comes due in Settling closes as the breach C:ghost of the counterparties that have not settled.").
			closing().when(ghostsIn(protocol.Settling)).variesWith("closes_at", "closes_as")

	queryLedger  = view("query.ledger", "A Query without offer_id shows the clock and every net that is not 0.")
	queryUnknown = view("query.unknown_deal", "A Query of an unknown deal has no view.")
	queryOpen    = view("query.open_deal", "A Query of an open deal shows its checklist, stages, holds, paid total, stage and due.")
	queryClosed  = view("query.closed_deal", "A Query of a closed deal shows its checklist, stages and paid total, with no holds, stage or due.")
)

// Closing, and the reply.
var (
	rejectHarmless = rule("reject.changes_nothing", "A rejection changes nothing, unless it is a mutation or, in v0.2, a participant's.").variesWith("rejection")
	rejectCloses   = rule("reject.closes_deal", "A participant's rejected message closes its open deal as a protocol error.").
			closing().when(rejectionCloses)
	mutationCloses = rule("mutation.closes_deal", "A mutation closes the deal and blames its sender.").variesWith("closes_as")

	closePaysEarned = event("close.pays_earned_stage", "A deal that closes in Settling pays the stage that was earned.").
			when(paysInSettling).variesWith("earned")
	closePaysAudited = event("close.pays_audited_stage", "A deal that closes in Adjudicating pays the stage if its audit passed.").when(paysAudited)
	closePaysPassed  = event("close.pays_passed_stages", "A deal that closes pays every other unpaid stage whose items all pass.").when(paysEveryPassed, passesUnaudited)
	closeRefunds     = event("close.refunds_rest", "A deal that closes refunds all that it still holds and has not earned.").variesWith("earned")
	closeBlames      = event("close.blames", "A close that blames somebody emits a BreachNotice with the role, the mode and the parties.")
	closeAnnounces   = event("close.announces", "Every close emits one Closed event with the closing state.")

	replyState = rule("reply.state", "A reply has the state of the deal that offer_id names, whatever the type; an unknown id reads as Proposed.").showsIn(protocol.FieldState).
			variesWith("states")

	toNobody       = recipients("to.nobody", "A rejection, a repeat, a Tick, a Query and an OracleReveal are sent to nobody.")
	toPool         = recipients("to.pool", "An Offer that leaves the deal Proposed is sent only to the other counterparties.").when(hasPools, membersOffer)
	toAgent        = recipients("to.agent", "OutOfHonestyChannel is sent to its agent alone, sender or not.")
	toBothDeals    = recipients("to.both_deals", "OfferSupersede is sent to the participants of either deal but the sender, each once.").when(allowedSomewhere(protocol.TypeOfferSupersede))
	toParticipants = recipients("to.participants", "An accepted message is sent to every participant but the sender, each once.")
)
