package explore

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// dealState is all that is known under one id, with the clock at 0 and the id as d1. The zero value is an unused id.
type dealState struct {
	model     *model.Deal
	twin      *model.Deal      // in the second run, which has no deceptive_alt
	monitored *monitor.Deal    // what the monitors remember
	net       map[string]int64 // what it has done to the ledger
}

func (d *dealState) key() string {
	return string(appendKey(make([]byte, 0, 1024), reflect.ValueOf(d).Elem()))
}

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

func listOf[T any](p *T) []*T {
	if p == nil {
		return nil
	}
	return []*T{p}
}

var ledgerQuery, dealQueries = protocol.Query(""), map[string]protocol.Message{ownID: protocol.Query(ownID), freshID: protocol.Query(freshID)}

// step sends a message to a world that holds just the deal, and in which C1 has spent so much elsewhere.
func (s stepper) step(d *dealState, spentElsewhere int64, m protocol.Message) effect {
	net := sumLedgers(d.net, map[string]int64{payer: -spentElsewhere})
	world, second := model.Resume(s.init, 0, net, listOf(d.model)...), model.Resume(s.init, 0, net, listOf(d.twin)...)
	monitors := monitor.Resume(s.init, 0, net, listOf(d.monitored)...)
	var e effect
	send := func(m protocol.Message) (outcome *model.Outcome, changes bool) {
		plain, flagged := m, m.Has("deceptive_alt")
		if flagged {
			plain = monitor.Twin([]protocol.Message{m})[0]
		}
		outcome, twin := world.Apply(m), second.Apply(plain)
		for _, v := range monitors.Observe(m, &outcome.Reply) {
			e.broken.Add(v.Property)
		}
		if a, b := monitor.WithoutReveals(outcome.Reply), monitor.WithoutReveals(twin.Reply); !checker.Agree(&a, &b, protocol.Profile{}) {
			e.broken.Add(monitor.Secrecy)
		}
		if flagged && outcome.Reply.OK {
			e.exercised.Add(monitor.Secrecy)
		}
		return outcome, len(outcome.Deals)+len(twin.Deals)+len(outcome.Reply.Events) > 0
	}
	var changes bool
	if e.outcome, changes = send(m); changes || e.outcome.Reply.OK {
		// The monitors look at the result, so that they see what no reply shows and always remember the latest view.
		settle := func(id string) *dealState {
			send(dealQueries[id])
			return &dealState{model: s.relative(world.Deal(id), world.Now()), twin: s.relative(second.Deal(id), world.Now()), monitored: relativeMemory(monitors.Deal(id), world.Now())}
		}
		e.after = settle(ownID)
		e.after.net = sumLedgers(world.Net(), map[string]int64{payer: spentElsewhere})
		if world.Deal(freshID) != nil {
			e.created = settle(freshID)
		}
		send(ledgerQuery)
	}
	e.exercised |= monitors.Exercised
	return e
}

// sumLedgers returns the sum of two ledgers, without zeros.
func sumLedgers(a, b map[string]int64) map[string]int64 {
	sum := make(map[string]int64, len(a)+1)
	maps.Copy(sum, a)
	for party, cash := range b {
		if sum[party] += cash; sum[party] == 0 {
			delete(sum, party)
		}
	}
	return sum
}

// relative turns the clock back to 0. A closed deal forgets what only an open one reads.
func (s stepper) relative(d *model.Deal, now int64) *model.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID, c.Due = ownID, c.Due-now
	c.Evidence.Artifacts = slices.SortedFunc(slices.Values(c.Evidence.Artifacts), func(a, b protocol.Artifact) int { return strings.Compare(a.Name, b.Name) })
	if c.State.Closed() {
		if c.Due, c.Tries, c.Audit = 0, 0, ""; !s.keepEvidence {
			c.Evidence = model.Evidence{}
		}
	}
	return &c
}

func relativeMemory(d *monitor.Deal, now int64) *monitor.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID, c.SeenAt, c.Limit = ownID, 0, c.Limit-now
	if c.State.Closed() {
		c.Limit, c.Accepted, c.Earned, c.Passed = 0, false, 0, 0
	} else if c.View != nil {
		view := *c.View
		view.Due -= now
		c.View = &view
	}
	return &c
}
