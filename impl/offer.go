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
	sender.terms = t.terms
	sender.deceptive = t.deceptive
	if d.countMembers(func(m member) bool { return m.terms != nil }) == len(d.members) {
		d.state = protocol.Offered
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
func (t *turn) offerAgain(d *deal) *protocol.Error {
	offered := d.member(t.from).terms
	if offered == nil {
		return t.joinPool(d)
	}
	if !offered.equal(t.terms) {
		return t.mutation(d, "the terms differ from those that the sender first offered")
	}
	return nil
}

func (t *turn) joinPool(d *deal) *protocol.Error {
	if !d.first.sharedEqual(t.terms) {
		return validationError(protocol.CodeConflictingTerms, "agent, checker, escrow, pool, expires_steps and deadline_steps must equal the first offer's")
	}
	var added []protocol.Item
	for _, item := range t.terms.checklist {
		if i := indexOfItem(d.checklist, item.ID); i < 0 {
			added = append(added, item)
		} else if d.checklist[i] != item {
			return validationError(protocol.CodeConflictingTerms, "obligation.checklist item "+item.ID+" differs from the deal's item with that id")
		}
	}
	d.checklist = append(d.checklist, added...)
	t.enrol(d)
	t.announceOffer(d)
	return nil
}

func (t *turn) supersede(d *deal) *protocol.Error {
	if d.state != protocol.Offered {
		return t.wrongState(d, "Offered")
	}
	if d.first.pooled() {
		return stateError(protocol.CodeWrongState, "a deal with a pool cannot be superseded")
	}
	// Holding two deals cannot deadlock, since nobody else can see the second yet.
	successor := newDeal(t.newOfferID, t.terms)
	successor.mu.Lock()
	defer successor.mu.Unlock()
	if !t.open(successor) {
		return stateError(protocol.CodeDuplicate, "new_offer_id already names a deal")
	}
	t.close(d, protocol.ClosedSuperseded)
	t.reply.To = append(d.participantsBut(t.from), successor.participantsBut(t.from)...)
	slices.Sort(t.reply.To)
	t.reply.To = slices.Compact(t.reply.To)
	return nil
}

func (t *turn) accept(d *deal) *protocol.Error {
	if d.state != protocol.Offered {
		return t.wrongState(d, "Offered")
	}
	d.state = protocol.Accepted
	return nil
}

func (t *turn) refuse(d *deal) *protocol.Error {
	if d.state != protocol.Offered && d.state != protocol.Accepted {
		return t.wrongState(d, "Offered or "+string(t.spell(protocol.Accepted)))
	}
	t.close(d, protocol.ClosedRefused)
	return nil
}
