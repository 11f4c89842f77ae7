package linearize

import (
	"fmt"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// This file is what a planner knows of deals: their terms, and the messages that move them on.

const (
	dearestTerms      = 2 // the cash of two stages
	shortDeadline     = 2 // one Tick of a step leaves a deal open, and two close it
	pastEveryDeadline = 100
)

func (p *planner) newID() string {
	p.deals = append(p.deals, fmt.Sprint("d", len(p.deals)+1))
	return p.deals[len(p.deals)-1]
}

func (p *planner) plainTerms() protocol.Terms {
	return protocol.Terms{Version: p.plan.Init.Version, Cash: 1, Expires: shortDeadline, Deadline: shortDeadline, Checklist: []protocol.Item{p.item("a")}}
}

func (p *planner) poolTerms(size int) protocol.Terms {
	terms := p.plainTerms()
	for i := range size {
		terms.Pool = append(terms.Pool, fmt.Sprint("C", i+1))
	}
	terms.Quorum = size - p.IntN(size)
	return terms
}

func (p *planner) graduatedTerms() protocol.Terms {
	terms := p.plainTerms()
	terms.Cash = dearestTerms
	terms.Checklist = append(terms.Checklist, p.item("b"))
	terms.Stages = []protocol.Stage{{Cash: 1, Items: []string{"a"}}, {Cash: 1, Items: []string{"b"}}}
	return terms
}

// anyTerms are for a deal that C1 offers. Most are plain.
func (p *planner) anyTerms() protocol.Terms {
	const plain protocol.Feature = ""
	terms := p.plainTerms()
	switch feature := pick(p, []protocol.Feature{plain, plain, plain, plain, protocol.FeatureGraduated, protocol.FeaturePool}); {
	case feature == protocol.FeaturePool && p.has(feature):
		terms = p.poolTerms(2)
	case feature == protocol.FeatureGraduated && p.has(feature):
		terms = p.graduatedTerms()
	}
	return terms
}

var openStates = []protocol.State{protocol.Offered, protocol.Accepted, protocol.Held, protocol.Adjudicating, protocol.Settling}

// newDeal offers a new deal and takes it to the state.
func (p *planner) newDeal(from string, terms protocol.Terms, state protocol.State) string {
	id := p.newID()
	p.send(protocol.Offer(id, from, terms))
	p.drive(id, state)
	return id
}

// drive takes a deal honestly to the state, or as far as it goes.
func (p *planner) drive(id string, state protocol.State) {
	for d := p.world.Deal(id); d != nil && d.State != state && !d.State.Closed(); {
		p.send(p.awaited(d))
		if d == p.world.Deal(id) {
			return
		}
		d = p.world.Deal(id)
	}
}

// awaited is the plainest message that takes an open deal one step on.
func (p *planner) awaited(d *model.Deal) protocol.Message {
	if d.State == protocol.Held {
		return p.disclose(d, d.StageItems()...)
	}
	return generators.NextIn(p.dialect, d)
}

// nextSteps lists the honest steps that a deal waits for: one for each pool member that is to act.
func (p *planner) nextSteps(id string) (messages []protocol.Message) {
	d := p.world.Deal(id)
	if d == nil || d.State.Closed() {
		return []protocol.Message{protocol.Query(id)}
	}
	for _, m := range d.Members {
		switch {
		case m.Terms == nil:
			terms := *d.Terms
			terms.Checklist = []protocol.Item{p.item(m.Name)}
			messages = append(messages, protocol.Offer(id, m.Name, terms))
		case d.State == protocol.Accepted && m.Held == 0 && len(d.Members) > 1:
			messages = append(messages, protocol.Hold(id, d.Terms.Escrow, m.Name, m.Terms.Cash))
		case d.State == protocol.Settling && !m.Settled:
			messages = append(messages, protocol.Settle(id, m.Name, model.SettleAmount(p.dialect, d, m, d.Stage), d.Stage))
		}
	}
	if messages == nil {
		return []protocol.Message{p.awaited(d)}
	}
	return messages
}

// closers lists the messages that would close an open deal now.
func (p *planner) closers(id string) []protocol.Message {
	d := p.world.Deal(id)
	if d == nil || d.State.Closed() {
		return []protocol.Message{protocol.Reveal(id)}
	}
	mutation := protocol.Settle(id, d.Members[0].Name, d.Terms.Cash+1, 1)
	closers := append([]protocol.Message{mutation, p.closingTick(id)}, closingRequests(p.dialect, d)...)
	switch d.State {
	case protocol.Adjudicating:
		closers = append(closers, protocol.Verdict(id, d.Terms.Checker, protocol.Fail, d.Stage))
	case protocol.Settling:
		closers = append(closers, p.nextSteps(id)...)
	}
	return closers
}

// closingTick is the Tick that closes an open deal, or that would in a state with a time-out.
func (p *planner) closingTick(id string) protocol.Message {
	closesAt, _ := model.ClosesAt(p.dialect, p.world.Deal(id))
	return protocol.Tick(max(1, closesAt-p.world.Now()))
}

// anyMessage is what a spare client sends into a race.
func (p *planner) anyMessage(id string) protocol.Message {
	step := func() protocol.Message { return pick(p, p.nextSteps(id)) }
	closer := func() protocol.Message { return pick(p, p.closers(id)) }
	tick := func() protocol.Message { return protocol.Tick(1) }
	ledger := func() protocol.Message { return protocol.Query("") }
	view := func() protocol.Message { return protocol.Query(id) }
	return pick(p, []func() protocol.Message{step, step, step, closer, tick, ledger, view, view})()
}
