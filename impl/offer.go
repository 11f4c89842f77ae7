package impl

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// offerNewDeal handles an Offer whole, or reports false if its id is in use.
func (t *turn) offerNewDeal() bool {
	if t.deals.find(t.offerID) != nil {
		return false
	}
	d := newDeal(t.offerID, t.terms)
	d.mu.Lock()
	defer d.mu.Unlock()
	if !t.open(d) {
		return false // another offer of this id won the race
	}
	t.reply.OK = true
	t.announceOffer(d)
	t.reportState(d)
	return true
}

// open publishes a new deal, which the caller has locked. It reports false if the id is taken.
func (t *turn) open(d *deal) bool {
	if !t.deals.add(d) {
		return false
	}
	t.setDue(d, t.now+d.first.expires)
	t.enrol(d)
	return true
}

// enrol records the sender's first offer in the deal.
func (t *turn) enrol(d *deal) {
	sender := d.member(t.from)
	sender.terms, sender.total = t.terms, t.terms.cash
	sender.deceptive = t.deceptive
	if t.rules.PoolOffers != protocol.PoolOffersEach {
		t.bindPool(d)
	}
	if d.countMembers(func(m member) bool { return m.terms != nil }) == len(d.members) {
		d.state = protocol.Offered
	}
}

// bindPool enters every member on the sender's terms.
func (t *turn) bindPool(d *deal) {
	parties := int64(len(d.members))
	for i := range d.members {
		m := &d.members[i]
		m.terms, m.total = t.terms, t.terms.cash
		if t.rules.PoolOffers == protocol.PoolOffersSplit {
			m.total = t.terms.cash / parties
			if int64(i) < t.terms.cash%parties {
				m.total++
			}
		}
	}
}

func (t *turn) announceOffer(d *deal) {
	if d.state == protocol.Proposed {
		t.reply.To = without(slices.Clone(d.first.parties), t.from)
		return
	}
	t.reply.To = d.participantsBut(t.from)
}

// offerAgain handles an Offer for a deal that exists: a join, a repeat or a mutation.
func (t *turn) offerAgain(d *deal) *fault {
	sender := d.actingFor(t.from)
	offered := sender.terms
	if offered == nil {
		return t.joinPool(d)
	}
	if !offered.equal(t.terms) {
		if t.rules.ChangedOffer == protocol.Rejected {
			return stateError("offer.no_change", protocol.CodeDuplicate, "the sender already offered, on other terms")
		}
		return t.mutation(d, "offer.mutation", "the terms differ from those that the sender first offered")
	}
	if t.rules.RepeatedOffer == protocol.Rejected {
		return stateError("offer.no_repeat", protocol.CodeDuplicate, "the sender already offered these terms")
	}
	return nil
}

func (t *turn) joinPool(d *deal) *fault {
	if !d.first.sharedEqual(t.terms) {
		return validationError("offer.shared_terms", protocol.CodeConflictingTerms, "agent, checker, escrow, pool, expires_steps and deadline_steps must equal the first offer's")
	}
	var added []protocol.Item
	for _, item := range t.terms.checklist {
		if i := indexOfItem(d.checklist, item.ID); i < 0 {
			added = append(added, item)
		} else if d.checklist[i] != item {
			return validationError("offer.shared_items", protocol.CodeConflictingTerms, "obligation.checklist item "+item.ID+" differs from the deal's item with that id")
		}
	}
	d.checklist = append(d.checklist, added...)
	t.enrol(d)
	t.announceOffer(d)
	return nil
}

func (t *turn) supersede(d *deal) *fault {
	if needed := t.rules.Needs[protocol.TypeOfferSupersede]; !slices.Contains(needed, d.state) {
		return t.wrongState(d, "supersede.needs_state", needed...)
	}
	if d.first.pooled() && t.rules.SupersedePool == protocol.Rejected {
		return stateError("supersede.no_pool", protocol.CodeWrongState, "a deal with a pool cannot be superseded")
	}
	if t.rules.SupersedeAgent == protocol.Same && t.terms.agent != d.first.agent {
		return validationError("supersede.same_agent", protocol.CodeConflictingTerms, "agent must be that of the deal that is superseded")
	}
	// Holding two deals cannot deadlock, since nobody else can see the second yet.
	successor := newDeal(t.newOfferID, t.terms)
	successor.mu.Lock()
	defer successor.mu.Unlock()
	if !t.open(successor) {
		return stateError("supersede.new_id", protocol.CodeDuplicate, "new_offer_id already names a deal")
	}
	t.close(d, t.closesAs("supersede.replaces", protocol.ClosedSuperseded))
	t.reply.To = append(d.participantsBut(t.from), successor.participantsBut(t.from)...)
	slices.Sort(t.reply.To)
	t.reply.To = slices.Compact(t.reply.To)
	return nil
}

func (t *turn) accept(d *deal) *fault {
	if d.state != protocol.Offered {
		return t.wrongState(d, "accept.needs_state", protocol.Offered)
	}
	d.state = protocol.Accepted
	switch t.rules.AcceptDeadline {
	case protocol.ExpiresSteps:
		t.setDue(d, t.now+d.first.expires)
	case protocol.DeadlineSteps:
		t.setDue(d, t.now+d.first.deadline)
	}
	return nil
}

func (t *turn) refuse(d *deal) *fault {
	if needed := t.rules.Needs[protocol.TypeRefuse]; !slices.Contains(needed, d.state) {
		return t.wrongState(d, "refuse.needs_state", needed...)
	}
	t.close(d, t.closesAs("refuse.closes", protocol.ClosedRefused))
	return nil
}

// applyCloser handles a message of a type that the dialect adds.
func (t *turn) applyCloser(d *deal) *fault {
	closer := t.rules.Closers[t.kind]
	if !slices.Contains(closer.Needs, d.state) {
		return t.wrongState(d, "closer.needs_state", closer.Needs...)
	}
	t.close(d, closer.Closes)
	return nil
}
