package monitor

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// observation is what one reply shows of one deal.
type observation struct {
	*Book
	message    protocol.Message
	kind, from string
	reply      *protocol.Reply

	named         bool // the message names this deal, or no deal at all
	before, after *Deal
	events        []protocol.Event
	view          *protocol.View // of this deal
	ledger        *protocol.View
	changed       bool // this reply changed the deal
	drifted       bool // this Query shows a change that no earlier reply did

	earlier, unknown Deal // room for before, and for after if the book has no such deal

	property   *Property
	violations []Violation
}

// inspect updates one deal's record, and runs every monitor on the change.
func (o *observation) inspect(id string, named bool, events []protocol.Event) {
	o.named, o.events, o.view, o.ledger = named, events, nil, nil
	if o.after = o.deals[id]; o.after == nil {
		o.unknown = Deal{ID: id, State: protocol.Proposed, SeenAt: o.now}
		o.after = &o.unknown
	}
	payers := append(o.earlier.Payers[:0], o.after.Payers...)
	o.earlier, o.before = *o.after, &o.earlier
	o.earlier.Payers = payers

	o.recordState()
	o.recordEvents()
	if named {
		o.recordMessage()
	}
	for _, o.property = range properties {
		o.property.check(o)
	}
	switch {
	case o.after != &o.unknown:
		o.store(o.after, o.before.Limit)
	case o.after.exists() || len(events) > 0:
		o.store(new(o.unknown), 0)
	}
}

// premise notes that the current property had something to say, and returns whether it did.
func (o *observation) premise(applies bool) bool {
	if applies {
		o.Exercised.Add(o.property)
	}
	return applies
}

func (o *observation) violate(format string, args ...any) {
	if !slices.ContainsFunc(o.violations, func(v Violation) bool { return v.Property == o.property }) {
		o.violations = append(o.violations, Violation{o.property, fmt.Sprintf(format, args...)})
	}
}

// current reports whether no Tick can have closed the deal unseen.
func (o *observation) current(d *Deal) bool {
	return o.seesEvents || d.State.Closed() || o.seesState && d.SeenAt == o.now
}

func (o *observation) recordState() {
	o.changed, o.drifted = false, false
	if state := o.stateNamed(o.reply.State); o.named && o.seesState && state != "" {
		o.after.State, o.after.SeenAt = state, o.now
		o.changed = o.before.State != "" && o.current(o.before) && o.before.State != state
	}
	if !o.current(o.before) {
		o.after.View = nil
	}
	if !o.named || o.kind != protocol.TypeQuery || !o.reply.OK {
		return
	}
	o.changed, o.drifted = false, o.changed
	switch view := o.reply.View; {
	case view == nil || !o.seesViews:
	case view.Stages == 0:
		o.ledger = view
	default:
		o.drifted = o.drifted || o.after.View != nil && !o.after.View.Equal(view)
		o.view, o.after.View = view, view
		if view.Due > 0 {
			o.after.Limit = view.Due + grace(o.dialect)
		}
	}
}

func (o *observation) recordEvents() {
	d, stage := o.after, o.after.stage()
	for i := range o.events {
		switch e := &o.events[i]; e.Type {
		case protocol.EventTransfer:
			o.changed, d.View = true, nil
			o.recordTransfer(e)
		case protocol.EventClosed:
			o.changed, d.View = true, nil
			if !d.State.Closed() {
				d.State = o.closedStateNamed(e.State)
			}
		case protocol.EventAudit:
			d.Passed = 0
			if e.Result == protocol.Pass {
				d.Earned, d.Passed = stage, stage
			}
		}
	}
}

func (o *observation) recordTransfer(e *protocol.Event) {
	payer := o.after.account(e.Payer)
	switch e.Kind {
	case protocol.TransferHold:
		payer.Held += e.Cash
		o.credit(e.Payer, -e.Cash)
	case protocol.TransferRefund:
		payer.Held -= e.Cash
		o.credit(e.Payer, e.Cash)
	case protocol.TransferPay:
		payer.Held -= e.Cash
		payer.StagesPaid++
		o.credit(o.after.Agent, e.Cash)
	}
}

func (o *observation) recordMessage() {
	d := o.after
	switch {
	case o.kind == protocol.TypeQuery && o.reply.OK:
		d.Meddled = 0
		return
	case o.reply.OK && (o.kind == protocol.TypeTick || o.kind == protocol.TypeOutOfHonestyChannel):
		return
	case o.fromOutsider() && (!o.reply.OK || !letsAnyoneSend(o.dialect, o.kind)):
		d.Meddled.Add(outsidersArePowerless)
	case o.harmlessRejection():
		d.Meddled.Add(rejectionIsHarmless)
	case !o.before.State.Closed():
		d.View = nil
	}
	if o.changed {
		d.View = nil
	}
	if !o.reply.OK {
		return
	}
	d.Limit = max(d.Limit, o.now+d.Turn) // a target may restart the clock at any step
	switch o.kind {
	case protocol.TypeOffer:
		d.enter(o.dialect, o.message, o.now)
	case protocol.TypeAccept:
		d.Accepted = true
	case protocol.TypeEscrowHold:
		if payer := d.payer(d.holdPayer(o.message)); payer != nil {
			payer.Holds = true
		}
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		for i := range d.Payers {
			d.Payers[i].Settled = false
		}
	case protocol.TypeSettle:
		if payer := d.counterpartyFor(o.dialect, o.kind, o.from); payer != nil {
			payer.Settled = true
		}
	}
}

func (o *observation) accepted(kinds ...string) bool {
	return o.named && o.reply.OK && slices.Contains(kinds, o.kind)
}

func (o *observation) closes() bool { return o.after.State.Closed() && !o.before.State.Closed() }

func (o *observation) fromOutsider() bool {
	return o.kind != protocol.TypeTick && o.before.exists() && !o.before.hasParticipant(o.from)
}

func (o *observation) harmlessRejection() bool { return !o.reply.OK && !o.mutation() }

// mutation reports whether the message changes its sender's terms, as far as can be told without the rules.
func (o *observation) mutation() bool {
	payer := o.before.counterpartyFor(o.dialect, o.kind, o.from)
	if !o.named || payer == nil || payer.Amounts == nil {
		return false
	}
	if o.namesAnotherFault(o.reply.Error) {
		return false
	}
	return o.kind == protocol.TypeOffer || o.kind == protocol.TypeSettle && o.mayChangeAmount(payer)
}

// mayChangeAmount reports whether a Settle may be for another amount than its stage's.
func (o *observation) mayChangeAmount(payer *Payer) bool {
	cash, stage := o.message.Get("cash_sim").IntOr(0), o.message.Get("stage").IntOr(1)
	switch {
	case o.dialect.PoolOffers == protocol.PoolOffersSplit && len(o.before.Payers) > 1:
		return cash != o.before.total()
	case o.dialect.StageField == protocol.Ignored:
		return slices.ContainsFunc(payer.Amounts, func(amount int64) bool { return amount != cash })
	}
	return stage >= 1 && stage <= int64(len(payer.Amounts)) && cash != payer.Amounts[stage-1]
}

// transfers yields this deal's Transfer events of one kind.
func (o *observation) transfers(kind string) func(func(*protocol.Event) bool) {
	return func(yield func(*protocol.Event) bool) {
		for i := range o.events {
			if e := &o.events[i]; e.Type == protocol.EventTransfer && e.Kind == kind && !yield(e) {
				return
			}
		}
	}
}
