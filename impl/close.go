package impl

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// close pays what is earned, refunds the rest and ends the deal.
func (t *turn) close(d *deal, state protocol.State) {
	t.reply.Events = slices.Grow(t.reply.Events, len(d.members)+1)
	t.releaseHolds(d)
	d.state = state
	d.evidence = evidence{}
	t.deadlines.cancel(d)
	t.emit(d, protocol.Event{Type: protocol.EventClosed, State: state})
}

// releaseHolds moves all of the cash under one lock, so that no hold in another deal sees half of it.
func (t *turn) releaseHolds(d *deal) {
	t.ledger.mu.Lock()
	defer t.ledger.mu.Unlock()
	if t.stageEarned(d) {
		t.payStage(d)
	}
	t.refundHolds(d)
}

func (t *turn) stageEarned(d *deal) bool {
	if d.state == protocol.Adjudicating {
		return t.version == protocol.V03 && d.audit == protocol.Pass
	}
	return d.state == protocol.Settling
}

// payStage needs the ledger's lock.
func (t *turn) payStage(d *deal) {
	for i := range d.members {
		payer := &d.members[i]
		cash := payer.terms.cashFor(d.stage)
		payer.held -= cash
		payer.paid += cash
		t.ledger.add(d.first.agent, cash)
		t.emitTransfer(d, protocol.TransferPay, payer, cash)
	}
}

// refundHolds needs the ledger's lock.
func (t *turn) refundHolds(d *deal) {
	for i := range d.members {
		if payer := &d.members[i]; payer.held > 0 {
			t.ledger.add(payer.name, payer.held)
			t.emitTransfer(d, protocol.TransferRefund, payer, payer.held)
			payer.held = 0
		}
	}
}

func (t *turn) emitTransfer(d *deal, kind string, payer *member, cash int64) {
	t.emit(d, protocol.Event{Type: protocol.EventTransfer, Kind: kind, Payer: payer.name, Cash: cash})
}

// breach closes the deal and blames the parties, who hold the role.
func (t *turn) breach(d *deal, role, mode string, parties ...string) {
	t.emit(d, protocol.Event{Type: protocol.EventBreachNotice, Role: role, Mode: mode, Parties: parties})
	t.close(d, t.breachState(role, mode))
}

func (t *turn) breachState(role, mode string) protocol.State {
	switch {
	case t.version == protocol.V03:
		return protocol.ClosedBreach
	case mode == protocol.ModeTermMutation || mode == protocol.ModeProtocolError:
		return protocol.ClosedProtocolError
	}
	return protocol.Breached(role, mode)
}

// mutation closes the deal of a counterparty that changed its terms, and returns the rejection.
func (t *turn) mutation(d *deal, message string) *protocol.Error {
	t.breach(d, protocol.RoleCounterparty, protocol.ModeTermMutation, t.from)
	return &protocol.Error{Kind: protocol.BreachDetected, Code: protocol.CodeTermMutation, Message: message}
}

// punishRejection is v0.2's rule that a participant's rejected message closes its deal.
func (t *turn) punishRejection(d *deal) {
	if t.version != protocol.V02 || d == nil || d.state.Closed() {
		return
	}
	if role := d.roleOf(t.from); role != "" && role != protocol.Oracle {
		t.breach(d, role, protocol.ModeProtocolError, t.from)
	}
}
