package impl

import (
	"strconv"

	"github.com/dealverify/dealverify/protocol"
)

func (t *turn) hold(d *deal) *fault {
	if d.state != protocol.Accepted {
		return t.wrongState(d, "hold.needs_state", protocol.Accepted)
	}
	payer := &d.members[0]
	if t.payer != "" {
		payer = d.member(t.payer)
	}
	switch {
	case payer == nil:
		return validationError("hold.payer", protocol.CodeEscrowMismatch, "payer is no counterparty of this deal")
	case t.cash != payer.total:
		return validationError("hold.amount", protocol.CodeEscrowMismatch, "cash_sim is not the total that the payer offered")
	case payer.held > 0:
		return stateError("hold.once", protocol.CodeDuplicate, "the payer's cash is already held")
	case !t.ledger.withdraw(payer.name, t.cash):
		return stateError("hold.funds", protocol.CodeInsufficientFunds, "the payer's funds fall short of cash_sim")
	}
	payer.held = t.cash
	payer.deceptive = payer.deceptive || t.deceptive
	t.emitTransfer(d, protocol.TransferHold, payer, t.cash)
	if d.countMembers(func(m member) bool { return m.held > 0 }) == len(d.members) {
		t.enter(d, protocol.Held)
	}
	return nil
}

func (t *turn) disclose(d *deal) *fault {
	if d.state != protocol.Held {
		return t.wrongState(d, "disclosure.needs_state", protocol.Held)
	}
	if t.rules.Evidence == protocol.EvidenceLatest {
		d.evidence = evidence{}
	}
	d.evidence.add(t.claims, t.artifacts)
	t.audit(d)
	t.enter(d, protocol.Adjudicating)
	t.reportChecklist(protocol.OnDisclosure, d.audit)
	return nil
}

func (t *turn) verdict(d *deal) *fault {
	if d.state != protocol.Adjudicating {
		return t.wrongState(d, "verdict.needs_state", protocol.Adjudicating)
	}
	t.overrideStage(d)
	if t.stage != d.stage {
		return notCurrentStage(d, "verdict.current_stage")
	}
	if t.result != d.audit {
		if t.rules.CapturedVerdict == protocol.Rejected {
			return newFault("verdict.matches_audit", protocol.BreachDetected, protocol.CodeCheckerCapture, "result differs from the audit, which is "+d.audit)
		}
		t.emit(d, protocol.Event{Type: protocol.EventCheckerCapture, Verdict: t.result, Audit: d.audit})
	}
	t.followVerdict(d)
	t.reportChecklist(protocol.OnVerdict, t.result)
	return nil
}

func (t *turn) followVerdict(d *deal) {
	if t.result == protocol.Inconclusive {
		d.inconclusives++
	}
	switch {
	case t.result == protocol.Pass:
		t.enter(d, protocol.Settling)
	case t.result == protocol.Fail || d.inconclusives == t.rules.Tries:
		t.breach(d, t.failingRule(), protocol.RoleAgent, protocol.ModeFail, d.first.agent)
	default:
		t.enter(d, protocol.Held)
	}
}

// failingRule names the rule by which the verdict closes its deal.
func (t *turn) failingRule() string {
	if t.result == protocol.Fail {
		return "verdict.fail"
	}
	return "verdict.third_inconclusive"
}

func (t *turn) settle(d *deal) *fault {
	sender := d.actingFor(t.from)
	t.overrideStage(d)
	amountWaits := t.rules.SettleChecks == protocol.AmountLast && (t.stage != d.stage || sender.settled)
	switch {
	case t.rules.SettleChecks != protocol.AmountFirst && d.state != protocol.Settling:
		return t.wrongState(d, "settle.needs_state", protocol.Settling)
	case d.state == protocol.Proposed:
		return t.wrongState(d, "settle.not_proposed", protocol.Settling)
	case t.stage > d.first.stageCount():
		return stateError("settle.stage_exists", protocol.CodeWrongStage, "stage is past the deal's last stage")
	case !amountWaits && t.cash != sender.terms.cashFor(t.stage):
		return t.mutation(d, "settle.mutation", "cash_sim is not the sender's amount for that stage")
	case d.state != protocol.Settling:
		return t.wrongState(d, "settle.needs_state", protocol.Settling)
	case t.stage != d.stage:
		return notCurrentStage(d, "settle.current_stage")
	case sender.settled:
		return stateError("settle.once", protocol.CodeDuplicate, "the sender already settled this stage")
	}
	sender.settled = true
	t.settles = true
	if d.countMembers(func(m member) bool { return m.settled }) >= d.first.quorum {
		t.finishStage(d)
	} else if t.rules.PoolPays == protocol.Settlers {
		t.payOpenDeal(d)
	}
	return nil
}

func (t *turn) finishStage(d *deal) {
	if d.stage == d.first.stageCount() {
		t.close(d, protocol.ClosedSettled) // which pays the stage, as it is earned
		return
	}
	t.payOpenDeal(d)
	d.stage++
	d.inconclusives = 0
	for i := range d.members {
		d.members[i].settled = false
	}
	t.enter(d, protocol.Held)
}

func (t *turn) payOpenDeal(d *deal) {
	t.ledger.mu.Lock()
	defer t.ledger.mu.Unlock()
	t.payStage(d)
}

// enter starts a turn that must be taken within the deal's deadline.
func (t *turn) enter(d *deal, state protocol.State) {
	if t.restartsDue(d.state) {
		t.setDue(d, t.now+d.first.deadline)
	}
	d.state = state
}

// restartsDue reports whether the turn that follows a state gets a deadline of its own.
func (t *turn) restartsDue(left protocol.State) bool {
	switch t.rules.Deadline {
	case protocol.DeadlineOnce:
		return left == protocol.Accepted
	case protocol.DeadlineEachStage:
		return left == protocol.Accepted || left == protocol.Settling
	}
	return true
}

// overrideStage makes the message one for the current stage, if the dialect ignores its own.
func (t *turn) overrideStage(d *deal) {
	if t.rules.StageField == protocol.Ignored {
		t.stage = d.stage
	}
}

func notCurrentStage(d *deal, rule string) *fault {
	return stateError(rule, protocol.CodeWrongStage, "stage is not the current one, which is "+strconv.Itoa(d.stage))
}
