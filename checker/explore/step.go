package explore

import (
	"maps"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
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
	keepEvidence bool // of closed deals, for users' properties to read
}

var (
	ledgerQuery = protocol.Query("")
	dealQueries = map[string]protocol.Message{ownID: protocol.Query(ownID), freshID: protocol.Query(freshID)}
)

// trial is a world that holds just one deal, with its second run and its monitors.
type trial struct {
	world, twin *model.World
	monitors    *monitor.Book
	effect
}

// step sends a message to a world that holds just the deal, and in which C1 has spent so much elsewhere.
func (s stepper) step(d *dealState, spentElsewhere int64, m protocol.Message) effect {
	net := sumLedgers(d.net, map[string]int64{payer: -spentElsewhere})
	t := trial{
		world:    model.Resume(s.init, startTime, net, listOf(d.model)...),
		twin:     model.Resume(s.init, startTime, net, listOf(d.twin)...),
		monitors: monitor.Resume(s.init, startTime, net, listOf(d.monitored)...),
	}
	outcome, changed := t.send(m)
	t.outcome = outcome
	if changed || outcome.Accepted() {
		t.after = s.stateAfter(&t, ownID)
		t.after.net = sumLedgers(t.world.Net(), map[string]int64{payer: spentElsewhere})
		if t.world.Deal(freshID) != nil {
			t.created = s.stateAfter(&t, freshID)
		}
		t.send(ledgerQuery)
	}
	t.exercised |= t.monitors.Exercised
	return t.effect
}

// send gives a message to both runs, and notes the properties that it breaks.
func (t *trial) send(m protocol.Message) (outcome *model.Outcome, changed bool) {
	flagged := m.Has("deceptive_alt")
	unflagged := m
	if flagged {
		unflagged = monitor.Twin([]protocol.Message{m})[0]
	}
	outcome = t.world.Apply(m)
	twinOutcome := t.twin.Apply(unflagged)
	for _, v := range t.monitors.Observe(m, &outcome.Reply) {
		t.broken.Add(v.Property)
	}
	reply, twinReply := monitor.WithoutReveals(outcome.Reply), monitor.WithoutReveals(twinOutcome.Reply)
	if !checker.Agree(&reply, &twinReply, protocol.Profile{}) {
		t.broken.Add(monitor.Secrecy)
	}
	if flagged && outcome.Accepted() {
		t.exercised.Add(monitor.Secrecy)
	}
	return outcome, len(outcome.Deals) > 0 || len(twinOutcome.Deals) > 0 || len(outcome.Reply.Events) > 0
}

// stateAfter queries the deal first, so that the monitors see what no reply shows and always remember the latest view.
func (s stepper) stateAfter(t *trial, id string) *dealState {
	t.send(dealQueries[id])
	return s.rewound(t.world.Deal(id), t.twin.Deal(id), t.monitors.Deal(id), t.world.Now())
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
