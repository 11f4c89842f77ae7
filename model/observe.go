package model

import "github.com/dealverify/dealverify/protocol"

func (s *step) reveal(d *Deal) {
	s.check(revealNeedsClosed, d.State.Closed())
	if s.rejected() {
		return
	}
	rule, event := revealHonest, protocol.Event{Type: protocol.EventOracleReveal}
	for _, m := range d.Members {
		if m.Deceptive {
			rule, event.Deceptive, event.Unbacked = revealDeceptive, true, event.Unbacked+m.Paid
		}
	}
	s.accept(rule)
	s.emit(rule, d, event)
}

func (s *step) query(q *request, d *Deal) {
	switch {
	case q.offerID == "":
		s.accept(queryLedger)
		s.Reply.View = &protocol.View{Now: s.Now, Net: s.world.Net()}
	case d == nil:
		s.accept(queryUnknown)
	case d.State.Closed():
		s.accept(queryClosed)
		s.Reply.View = d.view()
	default:
		s.accept(queryOpen)
		s.Reply.View = d.view()
	}
}
