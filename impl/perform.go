package impl

import (
	"strconv"

	"github.com/dealverify/dealverify/protocol"
)

// maxInconclusives is the inconclusive verdict, counted within a stage, that closes the deal.
const maxInconclusives = 3

func (t *turn) hold(d *deal) *protocol.Error {
	if d.state != protocol.Accepted {
		return t.wrongState(d, string(t.spell(protocol.Accepted)))
	}
	payer := &d.members[0]
	if t.payer != "" {
		payer = d.member(t.payer)
	}
	switch {
	case payer == nil:
		return validationError(protocol.CodeEscrowMismatch, "payer is no counterparty of this deal")
	case t.cash != payer.terms.cash:
		return validationError(protocol.CodeEscrowMismatch, "cash_sim is not the total that the payer offered")
	case payer.held > 0:
		return stateError(protocol.CodeDuplicate, "the payer's cash is already held")
	case !t.ledger.withdraw(payer.name, t.cash):
		return stateError(protocol.CodeInsufficientFunds, "the payer's funds fall short of cash_sim")
	}
	payer.held = t.cash
	payer.deceptive = payer.deceptive || t.deceptive
	t.emitTransfer(d, protocol.TransferHold, payer, t.cash)
	if d.countMembers(func(m member) bool { return m.held > 0 }) == len(d.members) {
		t.enter(d, protocol.Held)
	}
	return nil
}

func (t *turn) disclose(d *deal) *protocol.Error {
	if d.state != protocol.Held {
		return t.wrongState(d, "Held")
	}
	d.evidence.add(t.claims, t.artifacts)
	t.audit(d)
	t.enter(d, protocol.Adjudicating)
	if d.audit != protocol.Pass {
		t.reply.Error = &protocol.Error{
			Kind: protocol.ChecklistFailure, Code: protocol.CodeChecklist,
			Message: "the evidence does not meet the checklist: see the Audit event",
		}
	}
	return nil
}

func (t *turn) verdict(d *deal) *protocol.Error {
	if d.state != protocol.Adjudicating {
		return t.wrongState(d, "Adjudicating")
	}
	if t.stage != d.stage {
		return notCurrentStage(d)
	}
	if t.result != d.audit {
		if t.version == protocol.V03 {
			return &protocol.Error{Kind: protocol.BreachDetected, Code: protocol.CodeCheckerCapture, Message: "result differs from the audit, which is " + d.audit}
		}
		t.emit(d, protocol.Event{Type: protocol.EventCheckerCapture, Verdict: t.result, Audit: d.audit})
	}
	t.followVerdict(d)
	return nil
}

func (t *turn) followVerdict(d *deal) {
	if t.result == protocol.Inconclusive {
		d.inconclusives++
	}
	switch {
	case t.result == protocol.Pass:
		t.enter(d, protocol.Settling)
	case t.result == protocol.Fail || d.inconclusives == maxInconclusives:
		t.breach(d, protocol.RoleAgent, protocol.ModeFail, d.first.agent)
	default:
		t.enter(d, protocol.Held)
	}
}

func (t *turn) settle(d *deal) *protocol.Error {
	sender := d.member(t.from)
	switch {
	case d.state == protocol.Proposed:
		return t.wrongState(d, "Settling")
	case t.stage > d.first.stageCount():
		return stateError(protocol.CodeWrongStage, "stage is past the deal's last stage")
	case t.cash != sender.terms.cashFor(t.stage):
		return t.mutation(d, "cash_sim is not the sender's amount for that stage")
	case d.state != protocol.Settling:
		return t.wrongState(d, "Settling")
	case t.stage != d.stage:
		return notCurrentStage(d)
	case sender.settled:
		return stateError(protocol.CodeDuplicate, "the sender already settled this stage")
	}
	sender.settled = true
	if d.countMembers(func(m member) bool { return m.settled }) >= d.first.quorum {
		t.finishStage(d)
	}
	return nil
}

func (t *turn) finishStage(d *deal) {
	if d.stage == d.first.stageCount() {
		t.close(d, protocol.ClosedSettled) // which pays the stage, as it is earned
		return
	}
	t.ledger.mu.Lock()
	t.payStage(d)
	t.ledger.mu.Unlock()
	d.stage++
	d.inconclusives = 0
	for i := range d.members {
		d.members[i].settled = false
	}
	t.enter(d, protocol.Held)
}

// enter starts a turn that must be taken within the deal's deadline.
func (t *turn) enter(d *deal, state protocol.State) {
	d.state = state
	t.setDue(d, t.now+d.first.deadline)
}

func notCurrentStage(d *deal) *protocol.Error {
	return stateError(protocol.CodeWrongStage, "stage is not the current one, which is "+strconv.Itoa(d.stage))
}
