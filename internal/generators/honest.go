package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Next returns the plainest message that takes an open deal one step towards settlement.
func Next(d *model.Deal) protocol.Message {
	g := generator{dice: dice{Bytes(nil)}, style: style{}}
	if d.State == protocol.Proposed {
		return protocol.Offer(d.ID, g.member(d, hasNotOffered).Name, *d.Terms)
	}
	return g.honestStep(d)
}

// advance is the honest next step, except that a stumbling agent needs several tries.
func (g *generator) advance(d *model.Deal) protocol.Message {
	stumbles := g.percent(g.plan(d.ID).stumble)
	switch {
	case stumbles && d.State == protocol.Held && g.percent(40):
		return g.fakeDisclosure(d)
	case stumbles && d.State == protocol.Held:
		return g.partialDisclosure(d)
	case d.State == protocol.Adjudicating && g.config.Version == protocol.V02 && (stumbles || d.Audit == protocol.Fail && g.percent(50)):
		return protocol.Verdict(d.ID, d.Terms.Checker, protocol.Inconclusive, d.Stage) // v0.2's only way to another try
	}
	return g.honestStep(d)
}

func (g *generator) honestStep(d *model.Deal) protocol.Message {
	switch d.State {
	case protocol.Proposed:
		return protocol.Offer(d.ID, g.member(d, hasNotOffered).Name, g.joiningTerms(d))
	case protocol.Offered:
		return protocol.Accept(d.ID, d.Terms.Agent)
	case protocol.Accepted:
		return g.hold(d, g.member(d, func(m *model.Member) bool { return m.Held == 0 }))
	case protocol.Held:
		return g.fullDisclosure(d)
	case protocol.Adjudicating:
		return protocol.Verdict(d.ID, d.Terms.Checker, d.Audit, d.Stage)
	case protocol.Settling:
		return settle(d, g.member(d, func(m *model.Member) bool { return !m.Settled }), d.Stage)
	}
	return nil
}

func hasNotOffered(m *model.Member) bool { return m.Terms == nil }
func hasOffered(m *model.Member) bool    { return m.Terms != nil }
func anyone(*model.Member) bool          { return true }

// member picks a counterparty that matches or, if none does, any.
func (g *generator) member(d *model.Deal, match func(*model.Member) bool) *model.Member {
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

func (g *generator) hold(d *model.Deal, m *model.Member) protocol.Message {
	payer := m.Name
	if m == &d.Members[0] && !g.percent(35) {
		payer = ""
	}
	return protocol.Hold(d.ID, d.Terms.Escrow, payer, termsOf(d, m).Cash)
}

// settle is for the right amount, if the deal has the stage.
func settle(d *model.Deal, m *model.Member, stage int) protocol.Message {
	owed := model.Member{Terms: termsOf(d, m)}.Owes(min(stage, d.Stages()))
	return protocol.Settle(d.ID, m.Name, owed, stage)
}

func (g *generator) newOffer(*model.Deal) protocol.Message {
	from, terms := g.newTerms("", g.anyShape())
	return protocol.Offer(g.unusedID(), from, terms)
}

// sameOfferAgain opens another deal on the very same terms, so that messages fit both.
func (g *generator) sameOfferAgain(d *model.Deal) protocol.Message {
	if len(d.Checklist) > longChecklist {
		return nil // one such deal is slow enough
	}
	m := g.member(d, hasOffered)
	return protocol.Offer(g.unusedID(), m.Name, *m.Terms)
}

func (g *generator) unusedID() string {
	for i := len(g.plans); ; i++ {
		if id := nth(g.style.cast.deals, "d", i); g.world.Deal(id) == nil {
			return id
		}
	}
}

func (g *generator) repeatOffer(d *model.Deal) protocol.Message {
	m := g.member(d, hasOffered)
	offer := protocol.Offer(d.ID, m.Name, g.impliedQuorum(*m.Terms))
	if g.percent(50) {
		return g.respell(offer)
	}
	return offer
}

func (g *generator) supersede(d *model.Deal) protocol.Message {
	m := g.member(d, anyone)
	terms := *termsOf(d, m)
	if g.percent(70) {
		_, terms = g.newTerms(m.Name, g.anyShape())
	}
	terms.Pool = nil
	return protocol.Supersede(d.ID, m.Name, g.unusedID(), terms)
}

// late is what a closed deal was waiting for.
func (g *generator) late(d *model.Deal) protocol.Message { return g.honestStep(g.plan(d.ID).lastOpen) }

func (g *generator) refuse(d *model.Deal) protocol.Message {
	return protocol.Refuse(d.ID, d.Terms.Agent)
}

func (g *generator) reveal(d *model.Deal) protocol.Message { return protocol.Reveal(d.ID) }

func (g *generator) queryDeal(d *model.Deal) protocol.Message { return protocol.Query(d.ID) }

func (g *generator) queryLedger(*model.Deal) protocol.Message { return protocol.Query("") }

func (g *generator) outOfChannel(d *model.Deal) protocol.Message {
	from := g.anyParty(d)
	m := protocol.OutOfChannel(from, pick(g.dice, "", d.Terms.Agent, from, outsider))
	if g.percent(30) {
		return m.With("offer_id", protocol.String(d.ID))
	}
	return m
}

// anyMessage is a message of any type that would be right at some other time.
func (g *generator) anyMessage(d *model.Deal) protocol.Message {
	switch g.IntN(9) {
	case 0:
		return protocol.Accept(d.ID, d.Terms.Agent)
	case 1:
		return g.refuse(d)
	case 2:
		return g.hold(d, g.member(d, anyone))
	case 3:
		return g.fullDisclosure(d)
	case 4:
		return protocol.Verdict(d.ID, d.Terms.Checker, pick(g.dice, verdicts...), d.Stage)
	case 5:
		return settle(d, g.member(d, anyone), d.Stage)
	case 6:
		return g.supersede(d)
	case 7:
		return g.repeatOffer(d)
	}
	return g.reveal(d)
}

var verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}

// likelyMessage is mostly the one that the deal is waiting for.
func (g *generator) likelyMessage(d *model.Deal) protocol.Message {
	if d.State.Closed() || g.percent(40) {
		return g.anyMessage(d)
	}
	return g.honestStep(d)
}
