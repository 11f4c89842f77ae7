// This file finds the offers in a transcript, and edits their terms.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// termsEdit changes one offer's terms. It must replace their lists, not write to them.
type termsEdit func(t *protocol.Terms)

// dealOffered is the deal whose terms the message states, or "".
func dealOffered(m protocol.Message) string {
	switch m.Type() {
	case protocol.TypeOffer:
		return m.OfferID()
	case protocol.TypeOfferSupersede:
		return m.Get("new_offer_id").Text()
	}
	return ""
}

// asOffer turns an OfferSupersede into an Offer of its new deal.
func asOffer(m protocol.Message) protocol.Message {
	return m.With("type", protocol.String(protocol.TypeOffer)).With("offer_id", protocol.String(dealOffered(m))).Without("new_offer_id")
}

// termsIn returns the terms of a well-formed offer, or nil.
func (s *minimizer) termsIn(m protocol.Message) *protocol.Terms {
	if dealOffered(m) == "" {
		return nil
	}
	if created := model.New(s.best.init).Try(asOffer(m)).Deals; len(created) > 0 {
		return created[0].Terms
	}
	return nil
}

// everyDeal stands for the id of each deal. No deal has it.
const everyDeal = ""

// editTerms applies an edit to every offer for a deal. It rewrites only the
// fields that change, since the way the others are spelled may be what fails.
func (s *minimizer) editTerms(steps []step, id string, edit termsEdit) []step {
	steps = slices.Clone(steps)
	for i, st := range steps {
		if id != everyDeal && dealOffered(st.message) != id {
			continue
		}
		terms := s.termsIn(st.message)
		if terms == nil {
			continue
		}
		changed := *terms
		edit(&changed)
		before, after := protocol.Offer("", "", *terms), protocol.Offer("", "", changed)
		for _, field := range slices.Concat(before, after) {
			if v := after.Get(field.Key); !v.Equal(before.Get(field.Key)) {
				steps[i].message = steps[i].message.With(field.Key, v)
			}
		}
	}
	return steps
}

// offers yields each deal id that has a well-formed offer, with the terms of the first.
// Of a long transcript it yields only the deals of the last message and of the first few offers.
func (s *minimizer) offers(yield func(string, *protocol.Terms) bool) {
	const firstFew = 2
	seen := map[string]bool{}
	for _, st := range s.steps {
		id := dealOffered(st.message)
		if seen[id] || s.isLong() && len(seen) >= firstFew && id != s.last().message.OfferID() {
			continue
		}
		terms := s.termsIn(st.message)
		if terms == nil {
			continue
		}
		seen[id] = true
		if !yield(id, terms) {
			return
		}
	}
}
