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
	t.emit(d, protocol.Event{Type: protocol.EventClosed, State: t.rules.Spell(state)})
}

// releaseHolds moves all of the cash under one lock, so that no hold in another deal sees half of it.
func (t *turn) releaseHolds(d *deal) {
	t.ledger.mu.Lock()
	defer t.ledger.mu.Unlock()
	if t.stageEarned(d) {
		t.payStage(d)
	}
	if t.rules.Earned == protocol.EarnedEveryPassed {
		t.payPassedStages(d)
	}
	t.refundHolds(d)
}

func (t *turn) stageEarned(d *deal) bool {
	if d.state == protocol.Adjudicating {
		return t.auditEarns() && d.audit == protocol.Pass
	}
	return d.state == protocol.Settling && t.verdictEarns()
}

// auditEarns reports whether a passed audit is enough for a close to pay the stage.
func (t *turn) auditEarns() bool {
	return t.rules.Earned == protocol.EarnedAudited || t.rules.Earned == protocol.EarnedEveryPassed
}

// verdictEarns reports whether this turn pays the stage of a deal that it closes in Settling.
func (t *turn) verdictEarns() bool {
	switch t.rules.Earned {
	case protocol.EarnedNever:
		return t.settles
	case protocol.EarnedOnTimeout:
		return t.settles || t.kind == protocol.TypeTick && t.invalid == nil
	}
	return true
}

// payPassedStages needs the ledger's lock. It runs past the last stage, which a closed deal never shows.
func (t *turn) payPassedStages(d *deal) {
	if t.stageEarned(d) {
		d.stage++ // which is paid already
	}
	for ; d.stage <= d.first.stageCount(); d.stage++ {
		if t.stagePasses(d) {
			t.payStage(d)
		}
	}
}

// payStage needs the ledger's lock.
func (t *turn) payStage(d *deal) {
	for i := range d.members {
		payer := &d.members[i]
		if t.rules.PoolPays == protocol.Settlers && !t.paysNow(payer) {
			continue
		}
		cash := payer.owes(d.stage)
		payer.held -= cash
		payer.paid += cash
		t.ledger.add(d.first.agent, cash)
		t.emitTransfer(d, protocol.TransferPay, payer, cash)
	}
}

// paysNow tells who pays where each pays as it settles: the sender of a Settle, or at a close all who have not yet.
func (t *turn) paysNow(payer *member) bool {
	return payer.held > 0 && (payer.settled || !t.settles)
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

// ruleRejectionCloses is the one breach that has a state of its own in every dialect.
const ruleRejectionCloses = "reject.closes_deal"

// breach closes the deal by the rule and blames the parties, who hold the role.
func (t *turn) breach(d *deal, rule, role, mode string, parties ...string) {
	t.emit(d, protocol.Event{Type: protocol.EventBreachNotice, Role: role, Mode: mode, Parties: parties})
	usual := protocol.ClosedBreach
	if rule == ruleRejectionCloses {
		usual = protocol.ClosedProtocolError
	}
	t.close(d, t.closesAs(rule, usual))
}

// mutation closes the deal of a counterparty that changed its terms, and returns the rejection.
func (t *turn) mutation(d *deal, rule, message string) *fault {
	t.breach(d, rule, protocol.RoleCounterparty, protocol.ModeTermMutation, d.actingFor(t.from).name)
	return newFault(rule, protocol.BreachDetected, protocol.CodeTermMutation, message)
}

// punishRejection closes the deal of a participant whose message was rejected, if the dialect does.
func (t *turn) punishRejection(d *deal) {
	if t.rules.Rejection != protocol.RejectionCloses || d == nil || d.state.Closed() {
		return
	}
	if role := d.roleOf(t.from); role != "" && role != protocol.Oracle {
		t.breach(d, ruleRejectionCloses, role, protocol.ModeProtocolError, t.from)
	}
}
