package model

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

func (s *step) offerNew(q *request) {
	d := s.create(q.offerID, q)
	if d.State == protocol.Proposed {
		s.accept(offerOpensPool)
		s.sendTo(toPool, without(slices.Clone(d.Terms.Pool), q.from))
		return
	}
	s.accept(offerCreates)
	s.sendTo(toParticipants, without(d.Participants(), q.from))
}

func (s *step) create(id string, q *request) *Deal {
	d := &Deal{ID: id, State: protocol.Offered, Terms: q.terms, Checklist: q.terms.Checklist, Stage: 1, Due: s.Now + q.terms.Expires}
	counterparties := []string{q.from}
	if len(q.terms.Pool) > 0 {
		d.State, counterparties = protocol.Proposed, q.terms.Pool
	}
	d.Members = make([]Member, len(counterparties))
	for i, name := range counterparties {
		d.Members[i].Name = name
	}
	*d.Member(q.from) = Member{Name: q.from, Terms: q.terms, Deceptive: q.deceptive}
	s.Deals = append(s.Deals, d)
	return d
}

func (s *step) offerAgain(q *request, d *Deal) {
	first := d.Member(q.from).Terms
	if first == nil {
		s.join(q, d)
	} else if s.check(offerMutation, sameTerms(first, q.terms)) {
		s.accept(offerRepeats)
	}
}

func (s *step) join(q *request, d *Deal) {
	union, conflict := slices.Clone(d.Checklist), false
	for _, item := range q.terms.Checklist {
		if known := findItem(d.Checklist, item.ID); known == nil {
			union = append(union, item)
		} else if *known != item {
			conflict = true
		}
	}
	if !s.check(offerSharedTerms, sameSharedTerms(d.Terms, q.terms)) || !s.check(offerSharedItems, !conflict) {
		return
	}
	if awaited := d.count(func(m Member) bool { return m.Terms == nil }); awaited == 1 {
		d = s.acceptIn(offerFillsPool, q, d)
		d.State = protocol.Offered
	} else {
		s.accept(offerJoins)
		s.sendTo(toPool, without(slices.Clone(d.Terms.Pool), q.from))
		d = s.change(d)
	}
	d.Checklist = union
	*d.Member(q.from) = Member{Name: q.from, Terms: q.terms, Deceptive: q.deceptive}
}

func (s *step) supersede(q *request, d *Deal) {
	if !s.check(supersedeNeedsState, d.State == protocol.Offered) ||
		!s.check(supersedeNoPool, len(d.Terms.Pool) == 0) ||
		!s.check(supersedeNewID, s.world.Deal(q.newOfferID) == nil) {
		return
	}
	s.accept(supersedeReplaces)
	s.close(supersedeReplaces, s.change(d), protocol.ClosedSuperseded)
	either := append(d.Participants(), s.create(q.newOfferID, q).Participants()...)
	slices.Sort(either)
	s.sendTo(toBothDeals, without(slices.Compact(either), q.from))
}

func (s *step) acceptOffer(q *request, d *Deal) {
	if s.check(acceptNeedsState, d.State == protocol.Offered) {
		s.acceptIn(acceptAccepts, q, d).State = protocol.Accepted
	}
}

func (s *step) refuse(q *request, d *Deal) {
	if s.check(refuseNeedsState, d.State == protocol.Offered || d.State == protocol.Accepted) {
		s.close(refuseCloses, s.acceptIn(refuseCloses, q, d), protocol.ClosedRefused)
	}
}
