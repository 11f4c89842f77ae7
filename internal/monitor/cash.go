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
		case o.maySkipStages():
			if slices.Contains(o.stagesPaidNow(pay.Payer), noStage) {
				o.violate("%s makes a payment in %s that is for no unpaid stage", pay.Payer, o.after.ID)
			}
		case stage > len(payer.Amounts) || stage > earlier.StagesPaid+1,
			o.accepted(protocol.TypeSettle) && o.dialect.StageField == protocol.Checked && o.message.Get("stage").IntOr(1) < int64(stage):
			o.violate("%s pays a stage of %s a second time", pay.Payer, o.after.ID)
		case pay.Cash != payer.Amounts[stage-1]:
			o.violate("%s pays %d for stage %d, and offered %d", pay.Payer, pay.Cash, stage, payer.Amounts[stage-1])
		}
	}
}

// maySkipStages reports whether this is a close that may pay any of the stages that are left.
func (o *observation) maySkipStages() bool {
	return o.dialect.Earned == protocol.EarnedEveryPassed && o.closes()
}

// noStage is what a payment is for if no stage that is left has its amount.
const noStage = 0

// stagesPaidNow says which stage each of a payer's payments in this reply is for. A Transfer names none, so
// where stages may be skipped it is the first one left that has the amount.
func (o *observation) stagesPaidNow(name string) (stages []int) {
	payer := o.before.payer(name)
	if payer == nil {
		payer = new(Payer)
	}
	for pay := range o.transfers(protocol.TransferPay) {
		switch {
		case pay.Payer != name:
		case o.maySkipStages():
			stages = append(stages, payer.unpaidStageOf(pay.Cash, stages))
		default:
			stages = append(stages, payer.StagesPaid+len(stages)+1)
		}
	}
	return stages
}

func (p *Payer) unpaidStageOf(cash int64, paidNow []int) int {
	for stage := p.StagesPaid + 1; stage <= len(p.Amounts); stage++ {
		if p.Amounts[stage-1] == cash && !slices.Contains(paidNow, stage) {
			return stage
		}
	}
	return noStage
}

func performerIsPaid(o *observation) {
	earned := o.after.Earned
	if !o.premise(o.closes() && earned > 0) {
		return
	}
	for _, payer := range o.after.Payers {
		letOff := o.dialect.PoolPays == protocol.Settlers && o.after.State == protocol.ClosedSettled && !payer.Settled
		paidNow := o.stagesPaidNow(payer.Name)
		paidBefore := payer.StagesPaid - len(paidNow)
		if earned > paidBefore && !slices.Contains(paidNow, earned) && !letOff {
			o.violate("stage %d of %s passed its audit, and the deal closed without %s paying it", earned, o.after.ID, payer.Name)
		}
	}
}

func onlyPerformers(o *observation) {
	for pay := range o.transfers(protocol.TransferPay) {
		for _, stage := range o.stagesPaidNow(pay.Payer) {
			o.premise(true)
			switch {
			case stage == noStage || stage == o.after.Passed:
			case stage > o.before.stage():
				o.violate("stage %d of %s is paid, and has had no audit", stage, o.after.ID)
			default:
				o.violate("stage %d of %s is paid, and its latest audit did not pass", stage, o.after.ID)
			}
		}
	}
}
