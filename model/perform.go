package model

import (
	"cmp"

	"github.com/dealverify/dealverify/protocol"
)

const maxTries = 3

func (s *step) hold(q *request, d *Deal) {
	name := cmp.Or(q.payer, d.Members[0].Name)
	payer := d.Member(name)
	available, limited := s.world.Available(name)
	if !s.check(holdNeedsState, d.State == protocol.Accepted) ||
		!s.check(holdPayer, payer != nil) ||
		!s.check(holdAmount, q.cash == payer.Terms.Cash) ||
		!s.check(holdOnce, payer.Held == 0) ||
		!s.check(holdFunds, !limited || q.cash <= available) {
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
	if !s.check(discloseNeedsState, d.State == protocol.Held) {
		return
	}
	d = s.acceptIn(discloseAdds, q, d)
	s.enter(discloseAdds, d, protocol.Adjudicating)
	s.addEvidence(d, q)
	s.audit(d)
}

func (s *step) verdict(q *request, d *Deal) {
	captured := q.result != d.Audit
	if !s.check(verdictNeedsState, d.State == protocol.Adjudicating) ||
		!s.check(verdictStage, q.stage == d.Stage) ||
		s.version == protocol.V03 && !s.check(verdictMatchesAudit, !captured) {
		return
	}
	if captured {
		s.emit(verdictFlagged, d, protocol.Event{Type: protocol.EventCheckerCapture, Verdict: q.result, Audit: d.Audit})
	}
	switch {
	case q.result == protocol.Pass:
		s.enter(verdictPass, s.acceptIn(verdictPass, q, d), protocol.Settling)
	case q.result == protocol.Fail:
		s.breach(verdictFail, s.acceptIn(verdictFail, q, d), protocol.ModeFail, d.Terms.Agent)
	case d.Tries+1 == maxTries:
		s.breach(verdictThirdTry, s.acceptIn(verdictThirdTry, q, d), protocol.ModeFail, d.Terms.Agent)
	default:
		d = s.acceptIn(verdictRetry, q, d)
		d.Tries++
		s.enter(verdictRetry, d, protocol.Held)
	}
}

func (s *step) settle(q *request, d *Deal) {
	sender := d.Member(q.from)
	if !s.check(settleNotProposed, d.State != protocol.Proposed) ||
		!s.check(settleStageExists, q.stage <= d.Stages()) ||
		!s.check(settleMutation, q.cash == sender.Owes(q.stage)) ||
		!s.check(settleNeedsState, d.State == protocol.Settling) ||
		!s.check(settleCurrentStage, q.stage == d.Stage) ||
		!s.check(settleOnce, !sender.Settled) {
		return
	}
	if earlier := d.count(func(m Member) bool { return m.Settled }); earlier+1 < d.Terms.Quorum {
		s.acceptIn(settleWaits, q, d).Member(q.from).Settled = true
		return
	}
	d = s.acceptIn(settlePays, q, d)
	s.payStage(settlePays, d)
	if d.Stage == d.Stages() {
		s.finish(settleCloses, d, protocol.ClosedSettled)
		return
	}
	d.Stage, d.Tries = d.Stage+1, 0
	s.enter(settleNextStage, d, protocol.Held)
}
