package model

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

func (s *step) tick(q *request) {
	s.accept(tickAdvances)
	s.Now += q.steps
	for _, d := range s.world.dueBy(s.Now) {
		s.timeOut(s.change(d))
	}
}

func (s *step) timeOut(d *Deal) {
	switch {
	case !slices.Contains(s.dialect.Ghosts, d.State):
		s.close(tickExpires, d, protocol.ClosedExpired)
	case d.State == protocol.Held:
		s.breach(tickAgentGhosts, d, protocol.ModeGhost, d.Terms.Agent)
	case d.State == protocol.Adjudicating:
		s.breach(tickCheckerGhosts, d, protocol.ModeGhost, d.Terms.Checker)
	case d.State == protocol.Settling:
		s.breach(tickPayersGhost, d, protocol.ModeGhost, d.members(func(m Member) bool { return !m.Settled })...)
	}
}

// closeOnRequest handles Refuse, and the other closers.
func (s *step) closeOnRequest(needsState, closes *Rule, q *request, d *Deal) {
	s.check(needsState, slices.Contains(q.messageType.Needs, d.State))
	if !s.rejected() {
		s.close(closes, s.acceptIn(closes, q, d), q.messageType.Closes)
	}
}

func (s *step) afterRejection(d *Deal, from string) {
	switch {
	case s.Decision.isMutation():
		s.breach(mutationCloses, s.change(d), protocol.ModeTermMutation, d.counterpartyFor(from).Name)
	case s.dialect.Rejection == protocol.RejectionCloses && d != nil && !d.State.Closed() && d.Role(from) != "":
		s.breach(rejectCloses, s.change(d), protocol.ModeProtocolError, from)
	default:
		s.apply(rejectHarmless)
	}
}

// breach closes the deal and blames parties that hold one role.
func (s *step) breach(rule *Rule, d *Deal, mode string, blamed ...string) {
	state := protocol.ClosedBreach
	if mode == protocol.ModeProtocolError {
		state = protocol.ClosedProtocolError
	}
	s.expectEvents(closingEvents(d) + 1)
	s.close(rule, d, state)
	s.emit(closeBlames, d, protocol.Event{Type: protocol.EventBreachNotice, Role: d.Role(blamed[0]), Mode: mode, Parties: blamed})
}

// closingEvents is how many events a close usually has: a transfer for each hold, and Closed.
func closingEvents(d *Deal) int { return d.count(func(m Member) bool { return m.Held > 0 }) + 1 }

// close pays what is earned, and finishes the deal in the usual state unless the dialect has another.
func (s *step) close(rule *Rule, d *Deal, usual protocol.State) {
	s.reasons.state = rule
	s.expectEvents(closingEvents(d))
	s.payEarned(d)
	cause := rule
	if rule == mutationCloses {
		cause = s.Decision
	}
	s.finish(rule, d, cmp.Or(s.dialect.ClosesAs[cause.ID], usual))
}

func (s *step) payEarned(d *Deal) {
	unpaid := d.Stage
	if rule := s.earnsCurrentStage(d); rule != nil {
		s.payStage(rule, d, d.Stage)
		unpaid++
	}
	if s.dialect.Earned != protocol.EarnedEveryPassed {
		return
	}
	fallsShort := func(item protocol.Item) bool { return d.Evidence.JudgeIn(s.dialect, item) != protocol.Pass }
	for stage := unpaid; stage <= d.Stages(); stage++ {
		if !slices.ContainsFunc(d.itemsOf(stage), fallsShort) {
			s.payStage(closePaysPassed, d, stage)
		}
	}
}

// earnsCurrentStage returns the rule by which a deal that closes now pays its current stage, or nil.
func (s *step) earnsCurrentStage(d *Deal) *Rule {
	switch earned := s.dialect.Earned; {
	case earned == protocol.EarnedNever, earned == protocol.EarnedOnTimeout && s.Decision != tickAdvances:
		return nil
	case d.State == protocol.Settling:
		return closePaysEarned
	case d.State == protocol.Adjudicating && d.Audit == protocol.Pass && paysAudited(s.dialect):
		return closePaysAudited
	}
	return nil
}

// finish refunds what is still held, and closes the deal.
func (s *step) finish(rule *Rule, d *Deal, state protocol.State) {
	s.move(rule, d, state)
	for i, m := range d.Members {
		if m.Held > 0 {
			s.transfer(closeRefunds, d, protocol.TransferRefund, m.Name, m.Held)
			d.Members[i].Held = 0
		}
	}
	s.emit(closeAnnounces, d, protocol.Event{Type: protocol.EventClosed, State: state})
}

// payStage pays out of every hold. A member that has paid as it settled holds nothing.
func (s *step) payStage(rule *Rule, d *Deal, stage int) {
	for i := range d.Members {
		if m := &d.Members[i]; m.Held > 0 {
			s.pay(rule, d, m, stage)
			m.Settled = false
		}
	}
}

func (s *step) pay(rule *Rule, d *Deal, m *Member, stage int) {
	cash := m.Owes(stage)
	m.Held, m.Paid = m.Held-cash, m.Paid+cash
	s.transfer(rule, d, protocol.TransferPay, m.Name, cash)
}

func (s *step) transfer(rule *Rule, d *Deal, kind, payer string, cash int64) {
	s.emit(rule, d, protocol.Event{Type: protocol.EventTransfer, Kind: kind, Payer: payer, Cash: cash})
}
