// The pass in this file drops a pool member, a stage or a supersede, with the messages that depend on it.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (s *minimizer) simplifyShapes() bool {
	if s.isLong() && s.tryEdit(everyDeal, func(t *protocol.Terms) { t.Stages, t.Pool = nil, nil }) {
		return true
	}
	for id, terms := range s.offers {
		if s.dissolvePool(id, terms) || s.dropMembers(id, terms) || s.lowerQuorum(id, terms) || s.dropStages(id, terms) {
			return true
		}
	}
	return s.dropSuperseded()
}

// membersTriedAlone is how many of a pool's members, from the first, are tried as its only one.
const membersTriedAlone = 3

// dissolvePool gives the whole deal, and every member's messages, to one member.
func (s *minimizer) dissolvePool(id string, terms *protocol.Terms) bool {
	if len(terms.Pool) == 0 {
		return false
	}
	d := s.worldAfter(s.steps).Deal(id)
	if d == nil {
		return false
	}
	steps := s.editTerms(s.steps, id, func(t *protocol.Terms) {
		t.Pool = nil
		t.Checklist = d.Checklist
	})
	first := slices.IndexFunc(steps, func(st step) bool { return dealOffered(st.message) == id })
	for _, survivor := range firstOf(terms.Pool, membersTriedAlone) {
		steps[first].message = steps[first].message.With("from", protocol.String(survivor))
		if s.tryRepaired(steps) {
			return true
		}
	}
	return false
}

func (s *minimizer) dropMembers(id string, terms *protocol.Terms) bool {
	for _, span := range spansToDrop(len(terms.Pool)) {
		gone := terms.Pool[span.start:span.end]
		rest := s.without(func(st step) bool {
			return st.message.OfferID() == id && slices.Contains(gone, st.onBehalfOf())
		})
		// The members that are gone may have counted towards the quorum, or not.
		for _, quorumLess := range [...]int{len(gone), 0} {
			if s.tryRepaired(s.editTerms(rest, id, withoutMembers(gone, quorumLess))) {
				return true
			}
		}
	}
	return false
}

// onBehalfOf is a hold's payer, and any other message's sender.
func (st step) onBehalfOf() string {
	if st.before != nil && st.is(protocol.TypeEscrowHold) {
		return model.HoldPayer(st.before, st.message)
	}
	return st.message.From()
}

func withoutMembers(gone []string, quorumLess int) termsEdit {
	return func(t *protocol.Terms) {
		t.Pool = slices.DeleteFunc(slices.Clone(t.Pool), func(party string) bool { return slices.Contains(gone, party) })
		t.Quorum = max(1, min(t.Quorum-quorumLess, len(t.Pool)))
		if len(t.Pool) <= 1 {
			t.Pool = nil
		}
	}
}

// lowerQuorum spares a Settle.
func (s *minimizer) lowerQuorum(id string, terms *protocol.Terms) bool {
	if terms.Quorum <= 1 {
		return false
	}
	lower := func(t *protocol.Terms) { t.Quorum = max(1, t.Quorum-1) }
	for i, st := range s.steps[:len(s.steps)-1] {
		settlesDeal := st.is(protocol.TypeSettle) && st.message.OfferID() == id
		if settlesDeal && s.tryRepaired(s.editTerms(s.withoutRange(i, i+1), id, lower)) {
			return true
		}
		if settlesDeal && s.isLong() {
			break // the others are like it
		}
	}
	return false
}

func (s *minimizer) dropStages(id string, terms *protocol.Terms) bool {
	for _, gone := range spansToDrop(len(terms.Stages)) {
		rest := s.without(func(st step) bool {
			d := st.before
			underway := d != nil && d.ID == id && d.Members[0].Held > 0
			return underway && d.Stage > gone.start && d.Stage <= gone.end // stages count from 1
		})
		edit := withoutStages(gone)
		if s.tryRepaired(s.editTerms(rest, id, edit)) || s.tryRepaired(s.editTerms(s.steps, id, edit)) {
			return true
		}
	}
	return false
}

func withoutStages(gone span) termsEdit {
	return func(t *protocol.Terms) {
		if gone.end > len(t.Stages) {
			return
		}
		for _, stage := range t.Stages[gone.start:gone.end] {
			t.Cash -= stage.Cash
			t.Checklist = slices.DeleteFunc(slices.Clone(t.Checklist), func(item protocol.Item) bool {
				return slices.Contains(stage.Items, item.ID)
			})
		}
		t.Stages = slices.Concat(t.Stages[:gone.start], t.Stages[gone.end:])
		if len(t.Stages) <= 1 {
			t.Stages = nil
		}
	}
}

// dropSuperseded removes a deal that is replaced, and offers its replacement outright.
func (s *minimizer) dropSuperseded() bool {
	for i, st := range s.steps {
		if !st.is(protocol.TypeOfferSupersede) || !st.outcome.Accepted() {
			continue
		}
		steps := slices.Clone(s.steps)
		steps[i] = step{message: asOffer(st.message)}
		toOldDeal := func(other step) bool { return other.message.OfferID() == st.message.OfferID() }
		if s.tryExactly(slices.DeleteFunc(steps, toOldDeal)) {
			return true
		}
		if s.isLong() {
			break // the others are like it
		}
	}
	return false
}
