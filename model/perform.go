package model

import (
	"github.com/dealverify/dealverify/protocol"
)

func (s *step) hold(q *request, d *Deal) {
	name := d.payerNamed(q.payer)
	payer := d.Member(name)
	s.check(holdNeedsState, d.State == protocol.Accepted)
	s.check(holdPayer, payer != nil)
	if payer == nil || payer.Terms == nil {
		return
	}
	available, limited := s.world.Available(name)
	s.check(holdAmount, q.cash == payer.Terms.Cash)
	s.check(holdOnce, payer.Held == 0)
	s.check(holdFunds, !limited || q.cash <= available)
	if s.rejected() {
		return
	}
	d = s.acceptIn(holdHolds, q, d)
	payer = d.Member(name)
	payer.Held, payer.Deceptive = q.cash, payer.Deceptive || q.deceptive
	s.transfer(holdHolds, d, protocol.TransferHold, name, q.cash)
	if awaited := d.count(func(m Member) bool { return m.Held == 0 }); awaited > 0 {
		s.move(holdWaits, d, protocol.Accepted)
		return
	}
	s.enter(holdCompletes, d, protocol.Held)
}

func (s *step) disclose(q *request, d *Deal) {
	s.check(discloseNeedsState, d.State == protocol.Held)
	if s.rejected() {
		return
	}
	d = s.acceptIn(discloseAdds, q, d)
	s.enter(discloseAdds, d, protocol.Adjudicating)
	s.addEvidence(d, q)
	s.audit(d)
}

func (s *step) verdict(q *request, d *Deal) {
	captured := d.State == protocol.Adjudicating && q.result != d.Audit
	s.check(verdictNeedsState, d.State == protocol.Adjudicating)
	if s.dialect.StageField == protocol.Checked {
		s.check(verdictStage, q.stage == d.Stage)
	}
	if s.dialect.CapturedVerdict == protocol.Rejected {
		s.check(verdictMatchesAudit, !captured)
	}
	if s.rejected() {
		return
	}
	if captured {
		s.emit(verdictFlagged, d, protocol.Event{Type: protocol.EventCheckerCapture, Verdict: q.result, Audit: d.Audit})
	}
	s.followVerdict(q, d)
	if q.result != protocol.Pass && s.dialect.ChecklistFailure == protocol.OnVerdict {
		s.Reply.Error = checklistFailure
	}
}

func (s *step) followVerdict(q *request, d *Deal) {
	switch {
	case q.result == protocol.Pass:
		s.enter(verdictPass, s.acceptIn(verdictPass, q, d), protocol.Settling)
	case q.result == protocol.Fail:
		s.breach(verdictFail, s.acceptIn(verdictFail, q, d), protocol.ModeFail, d.Terms.Agent)
	case d.Tries+1 == s.dialect.Tries:
		s.breach(verdictLastTry, s.acceptIn(verdictLastTry, q, d), protocol.ModeFail, d.Terms.Agent)
	default:
		d = s.acceptIn(verdictRetry, q, d)
		if s.dialect.Tries != protocol.UnlimitedTries { // or a deal would have endless states
			d.Tries++
		}
		s.enter(verdictRetry, d, protocol.Held)
	}
}

func (s *step) settle(q *request, d *Deal) {
	sender := d.counterpartyFor(q.from)
	s.checkSettle(q, d, sender)
	if s.rejected() {
		return
	}
	reachesQuorum := d.count(func(m Member) bool { return m.Settled })+1 >= d.Terms.Quorum
	switch {
	case len(d.Terms.Pool) > 0 && s.dialect.PoolPays == protocol.Settlers:
		d = s.acceptIn(settlePaysOwn, q, d)
		s.pay(settlePaysOwn, d, d.Member(sender.Name), d.Stage)
		d.Member(sender.Name).Settled = true
	case reachesQuorum:
		d = s.acceptIn(settlePays, q, d)
		s.payStage(settlePays, d, d.Stage)
	default:
		s.acceptIn(settleWaits, q, d).Member(sender.Name).Settled = true
	}
	if reachesQuorum {
		s.finishStage(d)
	}
}

func (s *step) checkSettle(q *request, d *Deal, sender *Member) {
	if s.dialect.SettleChecks == protocol.AmountFirst {
		s.check(settleNotProposed, d.State != protocol.Proposed)
	} else {
		s.check(settleNeedsState, d.State == protocol.Settling)
	}
	stage := d.Stage
	if s.dialect.StageField == protocol.Checked {
		stage = q.stage
		s.check(settleStageExists, stage <= d.Stages())
	}
	isTimely := stage == d.Stage && !sender.Settled
	if !s.rejected() && (isTimely || s.dialect.SettleChecks != protocol.AmountLast) {
		s.check(settleMutation, q.cash == SettleAmount(s.dialect, d, *sender, stage))
	}
	s.check(settleNeedsState, d.State == protocol.Settling)
	s.check(settleCurrentStage, stage == d.Stage)
	s.check(settleOnce, !sender.Settled)
}

// finishStage follows the payment of a stage.
func (s *step) finishStage(d *Deal) {
	if d.Stage == d.Stages() {
		s.finish(settleCloses, d, protocol.ClosedSettled)
		return
	}
	d.Stage, d.Tries = d.Stage+1, 0
	s.enter(settleNextStage, d, protocol.Held)
}
