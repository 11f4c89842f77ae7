package explore

import (
	"cmp"
	"maps"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// effect is what one letter does to one deal.
type effect struct {
	outcome           *model.Outcome
	after, created    *dealState // nil if there is no change, and no second deal
	broken, exercised monitor.Set
}

// stepper runs the model and the monitors on one deal at a time.
type stepper struct {
	init         protocol.Init
	cast         strategy.Cast
	keepEvidence bool // of closed deals, for users' properties to read
}

var (
	ledgerQuery = protocol.Query("")
	dealQueries = map[string]protocol.Message{ownID: protocol.Query(ownID), freshID: protocol.Query(freshID)}
)

// trial is a world that holds just one deal, with its second run and its monitors. It serves for one step after another.
type trial struct {
	stepper
	world, twin *model.World
	twinRuns    bool // otherwise the second run would be the first again
	monitors    *monitor.Book
	effect
}

func (s stepper) newTrial() *trial {
	return &trial{stepper: s, world: model.New(s.init), twin: model.New(s.init), monitors: monitor.New(s.init, protocol.Profile{})}
}

// step sends a message to a world that holds just the deal, and in which C1 has spent so much elsewhere.
func (t *trial) step(d *dealState, spentElsewhere int64, m protocol.Message) effect {
	t.restore(d, spentElsewhere, d.twin != nil || m.Has("deceptive_alt"))
	outcome, changed := t.send(m)
	t.outcome = outcome
	if changed || outcome.Accepted() {
		t.after = t.stateAfter(ownID)
		t.after.net = sumLedgers(t.world.Net(), map[string]int64{payer: spentElsewhere})
		t.after.memory = t.cast.Remember(d.memory, m, t.after.model)
		if t.world.Deal(freshID) != nil {
			t.created = t.stateAfter(freshID)
			t.created.memory = t.after.memory
		}
		t.send(ledgerQuery)
	}
	t.exercised |= t.monitors.Exercised
	return t.effect
}

func (t *trial) restore(d *dealState, spentElsewhere int64, twinRuns bool) {
	net := d.net
	if spentElsewhere > 0 {
		net = sumLedgers(net, map[string]int64{payer: -spentElsewhere})
	}
	t.effect, t.twinRuns = effect{}, twinRuns
	t.world.Restore(finite.Now, net, listOf(d.model)...)
	t.monitors.Restore(finite.Now, net, listOf(d.monitored)...)
	if twinRuns {
		t.twin.Restore(finite.Now, net, listOf(cmp.Or(d.twin, d.model))...)
	}
}

// send gives a message to both runs, and notes the properties that it breaks.
func (t *trial) send(m protocol.Message) (outcome *model.Outcome, changed bool) {
	outcome = t.world.Apply(m)
	for _, v := range t.monitors.Observe(m, &outcome.Reply) {
		t.broken.Add(v.Property)
	}
	twinChanged := t.twinRuns && t.sendToTwin(m, outcome)
	return outcome, twinChanged || len(outcome.Deals) > 0 || len(outcome.Reply.Events) > 0
}

func (t *trial) sendToTwin(m protocol.Message, outcome *model.Outcome) (changed bool) {
	if m.Has("deceptive_alt") {
		m = monitor.Twin([]protocol.Message{m})[0]
		if outcome.Accepted() {
			t.exercised.Add(monitor.Secrecy)
		}
	}
	twinOutcome := t.twin.Apply(m)
	reply, twinReply := monitor.WithoutReveals(outcome.Reply), monitor.WithoutReveals(twinOutcome.Reply)
	if !checker.Agree(&reply, &twinReply, protocol.Profile{}) {
		t.broken.Add(monitor.Secrecy)
	}
	return len(twinOutcome.Deals) > 0
}

// stateAfter queries the deal first, so that the monitors see what no reply shows and always remember the latest view.
func (t *trial) stateAfter(id string) *dealState {
	t.send(dealQueries[id])
	var twin *model.Deal
	if t.twinRuns {
		twin = t.twin.Deal(id)
	}
	return t.rewound(t.world.Deal(id), twin, t.monitors.Deal(id), t.world.Now())
}

func listOf[T any](p *T) []*T {
	if p == nil {
		return nil
	}
	return []*T{p}
}

// sumLedgers returns the sum of two ledgers, without zeros.
func sumLedgers(a, b map[string]int64) map[string]int64 {
	sum := make(map[string]int64, len(a)+1)
	maps.Copy(sum, a)
	for party, cash := range b {
		sum[party] += cash
		if sum[party] == 0 {
			delete(sum, party)
		}
	}
	return sum
}
