// This file has the moves whose messages are right, or would be at some other time.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Next is [NextIn] for the versions' own rules, which agree on it.
func Next(d *model.Deal) protocol.Message { return NextIn(protocol.Init{}.Rules(), d) }

// NextIn returns the plainest message that takes an open deal one step towards settlement.
func NextIn(dialect *protocol.Dialect, d *model.Deal) protocol.Message {
	g := plainest(dialect)
	if d.State == protocol.Proposed {
		return protocol.Offer(d.ID, g.pickMember(d, hasNotOffered).Name, *d.Terms)
	}
	return g.awaitedMessage(d)
}

// plainest is a generator whose every choice is 0. It has no run, so it can only write honest messages.
func plainest(dialect *protocol.Dialect) *generator {
	return &generator{dice: dice{Bytes(nil)}, dialect: dialect}
}

// advance is the awaited message, except that a disclosure may miss the checklist, so that the stage needs several tries.
func (g *generator) advance(d *model.Deal) protocol.Message {
	p := g.planOf(d.ID)
	disclosesBadly := g.chance(p.badDisclosureChance)
	switch {
	case d.State == protocol.Held && p.forcedRetries > 0:
		return g.disclose(d, disclosure{})
	case d.State == protocol.Adjudicating && p.forcedRetries > 0:
		return g.verdict(d, protocol.Inconclusive, d.Stage)
	case d.State == protocol.Held && disclosesBadly && g.chance(chanceOfFakingNotOmitting):
		return g.fakeDisclosure(d)
	case d.State == protocol.Held && disclosesBadly:
		return g.partialDisclosure(d)
	case d.State == protocol.Adjudicating && g.followsCapturedVerdict():
		// Where no audit is inconclusive, this is the only way to another try.
		if disclosesBadly || d.Audit == protocol.Fail && g.chance(chanceOfRetryAfterFail) {
			return g.verdict(d, protocol.Inconclusive, d.Stage)
		}
	}
	return g.awaitedMessage(d)
}

// awaitedMessage takes an open deal one step towards settlement.
func (g *generator) awaitedMessage(d *model.Deal) protocol.Message {
	switch d.State {
	case protocol.Proposed:
		return protocol.Offer(d.ID, g.pickMember(d, hasNotOffered).Name, g.joiningTerms(d))
	case protocol.Offered:
		return g.accept(d)
	case protocol.Accepted:
		return g.hold(d, g.pickMember(d, holdsNothing))
	case protocol.Held:
		return g.fullDisclosure(d)
	case protocol.Adjudicating:
		return g.verdict(d, d.Audit, d.Stage)
	case protocol.Settling:
		return g.settle(d, g.pickMember(d, hasNotSettled), d.Stage)
	}
	return nil
}

func hasNotOffered(m *model.Member) bool { return m.Terms == nil }
func hasOffered(m *model.Member) bool    { return m.Terms != nil }
func holdsNothing(m *model.Member) bool  { return m.Held == 0 }
func holdsCash(m *model.Member) bool     { return m.Held > 0 }
func hasNotSettled(m *model.Member) bool { return !m.Settled }
func hasSettled(m *model.Member) bool    { return m.Settled }
func anyone(*model.Member) bool          { return true }

// pickMember picks a counterparty that matches or, if none does, any.
func (g *generator) pickMember(d *model.Deal, match func(*model.Member) bool) *model.Member {
	first := g.IntN(len(d.Members))
	for i := range d.Members {
		if m := &d.Members[(first+i)%len(d.Members)]; match(m) {
			return m
		}
	}
	return &d.Members[first]
}

// termsOf are the member's terms or, if it has none yet, the deal's.
func termsOf(d *model.Deal, m *model.Member) *protocol.Terms {
	if m.Terms == nil {
		return d.Terms
	}
	return m.Terms
}

// offeredTerms are those that a member that has offered must repeat.
func (g *generator) offeredTerms(d *model.Deal, m *model.Member) protocol.Terms {
	return *model.OfferedTerms(g.dialect, d, *m)
}

func (g *generator) accept(d *model.Deal) protocol.Message {
	return protocol.Accept(d.ID, g.sender(d, protocol.TypeAccept, d.Terms.Agent))
}

func (g *generator) verdict(d *model.Deal, result string, stage int) protocol.Message {
	return protocol.Verdict(d.ID, g.sender(d, protocol.TypeVerdict, d.Terms.Checker), result, stage)
}

func (g *generator) hold(d *model.Deal, m *model.Member) protocol.Message {
	payer := m.Name
	if m == &d.Members[0] && !g.chance(chanceOfNamingFirstPayer) {
		payer = ""
	}
	return protocol.Hold(d.ID, g.sender(d, protocol.TypeEscrowHold, d.Terms.Escrow), payer, termsOf(d, m).Cash)
}

// settle is for the right amount, if the deal has the stage.
func (g *generator) settle(d *model.Deal, m *model.Member, stage int) protocol.Message {
	sender := g.sender(d, protocol.TypeSettle, m.Name)
	payer := model.Member{Terms: termsOf(d, model.CounterpartyFor(d, sender))}
	return protocol.Settle(d.ID, sender, model.SettleAmount(g.dialect, d, payer, min(stage, d.Stages())), stage)
}

func (g *generator) newOffer(*model.Deal) protocol.Message {
	from, terms := g.newTerms("", g.anyShape())
	return protocol.Offer(g.unusedID(), from, terms)
}

// sameOfferAgain opens another deal on the very same terms, so that messages fit both.
func (g *generator) sameOfferAgain(d *model.Deal) protocol.Message {
	if len(d.Checklist) > hugeChecklist {
		return nil // one such deal is slow enough
	}
	m := g.pickMember(d, hasOffered)
	return protocol.Offer(g.unusedID(), m.Name, g.offeredTerms(d, m))
}

func (g *generator) unusedID() string {
	for i := len(g.plans); ; i++ {
		if id := nthName(g.style.names.deals, "d", i); g.world.Deal(id) == nil {
			return id
		}
	}
}

func (g *generator) repeatOffer(d *model.Deal) protocol.Message {
	m := g.pickMember(d, hasOffered)
	offer := g.authorized(d, protocol.Offer(d.ID, m.Name, g.maybeImplyQuorum(g.offeredTerms(d, m))))
	if g.chance(chanceOfRespelledRepeat) {
		return g.respell(offer)
	}
	return offer
}

func (g *generator) supersede(d *model.Deal) protocol.Message {
	m := g.pickMember(d, anyone)
	terms := *termsOf(d, m)
	sender := g.sender(d, protocol.TypeOfferSupersede, m.Name)
	if g.chance(chanceOfNewTermsToSupersede) || sender != m.Name {
		_, terms = g.newTerms(sender, g.anyShape())
	}
	terms.Pool = nil
	return protocol.Supersede(d.ID, sender, g.unusedID(), terms)
}

// late is what a closed deal was waiting for.
func (g *generator) late(d *model.Deal) protocol.Message {
	return g.awaitedMessage(g.planOf(d.ID).lastOpen)
}

// anyCloser is a Refuse, or any other message that does nothing but close a deal.
func (g *generator) anyCloser(d *model.Deal) protocol.Message {
	closer := g.closers[0]
	if len(g.closers) > 1 {
		closer = pick(g.dice, g.closers...)
	}
	return g.authorized(d, Close(closer, d))
}

func (g *generator) reveal(d *model.Deal) protocol.Message {
	return g.authorized(d, protocol.Reveal(d.ID))
}

func (g *generator) queryDeal(d *model.Deal) protocol.Message { return protocol.Query(d.ID) }

func (g *generator) queryLedger(*model.Deal) protocol.Message { return protocol.Query("") }

func (g *generator) outOfChannel(d *model.Deal) protocol.Message {
	from := g.anyParty(d)
	m := protocol.OutOfChannel(from, pick(g.dice, "", d.Terms.Agent, from, outsider))
	if g.chance(chanceOfDealInOutOfChannel) {
		return m.With("offer_id", protocol.String(d.ID))
	}
	return m
}

// anyMessage is a message of any type that would be right at some other time.
func (g *generator) anyMessage(d *model.Deal) protocol.Message {
	write := pick(g.dice, dealMessages...)
	return write(g, d)
}

// dealMessages has a writer for each type of message that goes to a deal.
var dealMessages = []writer{
	(*generator).accept, (*generator).anyCloser, (*generator).anyHold, (*generator).fullDisclosure, (*generator).anyVerdict,
	(*generator).anySettle, (*generator).supersede, (*generator).repeatOffer, (*generator).reveal,
}

func (g *generator) anyHold(d *model.Deal) protocol.Message {
	return g.hold(d, g.pickMember(d, anyone))
}

func (g *generator) anyVerdict(d *model.Deal) protocol.Message {
	return g.verdict(d, pick(g.dice, verdicts...), d.Stage)
}

func (g *generator) anySettle(d *model.Deal) protocol.Message {
	return g.settle(d, g.pickMember(d, anyone), d.Stage)
}

var verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}

// likelyMessage is mostly the one that the deal is waiting for.
func (g *generator) likelyMessage(d *model.Deal) protocol.Message {
	if d.State.Closed() || g.chance(chanceOfUntimelyMessage) {
		return g.anyMessage(d)
	}
	return g.awaitedMessage(d)
}
