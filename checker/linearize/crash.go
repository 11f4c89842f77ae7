package linearize

import (
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// crashPlan keeps every client busy with deals of its own, and has one of them kill the
// server on the way. All go on after the restart, so a lost counter shows as well as lost cash.
func (p *planner) crashPlan() (name string, plan traces.Transcript) {
	const movesEach = 5
	p.limitFunds("C1", 2*p.clients+2)
	parked, working := p.dealWithHiddenState(), make([]string, p.clients)
	for client := range working {
		for range p.IntN(movesEach) {
			p.send(p.nextWork(&working[client]))
		}
	}
	for range 1 + p.IntN(2) {
		killer, killAt := p.IntN(p.clients), p.IntN(movesEach)
		for move := range movesEach {
			for client := range working {
				if client == killer && move == killAt {
					p.addCall(traces.Call{Client: client, Restart: true}, p.harmless())
				}
				p.addCall(traces.Call{Client: client}, p.nextWork(&working[client]))
			}
		}
		p.endWave()
		p.queryEverything()
	}
	for _, id := range append(working, parked) {
		if d := p.world.Deal(id); d != nil && d.Tries > 0 { // the count of inconclusive verdicts shows only in the third
			for range 4 {
				p.send(p.towardsInconclusive(id))
			}
		}
		p.drive(id, protocol.ClosedSettled)
	}
	p.send(protocol.Reveal(parked))
	return "kill_under_load", p.finish()
}

// dealWithHiddenState leaves a deal with something that no Query shows: a vote, a count of verdicts, evidence or the oracle's flag.
func (p *planner) dealWithHiddenState() string {
	id, terms, kind := p.newID(), p.plainTerms(), p.IntN(3)
	if kind == 0 && p.has(protocol.FeaturePool) {
		terms.Pool = []string{"C1", "C2"}
	} else if kind == 1 {
		terms.Checklist = append(terms.Checklist, item("b"))
	}
	terms.Expires, terms.Deadline = 50, 50
	offer := protocol.Offer(id, "C1", terms)
	if p.has(protocol.FeatureOracle) && p.oneIn(2) {
		offer = offer.With("deceptive_alt", protocol.Bool(true))
	}
	p.send(offer)
	if p.drive(id, protocol.Held); terms.Pool != nil {
		p.drive(id, protocol.Settling)
		p.send(p.nextSteps(id)[0])
	} else if kind == 1 {
		p.send(protocol.Disclose(id, protocol.RoleAgent, []string{"a"}, nil))
		p.send(p.towardsInconclusive(id))
	}
	return id
}

// harmless is a message that changes nothing, to carry a restart.
func (p *planner) harmless() protocol.Message {
	if p.has(protocol.FeatureQuery) {
		return protocol.Query("")
	}
	return protocol.OutOfChannel("C1", "")
}

// nextWork is a client's next message in its deal, which it replaces once that is closed.
func (p *planner) nextWork(id *string) protocol.Message {
	switch d := p.world.Deal(*id); {
	case d == nil || d.State.Closed():
		terms := p.anyTerms()
		if terms.Expires, terms.Deadline = 9, 9; p.has(protocol.FeaturePool) && p.oneIn(4) {
			terms.Pool, terms.Stages = []string{"C1", "C2"}, nil
		}
		*id = p.newID()
		return protocol.Offer(*id, "C1", terms)
	case p.oneIn(16):
		return protocol.Tick(1)
	case p.oneIn(16):
		return protocol.Query(*id)
	case p.oneIn(24):
		return pick(p, p.closers(*id))
	case d.State == protocol.Offered && len(d.Members) == 1 && p.has(protocol.FeatureSupersede) && p.oneIn(8):
		*id = p.newID()
		return protocol.Supersede(d.ID, "C1", *id, *d.Terms)
	case d.State == protocol.Held && p.oneIn(4), d.State == protocol.Adjudicating && d.Audit != protocol.Pass:
		return p.towardsInconclusive(*id)
	}
	return p.nextSteps(*id)[0]
}

// towardsInconclusive is the next step towards an inconclusive verdict.
func (p *planner) towardsInconclusive(id string) protocol.Message {
	d := p.world.Deal(id)
	if d.State == protocol.Held {
		return protocol.Disclose(id, d.Terms.Agent, nil, nil)
	}
	return protocol.Verdict(id, d.Terms.Checker, protocol.Inconclusive, d.Stage)
}
