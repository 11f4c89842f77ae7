package impl

import "github.com/dealverify/dealverify/protocol"

// tick runs with the world locked exclusively, so it takes no deal's lock.
func (t *turn) tick() {
	t.now += t.steps
	for d := t.deadlines.firstDue(t.now); d != nil; d = t.deadlines.firstDue(t.now) {
		t.deadlines.cancel(d)
		t.timeOut(d)
	}
}

func (t *turn) timeOut(d *deal) {
	switch d.state {
	case protocol.Held:
		t.breach(d, protocol.RoleAgent, protocol.ModeGhost, d.first.agent)
	case protocol.Adjudicating:
		t.breach(d, protocol.RoleChecker, protocol.ModeGhost, d.first.checker)
	case protocol.Settling:
		t.breach(d, protocol.RoleCounterparty, protocol.ModeGhost, d.unsettled()...)
	default:
		t.close(d, protocol.ClosedExpired)
	}
}

func (d *deal) unsettled() []string {
	var names []string
	for _, m := range d.members {
		if !m.settled {
			names = append(names, m.name)
		}
	}
	return names
}

func (t *turn) setDue(d *deal, due int64) {
	d.due = due
	t.deadlines.schedule(d)
}
