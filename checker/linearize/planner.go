package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// planner is where a plan is written. The model runs alongside, taking racing calls in the order in which they are listed.
type planner struct {
	generators.Choices
	plan    traces.Transcript
	world   *model.World
	clients int
	deals   []string
	time    int64
}

func newPlanner(choices generators.Choices, version protocol.Version, profile protocol.Profile, clients int) *planner {
	p := &planner{Choices: choices, clients: clients}
	p.plan = traces.Transcript{Init: protocol.Init{Version: version, Funds: map[string]int64{}}, Profile: profile}
	p.world = model.New(p.plan.Init)
	return p
}

func (p *planner) has(feature protocol.Feature) bool {
	v03Only := feature == protocol.FeaturePool || feature == protocol.FeatureGraduated
	return !p.plan.Profile.Lacks(feature) && (!v03Only || p.plan.Init.Version == protocol.V03)
}

func (p *planner) oneIn(n int) bool { return p.IntN(n) == n-1 }

func pick[T any](p *planner, items []T) T { return items[p.IntN(len(items))] }

// limitFunds gives a party its funds. It must come before the first message.
func (p *planner) limitFunds(party string, funds int) {
	if p.has(protocol.FeatureFunds) {
		p.plan.Init.Funds[party] = int64(funds)
		p.world = model.New(p.plan.Init)
	}
}

// addCall adds a call to the current wave, unless the target omits what it needs.
func (p *planner) addCall(call traces.Call, m protocol.Message) {
	if m == nil || p.plan.Profile.Excludes(m, nil) != "" {
		return
	}
	p.world.Apply(m)
	call.Start, call.Return = p.time, p.time+1
	p.plan.Steps = append(p.plan.Steps, traces.Step{Message: m, Call: &call})
}

func (p *planner) endWave() { p.time += 2 }

func (p *planner) send(messages ...protocol.Message) {
	for _, m := range messages {
		p.addCall(traces.Call{}, m)
		p.endWave()
	}
}

// sequence is what one client sends, back to back.
type sequence = []protocol.Message

// race gives each message a client of its own, as far as there are clients.
func (p *planner) race(messages ...protocol.Message) {
	lanes := make([]sequence, len(messages))
	for i, m := range messages {
		lanes[i] = sequence{m}
	}
	p.raceSequences(lanes...)
}

// raceSequences releases the lanes together. Half of the races stay small, since
// few calls overlap best, and in the others the spare clients join in.
func (p *planner) raceSequences(lanes ...sequence) {
	if spare := p.clients - len(lanes); spare > 0 && len(p.deals) > 0 && p.oneIn(2) {
		for range 1 + p.IntN(spare) {
			lanes = append(lanes, sequence{p.anyMessage(pick(p, p.deals))})
		}
	}
	for i, l := range lanes {
		for _, m := range l {
			p.addCall(traces.Call{Client: i % p.clients}, m)
		}
	}
	p.endWave()
}

func (p *planner) newID() string {
	p.deals = append(p.deals, fmt.Sprint("d", len(p.deals)+1))
	return p.deals[len(p.deals)-1]
}

func (p *planner) plainTerms() protocol.Terms {
	return protocol.Terms{Version: p.plan.Init.Version, Cash: 1, Expires: 2, Deadline: 2, Checklist: []protocol.Item{item("a")}}
}

func item(id string) protocol.Item {
	return protocol.Item{ID: id, Predicate: protocol.ClaimContains, Text: id}
}

func (p *planner) poolTerms(size int) protocol.Terms {
	terms := p.plainTerms()
	for i := range size {
		terms.Pool = append(terms.Pool, fmt.Sprint("C", i+1))
	}
	terms.Quorum = size - p.IntN(size)
	return terms
}

// anyTerms are for a deal that C1 offers.
func (p *planner) anyTerms() protocol.Terms {
	terms := p.plainTerms()
	switch shape := p.IntN(6); {
	case shape == 5 && p.has(protocol.FeaturePool):
		terms = p.poolTerms(2)
	case shape == 4 && p.has(protocol.FeatureGraduated):
		terms.Cash, terms.Checklist = 2, append(terms.Checklist, item("b"))
		terms.Stages = []protocol.Stage{{Cash: 1, Items: []string{"a"}}, {Cash: 1, Items: []string{"b"}}}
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
		p.send(generators.Next(d))
		if d == p.world.Deal(id) {
			return
		}
		d = p.world.Deal(id)
	}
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
			terms.Checklist = []protocol.Item{item(m.Name)}
			messages = append(messages, protocol.Offer(id, m.Name, terms))
		case d.State == protocol.Accepted && m.Held == 0 && len(d.Members) > 1:
			messages = append(messages, protocol.Hold(id, d.Terms.Escrow, m.Name, m.Terms.Cash))
		case d.State == protocol.Settling && !m.Settled:
			messages = append(messages, protocol.Settle(id, m.Name, m.Owes(d.Stage), d.Stage))
		}
	}
	if messages == nil {
		return []protocol.Message{generators.Next(d)}
	}
	return messages
}

// closers lists the messages that would close an open deal now.
func (p *planner) closers(id string) []protocol.Message {
	d := p.world.Deal(id)
	if d == nil || d.State.Closed() {
		return []protocol.Message{protocol.Reveal(id)}
	}
	from := d.Members[slices.IndexFunc(d.Members, func(m model.Member) bool { return m.Terms != nil })].Name
	closers := []protocol.Message{protocol.Settle(id, from, d.Terms.Cash+1, 1), p.closingTick(id)}
	switch d.State {
	case protocol.Offered, protocol.Accepted:
		closers = append(closers, protocol.Refuse(id, d.Terms.Agent))
	case protocol.Adjudicating:
		closers = append(closers, protocol.Verdict(id, d.Terms.Checker, protocol.Fail, d.Stage))
	case protocol.Settling:
		closers = append(closers, p.nextSteps(id)...)
	}
	return closers
}

// closingTick is the Tick at which an open deal falls due.
func (p *planner) closingTick(id string) protocol.Message {
	return protocol.Tick(max(1, p.world.Deal(id).Due-p.world.Now()))
}

func (p *planner) anyMessage(id string) protocol.Message {
	switch p.IntN(8) {
	case 0, 1, 2:
		return pick(p, p.nextSteps(id))
	case 3:
		return pick(p, p.closers(id))
	case 4:
		return protocol.Tick(1)
	case 5:
		return protocol.Query("")
	}
	return protocol.Query(id)
}

func (p *planner) queryEverything() {
	for _, id := range p.deals {
		p.send(protocol.Query(id))
	}
	p.send(protocol.Query(""))
}

// finish brings out what a race has left behind: a lost vote, or a deadline that is gone or still set.
func (p *planner) finish() traces.Transcript {
	p.queryEverything()
	if p.oneIn(2) {
		p.drive(pick(p, p.deals), protocol.ClosedSettled)
	}
	p.send(protocol.Tick(100), protocol.Query(""))
	return p.plan
}
