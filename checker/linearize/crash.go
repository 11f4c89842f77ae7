package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// The shape of a crash plan.
const (
	callsPerRound = 5 // by each client, with one kill among them all
	mostKills     = 2
	// Deadlines are long, so that the clients' Ticks close few deals, and seldom the one with hidden state.
	workingDeadline = 9
	longDeadline    = 50
)

// The odds, one in so many, of what a client does in place of its deal's next step.
const (
	oddsOfPool      = 4
	oddsOfTick      = 16
	oddsOfQuery     = 16
	oddsOfClose     = 24
	oddsOfSupersede = 8
	oddsOfRetry     = 4
)

// crashPlan keeps every client busy with deals of its own, and has one of them kill the
// server on the way. All go on after the restart, so a lost counter shows as well as lost cash.
func (p *planner) crashPlan() (name string, plan traces.Transcript) {
	p.limitFunds("C1", dearestTerms*(p.clients+1)) // enough for every client's deal, and the hidden one
	hidden := p.dealWithHiddenState()
	working := make([]string, p.clients) // each client's deal
	for client := range working {
		for range p.IntN(callsPerRound) {
			p.send(p.nextWork(&working[client]))
		}
	}
	for range p.between(1, mostKills) {
		p.roundWithKill(working)
		p.queryEverything()
	}
	for _, id := range append(working, hidden) {
		p.useUpTries(id)
		p.drive(id, protocol.ClosedSettled)
	}
	p.send(protocol.Reveal(hidden))
	return "kill_under_load", p.finish()
}

func (p *planner) roundWithKill(working []string) {
	killer := p.IntN(p.clients)
	killAt := p.IntN(callsPerRound)
	for i := range callsPerRound {
		for client := range working {
			if client == killer && i == killAt {
				p.addCall(traces.Call{Client: client, Restart: true}, p.harmless())
			}
			p.addCall(traces.Call{Client: client}, p.nextWork(&working[client]))
		}
	}
	p.endWave()
}

// useUpTries brings out a deal's count of inconclusive verdicts, which shows only in the last.
func (p *planner) useUpTries(id string) {
	if d := p.world.Deal(id); d != nil && d.Tries > 0 {
		const messagesPerTry = 2 // a disclosure and a verdict
		for range messagesPerTry * (p.dialect.Tries - 1) {
			p.send(p.towardsInconclusive(id))
		}
	}
}

// hiddenState is something that a server must keep, and that no Query shows.
type hiddenState int

const (
	hiddenSettle hiddenState = iota // one member of a pool has settled
	hiddenRetry                     // there is evidence, and a try is used up
	hiddenNothing
	hiddenStates
)

// dealWithHiddenState leaves a deal open with a [hiddenState], and perhaps the oracle's flag.
func (p *planner) dealWithHiddenState() string {
	id := p.newID()
	hidden := hiddenState(p.IntN(int(hiddenStates)))
	if hidden == hiddenSettle && !p.has(protocol.FeaturePool) {
		hidden = hiddenNothing
	}
	terms := p.plainTerms()
	terms.Expires, terms.Deadline = longDeadline, longDeadline
	switch hidden {
	case hiddenSettle:
		terms.Pool = []string{"C1", "C2"}
	case hiddenRetry:
		terms.Checklist = append(terms.Checklist, p.item("b"))
	}
	offer := protocol.Offer(id, "C1", terms)
	if p.has(protocol.FeatureOracle) && p.coin() {
		offer = offer.With("deceptive_alt", protocol.Bool(true))
	}
	p.send(offer)
	p.drive(id, protocol.Held)
	switch hidden {
	case hiddenSettle:
		p.drive(id, protocol.Settling)
		p.send(p.nextSteps(id)[0])
	case hiddenRetry:
		p.send(p.disclose(p.world.Deal(id), p.item("a")))
		p.send(p.towardsInconclusive(id))
	}
	return id
}

// harmless is a message that changes nothing, to carry a restart.
func (p *planner) harmless() protocol.Message {
	if p.has(protocol.FeatureQuery) {
		return protocol.Query("")
	}
	if p.has(protocol.FeatureOutOfChannel) {
		return protocol.OutOfChannel("C1", "")
	}
	return protocol.Accept("never-offered", protocol.RoleAgent)
}

// nextWork is a client's next message in its deal, which it replaces once that is closed.
func (p *planner) nextWork(id *string) protocol.Message {
	switch d := p.world.Deal(*id); {
	case d == nil || d.State.Closed():
		terms := p.anyTerms()
		terms.Expires, terms.Deadline = workingDeadline, workingDeadline
		if p.has(protocol.FeaturePool) && p.oneIn(oddsOfPool) {
			terms.Pool = []string{"C1", "C2"}
			terms.Stages = nil // a pool pays in a lump
		}
		*id = p.newID()
		return protocol.Offer(*id, "C1", terms)
	case p.oneIn(oddsOfTick):
		return protocol.Tick(1)
	case p.oneIn(oddsOfQuery):
		return protocol.Query(*id)
	case p.oneIn(oddsOfClose):
		return pick(p, p.closers(*id))
	case slices.Contains(p.supersedable(), d.State) && len(d.Members) == 1 && p.has(protocol.FeatureSupersede) && p.oneIn(oddsOfSupersede):
		*id = p.newID()
		return protocol.Supersede(d.ID, "C1", *id, *d.Terms)
	case d.State == protocol.Held && p.oneIn(oddsOfRetry), d.State == protocol.Adjudicating && d.Audit != protocol.Pass:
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
