package impl

import "github.com/dealverify/dealverify/protocol"

func (t *turn) query(d *deal) {
	switch {
	case t.offerID == "":
		t.reply.View = &protocol.View{Now: t.now, Net: t.ledger.snapshot()}
	case d != nil:
		t.reply.View = d.view()
	}
}

func (d *deal) view() *protocol.View {
	view := &protocol.View{Checklist: make([]string, len(d.checklist)), Stages: d.first.stageCount()}
	for i := range d.checklist {
		view.Checklist[i] = d.checklist[i].ID
	}
	for _, m := range d.members {
		view.Paid += m.paid
		if m.held > 0 {
			if view.Held == nil {
				view.Held = map[string]int64{}
			}
			view.Held[m.name] = m.held
		}
	}
	if !d.state.Closed() {
		view.Stage, view.Due = d.stage, d.due
	}
	return view
}

func (t *turn) reveal(d *deal) *fault {
	if !d.state.Closed() {
		return t.wrongState(d, "reveal.needs_closed", "closed")
	}
	event := protocol.Event{Type: protocol.EventOracleReveal}
	for _, m := range d.members {
		if m.deceptive {
			event.Deceptive = true
			event.Unbacked += m.paid
		}
	}
	t.emit(d, event)
	return nil
}
