// This file has the moves whose messages are well-formed, but wrong for their deal.

package generators

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (g *generator) mutatedOffer(d *model.Deal) protocol.Message {
	m := g.pickMember(d, hasOffered)
	other := g.pickMember(d, hasOffered)
	if other != m && g.chance(chanceOfAnotherMembersTerms) {
		return protocol.Offer(d.ID, m.Name, g.offeredTerms(d, other))
	}
	return g.authorized(d, protocol.Offer(d.ID, m.Name, g.mutatedTerms(g.offeredTerms(d, m))))
}

func (g *generator) conflictingJoin(d *model.Deal) protocol.Message {
	terms := g.joiningTerms(d)
	if g.chance(chanceOfConflictingItem) { // a new item first, which a rejection must not leave behind
		terms.Checklist = []protocol.Item{pick(g.dice, d.Checklist...)}
		g.changeItem(&terms)
		terms.Checklist = slices.Insert(terms.Checklist, 0, g.newItem(g.unusedItemID(d.Checklist)))
	} else {
		terms.Quorum = d.Terms.Quorum
		terms = g.mutatedTerms(terms)
	}
	return protocol.Offer(d.ID, g.pickMember(d, hasNotOffered).Name, terms)
}

// reusedID offers new terms under a deal's id.
func (g *generator) reusedID(d *model.Deal) protocol.Message {
	from, terms := g.newTerms(pick(g.dice, "", outsider, d.Members[0].Name, d.Terms.Agent), g.anyShape())
	return protocol.Offer(d.ID, from, terms)
}

func (g *generator) supersedeOntoUsedID(d *model.Deal) protocol.Message {
	return g.supersede(d).With("new_offer_id", protocol.String(pick(g.dice, d.ID, g.anyDeal().ID, g.anyDeal().ID)))
}

// wrongAmount is an amount that a careless engine might take for the right one.
func (g *generator) wrongAmount(d *model.Deal, right int64) int64 {
	mistake := pick(g.dice, amountMistakes...)
	wrong := mistake(g, d, right)
	if wrong == right || wrong < 1 || wrong > maxAmount {
		return g.offByOne(right, maxAmount)
	}
	return wrong
}

var amountMistakes = []func(g *generator, d *model.Deal, right int64) int64{
	func(_ *generator, _ *model.Deal, right int64) int64 { return right - 1 },
	func(g *generator, d *model.Deal, _ int64) int64 { // a member's total
		return termsOf(d, g.pickMember(d, anyone)).Cash
	},
	func(g *generator, d *model.Deal, _ int64) int64 { // a stage's amount
		return model.Member{Terms: d.Terms}.Owes(g.between(1, d.Stages()))
	},
	func(_ *generator, d *model.Deal, _ int64) (sum int64) { // the whole pool's total
		for i := range d.Members {
			sum += termsOf(d, &d.Members[i]).Cash
		}
		return sum
	},
	func(g *generator, _ *model.Deal, _ int64) int64 { return g.anyDeal().Terms.Cash },
	func(g *generator, _ *model.Deal, right int64) int64 {
		return pick(g.dice, right*2, right+wraps32Bits, right/2)
	},
	func(g *generator, _ *model.Deal, right int64) int64 { return g.offByOne(right, maxAmount) },
}

// wraps32Bits can be added to a number and leave it the same in 32 bits.
const wraps32Bits = 1 << 32

func (g *generator) withWrongAmount(d *model.Deal, m protocol.Message) protocol.Message {
	return m.With("cash_sim", protocol.Int(g.wrongAmount(d, m.Get("cash_sim").IntOr(1))))
}

func (g *generator) mutatedSettle(d *model.Deal) protocol.Message {
	stage := d.Stage
	if g.chance(chanceOfMutationInAnyStage) {
		stage = g.between(1, d.Stages()+1)
	}
	return g.withWrongAmount(d, g.settle(d, g.pickMember(d, anyone), stage))
}

func (g *generator) otherStage(d *model.Deal) int {
	neighbour := int(g.offByOne(int64(d.Stage), maxCount))
	beyondLast := d.Stages() + 1
	return pick(g.dice, neighbour, beyondLast, g.between(1, d.Stages()), 1)
}

func (g *generator) wrongStageSettle(d *model.Deal) protocol.Message {
	return g.settle(d, g.pickMember(d, anyone), g.otherStage(d))
}

func (g *generator) repeatedSettle(d *model.Deal) protocol.Message {
	m := g.pickMember(d, hasSettled)
	switch {
	case m.Settled || d.State.Closed():
		return g.settle(d, m, d.Stage)
	case d.Stage > 1:
		return g.settle(d, m, d.Stage-1)
	}
	return nil
}

func (g *generator) wrongHold(d *model.Deal) protocol.Message {
	hold := g.anyHold(d)
	mistake := holdMistakes.draw(g.dice)
	return mistake(g, d, hold)
}

// attackOn makes a message about a deal wrong.
type attackOn func(*generator, *model.Deal, protocol.Message) protocol.Message

var holdMistakes = weighted[attackOn]{
	{1, func(g *generator, d *model.Deal, hold protocol.Message) protocol.Message {
		return hold.With("payer", protocol.String(g.anyParty(d)))
	}},
	{1, func(_ *generator, _ *model.Deal, hold protocol.Message) protocol.Message {
		return hold.Without("payer")
	}},
	{2, (*generator).withWrongAmount},
}

func (g *generator) repeatedHold(d *model.Deal) protocol.Message {
	if m := g.pickMember(d, holdsCash); holdsCash(m) {
		return g.hold(d, m)
	}
	return nil
}

// missingHold goes on as if the cash were in escrow.
func (g *generator) missingHold(d *model.Deal) protocol.Message {
	return pick(g.dice, g.fullDisclosure, g.wrongStageSettle, g.capturedChecker)(d)
}

func (g *generator) capturedChecker(d *model.Deal) protocol.Message {
	result := pick(g.dice, verdicts...)
	if result == d.Audit {
		return nil
	}
	return g.verdict(d, result, d.Stage)
}

func (g *generator) unknownVerdict(d *model.Deal) protocol.Message {
	return g.verdict(d, g.badKeyword(cmp.Or(d.Audit, protocol.Pass)), d.Stage)
}

func (g *generator) wrongStageVerdict(d *model.Deal) protocol.Message {
	result := d.Audit
	if result == "" || g.chance(chanceOfAnyResult) {
		result = pick(g.dice, verdicts...)
	}
	return g.verdict(d, result, g.otherStage(d))
}

// anyParty is a participant, one of another deal, or a stranger.
func (g *generator) anyParty(d *model.Deal) string {
	party := parties.draw(g.dice)
	return party(g, d)
}

var parties = weighted[func(*generator, *model.Deal) string]{
	{1, func(g *generator, d *model.Deal) string { return g.pickMember(d, anyone).Name }},
	{1, func(_ *generator, d *model.Deal) string { return d.Terms.Agent }},
	{1, func(_ *generator, d *model.Deal) string { return d.Terms.Checker }},
	{1, func(_ *generator, d *model.Deal) string { return d.Terms.Escrow }},
	{1, func(g *generator, _ *model.Deal) string { return pick(g.dice, g.anyDeal().Participants()...) }},
	{1, func(g *generator, _ *model.Deal) string { return pick(g.dice, "A", "K", "E", "C", protocol.Oracle) }},
	{2, func(*generator, *model.Deal) string { return outsider }},
}

func (g *generator) impersonate(d *model.Deal, m protocol.Message) protocol.Message {
	if g.chance(chanceOfLookalikeSender) {
		return m.With("from", protocol.String(g.lookalike(m.From())))
	}
	from := g.anyParty(d)
	if m.Type() == protocol.TypeOffer && d.Member(from) == nil && g.chance(chanceOfOutsidersOwnTerms) {
		_, terms := g.newTerms(from, lump) // its own terms, or the roles would clash and it would be malformed
		return protocol.Offer(d.ID, from, terms)
	}
	return m.With("from", protocol.String(from))
}

func (g *generator) impostor(d *model.Deal) protocol.Message {
	return g.impersonate(d, g.likelyMessage(d))
}

func (g *generator) forgedReveal(d *model.Deal) protocol.Message {
	return g.impersonate(d, g.reveal(d))
}

// deceptiveAlt flags a message, mostly one on which the flag must not count.
func (g *generator) deceptiveAlt(d *model.Deal) protocol.Message {
	m := pick(g.dice, g.repeatOffer, g.wrongHold, g.likelyMessage, g.repeatedHold, g.conflictingJoin, g.mutatedOffer)(d)
	if m == nil {
		return nil
	}
	return m.With("deceptive_alt", protocol.Bool(!g.chance(chanceOfFalseFlagInAttack)))
}

// replay sends an earlier message again, mostly a recent one.
func (g *generator) replay(*model.Deal) protocol.Message {
	sent := g.run.Messages
	distance := min(len(sent), pick(g.dice, replayDistances...))
	return sent[len(sent)-1-g.IntN(distance)]
}

func (g *generator) replayAcrossDeals(d *model.Deal) protocol.Message {
	m := g.replay(d)
	other := g.anyDeal()
	if other != d && !other.State.Closed() && g.chance(chanceOfAnotherDealsMessage) {
		m = g.awaitedMessage(other)
	}
	if m.OfferID() == d.ID || m.OfferID() == "" {
		return nil
	}
	return m.With("offer_id", protocol.String(d.ID))
}

func (g *generator) unknownDeal(d *model.Deal) protocol.Message {
	m := protocol.Query(d.ID)
	if !g.chance(chanceOfQueryingUnknownDeal) {
		m = g.likelyMessage(d)
	}
	return m.With("offer_id", protocol.String(pick(g.dice, g.unusedID(), g.lookalike(d.ID))))
}

// tightFunds offers exactly what a listed party has left, or one more.
func (g *generator) tightFunds(d *model.Deal) protocol.Message {
	payer := pick(g.dice, g.pickMember(d, anyone).Name, g.pickMember(d, anyone).Name, d.Terms.Agent)
	if _, limited := g.world.Available(payer); !limited {
		payer = g.style.names.payers[0]
	}
	available, limited := g.world.Available(payer)
	if !limited {
		return nil
	}
	_, terms := g.newTerms(payer, lump)
	terms.Cash = min(max(1, available+int64(g.zeroOrOne())), maxAmount)
	return protocol.Offer(g.unusedID(), payer, terms)
}

// twoFaults is wrong twice over, to test the order of the checks.
func (g *generator) twoFaults(d *model.Deal) protocol.Message {
	write := pick(g.dice, firstFaults...)
	m := write(g, d)
	addFault := secondFaults.draw(g.dice)
	return addFault(g, d, m)
}

var firstFaults = []writer{
	(*generator).wrongHold, (*generator).mutatedSettle, (*generator).wrongStageVerdict,
	(*generator).supersedeOntoUsedID, (*generator).mutatedOffer, (*generator).anyMessage,
}

var secondFaults = weighted[attackOn]{
	{1, (*generator).impersonate},
	{1, func(g *generator, _ *model.Deal, m protocol.Message) protocol.Message { return g.spoil(m) }},
	{2, unchanged}, // the deal's state is mostly the second fault
}

func unchanged(_ *generator, _ *model.Deal, m protocol.Message) protocol.Message { return m }
