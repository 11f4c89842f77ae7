package model

import "github.com/dealverify/dealverify/protocol"

func (s *step) tick(q *request) {
	s.accept(tickAdvances)
	s.Now += q.steps
	for _, d := range s.world.dueBy(s.Now) {
		switch d = s.change(d); d.State {
		case protocol.Held:
			s.breach(tickAgentGhosts, d, protocol.ModeGhost, d.Terms.Agent)
		case protocol.Adjudicating:
			s.breach(tickCheckerGhosts, d, protocol.ModeGhost, d.Terms.Checker)
		case protocol.Settling:
			s.breach(tickPayersGhost, d, protocol.ModeGhost, d.members(func(m Member) bool { return !m.Settled })...)
		default:
			s.close(tickExpires, d, protocol.ClosedExpired)
		}
	}
}

func (s *step) afterRejection(d *Deal, from string) {
	switch {
	case s.Reply.Error.Code == protocol.CodeTermMutation:
		s.breach(mutationCloses, s.change(d), protocol.ModeTermMutation, from)
	case s.version == protocol.V02 && d != nil && !d.State.Closed() && d.Role(from) != "":
		s.breach(rejectCloses, s.change(d), protocol.ModeProtocolError, from)
	default:
		s.apply(rejectHarmless)
	}
}

// breach closes the deal and blames parties that hold one role.
func (s *step) breach(rule *Rule, d *Deal, mode string, blamed ...string) {
	role, state := d.Role(blamed[0]), protocol.ClosedBreach
	if s.version == protocol.V02 {
		state = protocol.ClosedProtocolError
		if mode == protocol.ModeGhost || mode == protocol.ModeFail {
			state = protocol.Breached(role, mode)
		}
	}
	s.expectEvents(closingEvents(d) + 1)
	s.close(rule, d, state)
	s.emit(closeBlames, d, protocol.Event{Type: protocol.EventBreachNotice, Role: role, Mode: mode, Parties: blamed})
}

// closingEvents is how many events a close usually has: a transfer for each hold, and Closed.
func closingEvents(d *Deal) int { return d.count(func(m Member) bool { return m.Held > 0 }) + 1 }

// close pays the current stage if it is earned, and finishes the deal.
func (s *step) close(rule *Rule, d *Deal, state protocol.State) {
	s.reasons.state = rule
	s.expectEvents(closingEvents(d))
	switch {
	case d.State == protocol.Settling:
		s.payStage(closePaysEarned, d)
	case d.State == protocol.Adjudicating && d.Audit == protocol.Pass && s.version == protocol.V03:
		s.payStage(closePaysAudited, d)
	}
	s.finish(rule, d, state)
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

func (s *step) payStage(rule *Rule, d *Deal) {
	for i := range d.Members {
		m := &d.Members[i]
		cash := m.Owes(d.Stage)
		m.Held, m.Paid, m.Settled = m.Held-cash, m.Paid+cash, false
		s.transfer(rule, d, protocol.TransferPay, m.Name, cash)
	}
}

func (s *step) transfer(rule *Rule, d *Deal, kind, payer string, cash int64) {
	s.emit(rule, d, protocol.Event{Type: protocol.EventTransfer, Kind: kind, Payer: payer, Cash: cash})
}
