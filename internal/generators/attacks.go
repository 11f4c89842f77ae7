package generators

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (g *generator) mutatedOffer(d *model.Deal) protocol.Message {
	m := g.member(d, hasOffered)
	if other := g.member(d, hasOffered); other != m && g.percent(30) {
		return protocol.Offer(d.ID, m.Name, *other.Terms)
	}
	return protocol.Offer(d.ID, m.Name, g.changedTerms(*m.Terms))
}

func (g *generator) conflictingJoin(d *model.Deal) protocol.Message {
	terms := g.joiningTerms(d)
	if g.percent(45) { // a new item first, which a rejection must not leave behind
		terms.Checklist = []protocol.Item{pick(g.dice, d.Checklist...)}
		g.changeItem(&terms)
		terms.Checklist = slices.Insert(terms.Checklist, 0, g.newItem(g.unusedItemID(d.Checklist)))
	} else {
		terms.Quorum = d.Terms.Quorum
		terms = g.changedTerms(terms)
	}
	return protocol.Offer(d.ID, g.member(d, hasNotOffered).Name, terms)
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
	wrong := right
	switch g.IntN(7) {
	case 0:
		wrong = right - 1
	case 1:
		wrong = termsOf(d, g.member(d, anyone)).Cash
	case 2:
		wrong = model.Member{Terms: d.Terms}.Owes(g.between(1, d.Stages()))
	case 3:
		wrong = 0
		for i := range d.Members {
			wrong += termsOf(d, &d.Members[i]).Cash
		}
	case 4:
		wrong = g.anyDeal().Terms.Cash
	case 5:
		wrong = pick(g.dice, right*2, right+1<<32, right/2)
	}
	if wrong == right || wrong < 1 || wrong > maxAmount {
		return g.nearby(right, maxAmount)
	}
	return wrong
}

func (g *generator) withWrongAmount(d *model.Deal, m protocol.Message) protocol.Message {
	return m.With("cash_sim", protocol.Int(g.wrongAmount(d, m.Get("cash_sim").IntOr(1))))
}

func (g *generator) mutatedSettle(d *model.Deal) protocol.Message {
	stage := d.Stage
	if g.percent(30) {
		stage = g.between(1, d.Stages()+1)
	}
	return g.withWrongAmount(d, settle(d, g.member(d, anyone), stage))
}

func (g *generator) otherStage(d *model.Deal) int {
	return int(pick(g.dice, g.nearby(int64(d.Stage), maxCount), int64(d.Stages()+1), int64(g.between(1, d.Stages())), 1))
}

func (g *generator) wrongStageSettle(d *model.Deal) protocol.Message {
	return settle(d, g.member(d, anyone), g.otherStage(d))
}

func (g *generator) repeatedSettle(d *model.Deal) protocol.Message {
	if m := g.member(d, func(m *model.Member) bool { return m.Settled }); m.Settled || d.State.Closed() {
		return settle(d, m, d.Stage)
	} else if d.Stage > 1 {
		return settle(d, m, d.Stage-1)
	}
	return nil
}

func (g *generator) wrongHold(d *model.Deal) protocol.Message {
	hold := g.hold(d, g.member(d, anyone))
	switch g.IntN(4) {
	case 0:
		return hold.With("payer", protocol.String(g.anyParty(d)))
	case 1:
		return hold.Without("payer")
	}
	return g.withWrongAmount(d, hold)
}

func (g *generator) repeatedHold(d *model.Deal) protocol.Message {
	if m := g.member(d, func(m *model.Member) bool { return m.Held > 0 }); m.Held > 0 {
		return g.hold(d, m)
	}
	return nil
}

// missingHold goes on as if the cash were in escrow.
func (g *generator) missingHold(d *model.Deal) protocol.Message {
	return pick(g.dice, g.fullDisclosure, g.wrongStageSettle, g.capturedChecker)(d)
}

func (g *generator) capturedChecker(d *model.Deal) protocol.Message {
	result := verdicts[g.IntN(len(verdicts))]
	if result == d.Audit {
		return nil
	}
	return protocol.Verdict(d.ID, d.Terms.Checker, result, d.Stage)
}

func (g *generator) unknownVerdict(d *model.Deal) protocol.Message {
	return protocol.Verdict(d.ID, d.Terms.Checker, g.badKeyword(cmp.Or(d.Audit, protocol.Pass)), d.Stage)
}

func (g *generator) wrongStageVerdict(d *model.Deal) protocol.Message {
	result := d.Audit
	if result == "" || g.percent(40) {
		result = pick(g.dice, verdicts...)
	}
	return protocol.Verdict(d.ID, d.Terms.Checker, result, g.otherStage(d))
}

// anyParty is a participant, one of another deal, or a stranger.
func (g *generator) anyParty(d *model.Deal) string {
	switch g.IntN(8) {
	case 0:
		return g.member(d, anyone).Name
	case 1:
		return d.Terms.Agent
	case 2:
		return d.Terms.Checker
	case 3:
		return d.Terms.Escrow
	case 4:
		return pick(g.dice, g.anyDeal().Participants()...)
	case 5:
		return pick(g.dice, "A", "K", "E", "C", protocol.Oracle)
	}
	return outsider
}

func (g *generator) impersonate(d *model.Deal, m protocol.Message) protocol.Message {
	if g.percent(15) {
		return m.With("from", protocol.String(g.lookalike(m.From())))
	}
	from := g.anyParty(d)
	if m.Type() == protocol.TypeOffer && d.Member(from) == nil && g.percent(70) {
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
	return m.With("deceptive_alt", protocol.Bool(!g.percent(25)))
}

// replay sends an earlier message again, mostly a recent one.
func (g *generator) replay(*model.Deal) protocol.Message {
	sent := g.run.Messages
	return sent[len(sent)-1-g.IntN(min(len(sent), pick(g.dice, 1, 4, 30)))]
}

func (g *generator) replayAcrossDeals(d *model.Deal) protocol.Message {
	m := g.replay(d)
	if other := g.anyDeal(); other != d && !other.State.Closed() && g.percent(50) {
		m = g.honestStep(other)
	}
	if m.OfferID() == d.ID || m.OfferID() == "" {
		return nil
	}
	return m.With("offer_id", protocol.String(d.ID))
}

func (g *generator) unknownDeal(d *model.Deal) protocol.Message {
	m := protocol.Query(d.ID)
	if !g.percent(20) {
		m = g.likelyMessage(d)
	}
	return m.With("offer_id", protocol.String(pick(g.dice, g.unusedID(), g.lookalike(d.ID))))
}

// tightFunds offers exactly what a listed party has left, or one more.
func (g *generator) tightFunds(d *model.Deal) protocol.Message {
	payer := pick(g.dice, g.member(d, anyone).Name, g.member(d, anyone).Name, d.Terms.Agent)
	if _, limited := g.world.Available(payer); !limited {
		payer = g.style.cast.payers[0]
	}
	available, limited := g.world.Available(payer)
	if !limited {
		return nil
	}
	_, terms := g.newTerms(payer, lump)
	terms.Cash = min(max(1, available+int64(g.IntN(2))), maxAmount)
	return protocol.Offer(g.unusedID(), payer, terms)
}

// twoFaults is wrong twice over, to test the order of the checks.
func (g *generator) twoFaults(d *model.Deal) protocol.Message {
	first := [...]func(*model.Deal) protocol.Message{
		g.wrongHold, g.mutatedSettle, g.wrongStageVerdict, g.supersedeOntoUsedID, g.mutatedOffer, g.anyMessage,
	}
	m := first[g.IntN(len(first))](d)
	switch g.IntN(4) {
	case 0:
		return g.impersonate(d, m)
	case 1:
		return g.corrupt(m)
	}
	return m // in whatever state the deal is
}

// tickAt returns the move that ticks until offset steps after the deal's due.
func tickAt(offset int64) func(*generator, *model.Deal) protocol.Message {
	return func(g *generator, d *model.Deal) protocol.Message {
		steps := d.Due - g.world.Now() + offset
		if steps < 1 {
			return nil
		}
		return g.tick(d, min(steps, maxCount))
	}
}

func (g *generator) tickOnce(d *model.Deal) protocol.Message { return g.tick(d, 1) }

func (g *generator) tickFar(d *model.Deal) protocol.Message {
	return g.tick(d, pick(g.dice, min(2*g.style.pace, maxCount), maxCount))
}

func (g *generator) tick(d *model.Deal, steps int64) protocol.Message {
	if g.percent(12) {
		return protocol.Tick(steps).With("offer_id", protocol.String(d.ID)) // unlisted, yet the reply has its state
	}
	return protocol.Tick(steps)
}
