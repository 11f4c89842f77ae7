package linearize

import (
	"hash/maphash"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// footprint is what a call touches in any order in which it gets its recorded reply.
type footprint struct {
	deals         nameSet
	readOnly      bool // it changes nothing
	ticks         bool
	eventsUnknown bool // its events are not known, so a Tick may close any deal
	readsLedger   bool
	// The parties whose balances it changes, and those whose funds it asks about.
	writesBalances, readsBalances partySet
}

// nameSet is a small set of ids, or of parties.
type nameSet []string

func (s *nameSet) add(ids ...string) {
	for _, id := range ids {
		if id != "" && !slices.Contains(*s, id) {
			*s = append(*s, id)
		}
	}
}

func (s nameSet) intersects(other nameSet) bool {
	return slices.ContainsFunc(s, func(id string) bool { return slices.Contains(other, id) })
}

func namedBy(m protocol.Message) (ids nameSet) {
	ids.add(m.OfferID(), m.Get("new_offer_id").Text())
	return ids
}

// partySet is a set that may hold too many: each name is one of 64 bits.
type partySet uint64

const everybody = ^partySet(0)

func partyBit(name string) partySet { return 1 << (maphash.String(hashSeed, name) % 64) }

// setFootprints works out each call's footprint.
func setFootprints(calls []*call, history traces.Transcript) {
	var limited partySet
	for name := range history.Init.Funds {
		limited |= partyBit(name)
	}
	agents := map[string]partySet{} // a payment's event does not say who gets it
	for _, c := range calls {
		if kind := c.Message.Type(); kind == protocol.TypeOffer || kind == protocol.TypeOfferSupersede {
			for _, id := range namedBy(c.Message) {
				agents[id] |= partyBit(c.Message.Get("agent").TextOr(protocol.RoleAgent))
			}
		}
	}
	for _, c := range calls {
		if c.kind != cutoff {
			c.footprint = footprintOf(c.Step, &history, agents)
			c.readsBalances &= limited
		}
	}
}

func footprintOf(step *traces.Step, history *traces.Transcript, agents map[string]partySet) footprint {
	m, r := step.Message, step.Reply
	kind := m.Type()
	accepted := r != nil && r.OK
	f := footprint{
		deals:         namedBy(m),
		ticks:         kind == protocol.TypeTick && (r == nil || r.OK),
		eventsUnknown: r == nil || !history.Profile.Compares(protocol.FieldEvents),
		readsLedger:   kind == protocol.TypeQuery && m.OfferID() == "",
	}
	if accepted {
		f.readOnly = model.TypeNamed(history.Init.Rules(), kind).ReadOnly
	} else {
		f.readOnly = !f.eventsUnknown && len(r.Events) == 0 // whatever a rejection does to a deal, its events say
	}
	if !f.eventsUnknown {
		f.addEvents(r.Events, agents)
	} else if !f.readOnly {
		f.writesBalances = everybody
	}
	if kind == protocol.TypeEscrowHold && accepted {
		f.readsBalances = f.writesBalances
	} else if kind == protocol.TypeEscrowHold {
		f.readsBalances = everybody
	}
	return f
}

func (f *footprint) addEvents(events []protocol.Event, agents map[string]partySet) {
	for i := range events {
		e := &events[i]
		f.deals.add(e.OfferID)
		if e.Kind == protocol.TransferPay {
			f.writesBalances |= agents[e.OfferID]
		} else if e.Type == protocol.EventTransfer {
			f.writesBalances |= partyBit(e.Payer)
		}
	}
}
