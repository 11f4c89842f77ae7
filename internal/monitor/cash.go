package monitor

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

func conservation(o *observation) {
	if !o.seesEvents {
		return
	}
	for _, payer := range o.after.Payers {
		if o.premise(o.changed && payer.Holds); payer.Held < 0 {
			o.violate("%d more left %s's hold in %s than went into it", -payer.Held, payer.Name, o.after.ID)
		}
		if o.view != nil && o.view.Held[payer.Name] != payer.Held {
			o.violate("%s shows %d held for %s, but the transfers leave %d", o.after.ID, o.view.Held[payer.Name], payer.Name, payer.Held)
		}
	}
	if o.view != nil {
		var strangers []string
		for name, held := range o.view.Held {
			if held != 0 && o.after.payer(name) == nil {
				strangers = append(strangers, name)
			}
		}
		if strangers != nil {
			name := slices.Min(strangers)
			o.violate("%s shows %d held for %s, but the transfers leave 0", o.after.ID, o.view.Held[name], name)
		}
	}
	if o.ledger == nil {
		return
	}
	// The transfers sum to 0 with the holds, so a ledger that matches them does too.
	if party, differs := firstDifference(o.ledger.Net, o.net); differs {
		o.violate("the ledger shows a net of %d for %s, but the transfers come to %d", o.ledger.Net[party], party, o.net[party])
	}
}

func firstDifference(a, b map[string]int64) (string, bool) {
	var parties []string
	for _, ledger := range [...]map[string]int64{a, b} {
		for party := range ledger {
			if a[party] != b[party] {
				parties = append(parties, party)
			}
		}
	}
	if parties == nil {
		return "", false
	}
	return slices.Min(parties), true
}

func noOverdraft(o *observation) {
	check := func(party string, net int64) {
		if funds, listed := o.funds[party]; o.premise(listed && net < 0) && funds+net < 0 {
			o.violate("%s has funds of %d and a net of %d", party, funds, net)
		}
	}
	for hold := range o.transfers(protocol.TransferHold) {
		check(hold.Payer, o.net[hold.Payer])
	}
	if o.ledger != nil && len(o.funds) > 0 {
		for _, party := range slices.Sorted(maps.Keys(o.ledger.Net)) {
			check(party, o.ledger.Net[party])
		}
	}
}

func nothingStranded(o *observation) {
	if !o.after.State.Closed() {
		return
	}
	for _, payer := range o.after.Payers {
		held := payer.Held
		if o.view != nil {
			held = o.view.Held[payer.Name]
		}
		if o.premise(payer.Holds && (o.seesEvents || o.view != nil)); held > 0 {
			o.violate("%s is closed and still holds %d of %s's", o.after.ID, held, payer.Name)
		}
	}
}

func termsBind(o *observation) {
	hold := func(name string, cash int64) {
		switch payer := o.before.payer(name); {
		case payer == nil || payer.Amounts == nil:
			o.violate("%d is held from %s, who offered nothing in %s", cash, name, o.after.ID)
		case payer.Holds:
			o.violate("%s's offer in %s is held a second time", name, o.after.ID)
		case cash != payer.total():
			o.violate("%d is held from %s, who offered %d", cash, name, payer.total())
		case o.after.payer(name).Held > cash:
			o.violate("%s's offer in %s is held a second time", name, o.after.ID)
		}
	}
	if o.premise(o.accepted(protocol.TypeEscrowHold)) && !o.seesEvents {
		hold(o.before.holdPayer(o.message), o.message.Get("cash_sim").IntOr(0))
	}
	for e := range o.transfers(protocol.TransferHold) {
		hold(e.Payer, e.Cash)
	}
	for pay := range o.transfers(protocol.TransferPay) {
		payer, earlier := o.after.payer(pay.Payer), o.before.payer(pay.Payer)
		stage := payer.StagesPaid
		switch {
		case earlier == nil || payer.Amounts == nil:
			o.violate("%d is paid from %s, who offered nothing in %s", pay.Cash, pay.Payer, o.after.ID)
		case o.dialect.Earned == protocol.EarnedEveryPassed && o.closes():
			o.requireUnpaidStages(earlier)
		case stage > len(payer.Amounts) || stage > earlier.StagesPaid+1,
			o.accepted(protocol.TypeSettle) && o.dialect.StageField == protocol.Checked && o.message.Get("stage").IntOr(1) < int64(stage):
			o.violate("%s pays a stage of %s a second time", pay.Payer, o.after.ID)
		case pay.Cash != payer.Amounts[stage-1]:
			o.violate("%s pays %d for stage %d, and offered %d", pay.Payer, pay.Cash, stage, payer.Amounts[stage-1])
		}
	}
}

// requireUnpaidStages is for a close that may pay several stages: each payment is another of those left.
func (o *observation) requireUnpaidStages(payer *Payer) {
	unpaid := slices.Clone(payer.Amounts[min(payer.StagesPaid, len(payer.Amounts)):])
	for pay := range o.transfers(protocol.TransferPay) {
		if pay.Payer != payer.Name {
			continue
		}
		i := slices.Index(unpaid, pay.Cash)
		if i < 0 {
			o.violate("%s pays %d in %s, and no unpaid stage is for that", pay.Payer, pay.Cash, o.after.ID)
			return
		}
		unpaid = slices.Delete(unpaid, i, i+1)
	}
}

func performerIsPaid(o *observation) {
	if !o.premise(o.closes() && o.after.Earned > 0) {
		return
	}
	for _, payer := range o.after.Payers {
		letOff := o.dialect.PoolPays == protocol.Settlers && o.after.State == protocol.ClosedSettled && !payer.Settled
		if payer.StagesPaid < o.after.Earned && !letOff {
			o.violate("stage %d of %s passed its audit, and the deal closed without %s paying it", o.after.Earned, o.after.ID, payer.Name)
		}
	}
}

func onlyPerformers(o *observation) {
	for pay := range o.transfers(protocol.TransferPay) {
		if stage := o.after.payer(pay.Payer).StagesPaid; o.premise(true) && o.after.Passed != stage {
			o.violate("stage %d of %s is paid, and its latest audit did not pass", stage, o.after.ID)
		}
	}
}
