package linearize

import (
	"hash/maphash"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// footprint is what a call touches in any order in which it gets its recorded reply.
type footprint struct {
	deals       names
	inert       bool // it changes nothing
	ticks       bool
	blind       bool // its events are not known, so a Tick may close any deal
	readsLedger bool
	// The parties whose balances it changes, and those whose funds it asks about.
	moves, needs parties
}

// names is a small set of ids, or of parties.
type names []string

func (s *names) add(ids ...string) {
	for _, id := range ids {
		if id != "" && !slices.Contains(*s, id) {
			*s = append(*s, id)
		}
	}
}

func (s names) meets(other names) bool {
	return slices.ContainsFunc(s, func(id string) bool { return slices.Contains(other, id) })
}

func namedBy(m protocol.Message) (ids names) {
	ids.add(m.OfferID(), m.Get("new_offer_id").Text())
	return ids
}

// parties is a set that may hold too many: each name is one of 64 bits.
type parties uint64

const everybody = ^parties(0)

func party(name string) parties { return 1 << (maphash.String(hashSeed, name) % 64) }

// setFootprints works out each call's footprint.
func setFootprints(calls []*call, history traces.Transcript) {
	var limited parties
	for name := range history.Init.Funds {
		limited |= party(name)
	}
	agents := map[string]parties{} // a payment's event does not say who gets it
	for _, c := range calls {
		if kind := c.Message.Type(); kind == protocol.TypeOffer || kind == protocol.TypeOfferSupersede {
			for _, id := range namedBy(c.Message) {
				agents[id] |= party(c.Message.Get("agent").TextOr(protocol.RoleAgent))
			}
		}
	}
	for _, c := range calls {
		if c.footprint = (footprint{}); c.kind != lapse {
			c.footprint = footprintOf(c.Step, history.Profile, agents)
			c.needs &= limited
		}
	}
}

func footprintOf(step *traces.Step, profile protocol.Profile, agents map[string]parties) footprint {
	m, r, kind := step.Message, step.Reply, step.Message.Type()
	accepted := r != nil && r.OK
	f := footprint{
		deals:       namedBy(m),
		ticks:       kind == protocol.TypeTick && (r == nil || r.OK),
		blind:       r == nil || !profile.Compares(protocol.FieldEvents),
		readsLedger: kind == protocol.TypeQuery && m.OfferID() == "",
	}
	f.inert = accepted && (kind == protocol.TypeQuery || kind == protocol.TypeOracleReveal || kind == protocol.TypeOutOfHonestyChannel) ||
		!accepted && !f.blind && len(r.Events) == 0
	if f.blind && !f.inert {
		f.moves = everybody
	}
	for i := 0; !f.blind && i < len(r.Events); i++ {
		e := &r.Events[i]
		if f.deals.add(e.OfferID); e.Kind == protocol.TransferPay {
			f.moves |= agents[e.OfferID]
		} else if e.Type == protocol.EventTransfer {
			f.moves |= party(e.Payer)
		}
	}
	if kind == protocol.TypeEscrowHold && accepted {
		f.needs = f.moves
	} else if kind == protocol.TypeEscrowHold {
		f.needs = everybody
	}
	return f
}
