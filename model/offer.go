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
	if len(d.Terms.Pool) > 0 {
		s.accept(offerBindsPool)
	} else {
		s.accept(offerCreates)
	}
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
	if len(q.terms.Pool) > 0 && s.dialect.PoolOffers != protocol.PoolOffersEach {
		s.bindPool(d)
	}
	s.Deals = append(s.Deals, d)
	return d
}

// bindPool enters every member on the first offer's terms. In a split, those listed first carry the odd units.
func (s *step) bindPool(d *Deal) {
	d.State = protocol.Offered
	members := int64(len(d.Members))
	for i := range members {
		terms := *d.Terms
		if s.dialect.PoolOffers == protocol.PoolOffersSplit {
			terms.Cash = (d.Terms.Cash + members - 1 - i) / members
		}
		d.Members[i].Terms = &terms
	}
}

func (s *step) offerAgain(q *request, d *Deal) {
	sender := d.counterpartyFor(q.from)
	first := OfferedTerms(s.dialect, d, *sender)
	if first == nil {
		s.join(q, d, sender.Name)
		return
	}
	repeats := sender.Name == q.from && sameTerms(first, q.terms)
	if s.dialect.ChangedOffer == protocol.Mutation {
		s.check(offerMutation, repeats)
	} else {
		s.check(offerNoChange, repeats)
	}
	if s.dialect.RepeatedOffer == protocol.Rejected {
		s.check(offerNoRepeat, false)
	}
	if !s.rejected() {
		s.accept(offerRepeats)
	}
}

func (s *step) join(q *request, d *Deal, member string) {
	union, conflict := slices.Clone(d.Checklist), false
	for _, item := range q.terms.Checklist {
		if known := findItem(d.Checklist, item.ID); known == nil {
			union = append(union, item)
		} else if *known != item {
			conflict = true
		}
	}
	s.check(offerSharedTerms, sameSharedTerms(d.Terms, q.terms))
	s.check(offerSharedItems, !conflict)
	if s.rejected() {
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
	*d.Member(member) = Member{Name: member, Terms: q.terms, Deceptive: q.deceptive}
}

func (s *step) supersede(q *request, d *Deal) {
	s.check(supersedeNeedsState, slices.Contains(q.messageType.Needs, d.State))
	if s.dialect.SupersedePool == protocol.Rejected {
		s.check(supersedeNoPool, len(d.Terms.Pool) == 0)
	}
	if s.dialect.SupersedeAgent == protocol.Same {
		s.check(supersedeSameAgent, q.terms.Agent == d.Terms.Agent)
	}
	s.check(supersedeNewID, s.world.Deal(q.newOfferID) == nil)
	if s.rejected() {
		return
	}
	s.accept(supersedeReplaces)
	s.close(supersedeReplaces, s.change(d), protocol.ClosedSuperseded)
	either := append(d.Participants(), s.create(q.newOfferID, q).Participants()...)
	slices.Sort(either)
	s.sendTo(toBothDeals, without(slices.Compact(either), q.from))
}

func (s *step) acceptOffer(q *request, d *Deal) {
	s.check(acceptNeedsState, d.State == protocol.Offered)
	if s.rejected() {
		return
	}
	d = s.acceptIn(acceptAccepts, q, d)
	d.State = protocol.Accepted
	switch s.dialect.AcceptDeadline {
	case protocol.ExpiresSteps:
		s.apply(acceptRestarts)
		d.Due = s.Now + d.Terms.Expires
	case protocol.DeadlineSteps:
		s.apply(acceptRestarts)
		d.Due = s.Now + d.Terms.Deadline
	}
}
