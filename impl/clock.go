package impl

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// tick runs with the world locked exclusively, so it takes no deal's lock.
func (t *turn) tick() {
	t.now += t.steps
	cutoff := t.now
	if t.rules.ClosesAt == protocol.AfterDue {
		cutoff--
	}
	for d := t.deadlines.firstDue(cutoff); d != nil; d = t.deadlines.firstDue(cutoff) {
		t.deadlines.cancel(d)
		if slices.Contains(t.rules.Timeouts, d.state) {
			t.timeOut(d)
		} else {
			d.parked = true
		}
	}
}

// unpark queues an overdue deal again, since a message may move it to a state that has a time-out.
func (t *turn) unpark(d *deal) {
	if d.parked && !d.state.Closed() {
		d.parked = false
		t.deadlines.schedule(d)
	}
}

func (t *turn) timeOut(d *deal) {
	if !slices.Contains(t.rules.Ghosts, d.state) {
		t.close(d, t.closesAs("tick.expires", protocol.ClosedExpired))
		return
	}
	switch d.state {
	case protocol.Held:
		t.breach(d, "tick.agent_ghosts", protocol.RoleAgent, protocol.ModeGhost, d.first.agent)
	case protocol.Adjudicating:
		t.breach(d, "tick.checker_ghosts", protocol.RoleChecker, protocol.ModeGhost, d.first.checker)
	default:
		t.breach(d, "tick.counterparties_ghost", protocol.RoleCounterparty, protocol.ModeGhost, d.unsettled()...)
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
