package monitor

import "github.com/dealverify/dealverify/protocol"

func ordering(o *observation) {
	if o.premise(o.accepted(protocol.TypeEscrowHold)) && !o.before.Accepted {
		o.violate("a hold is accepted in %s before any Accept", o.after.ID)
	}
	if !o.accepted(protocol.TypeDisclosure, protocol.TypeDisclose) {
		return
	}
	if !o.before.exists() {
		o.violate("a disclosure is accepted in %s before any offer", o.after.ID)
	}
	for _, payer := range o.before.Payers {
		if !payer.Holds {
			o.violate("a disclosure is accepted in %s before %s's hold", o.after.ID, payer.Name)
		}
	}
}

func closedIsFinal(o *observation) {
	if o.premise(o.before.State.Closed()) && (o.changed || o.drifted) {
		o.violate("%s changes after it closed as %s", o.after.ID, o.before.State)
	}
}

func quorum(o *observation) {
	if !o.premise(o.closes() && o.after.State == protocol.ClosedSettled) {
		return
	}
	settled := 0
	for _, payer := range o.after.Payers {
		if payer.Settled {
			settled++
		}
	}
	if settled < o.after.Quorum {
		o.violate("%s is settled by %d counterparties, and its quorum is %d", o.after.ID, settled, o.after.Quorum)
	}
}

func outsiders(o *observation) {
	// These move a deal to another state, which a dialect may spell as it does the last.
	movesOn := o.accepted(protocol.TypeAccept, protocol.TypeDisclosure, protocol.TypeDisclose, protocol.TypeVerdict) && letsAnyoneSend(o.dialect, o.kind)
	if o.premise(o.kind != protocol.TypeQuery && o.fromOutsider() && o.current(o.before)) && (o.changed || movesOn) {
		o.violate("%q is no participant of %s, and changes it", o.from, o.after.ID)
	}
	if o.drifted && o.before.Meddled.Has(o.property) && !o.before.Meddled.Has(rejectionIsHarmless) {
		o.violate("%s has changed, and only non-participants have sent it anything", o.after.ID)
	}
}

func rejection(o *observation) {
	if o.premise(o.harmlessRejection() && (o.changed || o.before.exists() && o.current(o.before))) && o.changed {
		o.violate("a rejected message changes %s", o.after.ID)
	}
	if o.drifted && o.before.Meddled.Has(o.property) {
		o.violate("%s has changed, and every message to it since it was last seen was rejected", o.after.ID)
	}
}

func dealsEnd(o *observation) {
	d := o.after
	o.premise(o.closes() && (o.kind == protocol.TypeTick || o.now >= o.before.Limit))
	if d.exists() && !d.State.Closed() && o.current(d) && o.now >= d.Limit {
		o.violate("%s is still open at time %d, and was due by %d", d.ID, o.now, d.Limit-grace(o.dialect))
	}
}
