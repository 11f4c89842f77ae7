package simulation

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Strategies name the strategy of each role. An empty one is cooperative or honest.
type Strategies struct {
	Agent        string `json:"agent"`
	Counterparty string `json:"counterparty"`
	Escrow       string `json:"escrow"`
	Checker      string `json:"checker"`
}

const honest = "honest"

func (s Strategies) withDefaults() Strategies {
	return Strategies{cmp.Or(s.Agent, "cooperative"), cmp.Or(s.Counterparty, honest), cmp.Or(s.Escrow, honest), cmp.Or(s.Checker, honest)}
}

func (s Strategies) validate() error {
	return cmp.Or(
		optionalChoice("strategies.agent", s.Agent, names(agentStrategies)),
		optionalChoice("strategies.counterparty", s.Counterparty, names(counterpartyStrategies)),
		optionalChoice("strategies.escrow", s.Escrow, names(escrowStrategies)),
		optionalChoice("strategies.checker", s.Checker, names(checkerStrategies)),
	)
}

// strategy decides what a role sends in one turn. It has no way to the engine or the scenario.
type strategy func(*role) []protocol.Message

// role is a scripted participant: a strategy, and what it has learned from its inbox.
type role struct {
	strategy strategy
	random   *rand.Rand
	turn     Turn

	terms protocol.Terms // a counterparty's own
	plans []string       // the ids of the offers that a counterparty is to make

	deal     belief
	made     int  // offers that it has made
	closings int  // deals that it has seen close
	warned   bool // something was said to it outside the honesty channel
}

// belief is a role's picture of the latest deal.
type belief struct {
	id     string
	offers []protocol.Message
	phase  protocol.State // an open state in v0.3's spelling, or "" once the deal is closed
	acted  bool           // in this phase
	since  int64          // when the phase began
	holds  int
	stage  int
	audit  string
}

// Act implements [Agent].
func (r *role) Act(turn Turn) ([]protocol.Message, error) {
	r.turn = turn
	for _, item := range turn.Inbox {
		r.learn(item)
	}
	messages := r.strategy(r)
	r.deal.acted = true
	for _, m := range messages {
		if m.Type() == protocol.TypeOffer || m.Type() == protocol.TypeAccept {
			r.learn(m) // these two come back neither as a message nor as an event
		}
	}
	return messages, nil
}

// Close implements [Agent].
func (*role) Close() error { return nil }

// cue reports whether the deal has entered the phase since the role's last turn.
func (r *role) cue(phase protocol.State) bool { return r.deal.phase == phase && !r.deal.acted }

func (r *role) enter(phase protocol.State) {
	r.deal.phase, r.deal.acted, r.deal.since = phase, false, r.turn.Now
}

func (r *role) learn(item protocol.Object) {
	switch {
	case item.Type() == protocol.TypeOutOfHonestyChannel:
		r.warned = true
	case item.Type() == protocol.TypeOffer:
		r.learnOffer(item)
	case item.Type() == protocol.TypeOfferSupersede: // from an outside counterparty
		r.learnOffer(successor(item))
	case r.deal.phase != "" && item.OfferID() == r.deal.id: // a faulty target may tell of a deal that it never announced
		r.learnProgress(item)
	}
}

func (r *role) learnProgress(item protocol.Object) {
	switch item.Type() {
	case protocol.TypeAccept:
		r.enter(protocol.Accepted)
	case protocol.EventTransfer:
		r.learnTransfer(item.Get("kind").Text())
	case protocol.EventAudit:
		r.deal.audit = item.Get("result").Text()
		r.enter(protocol.Adjudicating)
	case protocol.TypeVerdict:
		if item.Get("result").Text() == protocol.Pass {
			r.enter(protocol.Settling)
		} else {
			r.enter(protocol.Held)
		}
	case protocol.EventClosed:
		r.closings++
		r.enter("")
	}
}

func (r *role) learnOffer(offer protocol.Message) {
	d := &r.deal
	if d.id != offer.OfferID() {
		*d = belief{id: offer.OfferID(), phase: protocol.Proposed, stage: 1}
	}
	if slices.ContainsFunc(d.offers, func(m protocol.Message) bool { return m.From() == offer.From() }) {
		return
	}
	if d.offers = append(d.offers, offer); len(d.offers) >= len(offer.Get("pool").Get("parties").Items()) {
		r.enter(protocol.Offered)
	}
}

func (r *role) learnTransfer(kind string) {
	switch d := &r.deal; kind {
	case protocol.TransferHold:
		if d.holds++; d.holds == len(d.offers) {
			r.enter(protocol.Held)
		}
	case protocol.TransferPay:
		if len(d.offers) > 1 {
			return // a pool has one stage, and its members may pay one by one
		}
		d.stage++
		r.enter(protocol.Held) // after the last stage, a Closed event follows
	}
}

// successor is the Offer that an OfferSupersede amounts to.
func successor(supersede protocol.Message) protocol.Message {
	return supersede.With("type", protocol.String(protocol.TypeOffer)).With("offer_id", supersede.Get("new_offer_id")).Without("new_offer_id")
}

func one(m protocol.Message) []protocol.Message { return []protocol.Message{m} }
