package linearize

import (
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// planner writes a plan. The model runs alongside, taking racing calls in the order in which they are listed.
type planner struct {
	generators.Choices
	plan    traces.Transcript
	world   *model.World
	dialect *protocol.Dialect
	clients int
	deals   []string
	wave    int // the current one
}

func newPlanner(choices generators.Choices, init protocol.Init, profile protocol.Profile, clients int) *planner {
	init.Funds = map[string]int64{}
	return &planner{
		Choices: choices, clients: clients,
		plan: traces.Transcript{Init: init, Profile: profile}, world: model.New(init), dialect: init.Rules(),
	}
}

// has reports whether both the dialect and the target have a feature.
func (p *planner) has(feature protocol.Feature) bool {
	if feature == protocol.FeaturePool && !p.dialect.Pools || feature == protocol.FeatureGraduated && !p.dialect.Graduated {
		return false
	}
	return !p.plan.Profile.Lacks(feature)
}

func (p *planner) oneIn(n int) bool { return p.IntN(n) == n-1 }

func (p *planner) coin() bool { return p.oneIn(2) }

func (p *planner) between(least, most int) int { return least + p.IntN(most-least+1) }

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
	if m == nil {
		return
	}
	m = fromASender(p.world, m)
	outcome := p.world.Try(m)
	if outcome.Omitted(m, p.plan.Profile) != "" {
		return
	}
	p.world.Commit(outcome)
	call.Start, call.Return = timesOfWave(p.wave)
	p.plan.Steps = append(p.plan.Steps, traces.Step{Message: m, Call: &call})
}

// timesOfWave makes the calls of a plan's wave overlap one another, and no others.
func timesOfWave(wave int) (start, end int64) { return int64(2 * wave), int64(2*wave + 1) }

func (p *planner) endWave() { p.wave++ }

// send adds calls that overlap nothing.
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
	sequences := make([]sequence, len(messages))
	for i, m := range messages {
		sequences[i] = sequence{m}
	}
	p.raceSequences(sequences...)
}

// raceSequences releases the sequences together. Half of the races stay small, since
// few calls overlap best, and in the others the spare clients join in.
func (p *planner) raceSequences(sequences ...sequence) {
	if spare := p.clients - len(sequences); spare > 0 && len(p.deals) > 0 && p.coin() {
		for range p.between(1, spare) {
			sequences = append(sequences, sequence{p.anyMessage(pick(p, p.deals))})
		}
	}
	for i, messages := range sequences {
		for _, m := range messages {
			p.addCall(traces.Call{Client: i % p.clients}, m)
		}
	}
	p.endWave()
}

func (p *planner) queryEverything() {
	for _, id := range p.deals {
		p.send(protocol.Query(id))
	}
	p.send(protocol.Query(""))
}

// finish brings out what a race has left behind: a lost Settle, or a deadline that is gone or still set.
func (p *planner) finish() traces.Transcript {
	p.queryEverything()
	if p.coin() {
		p.drive(pick(p, p.deals), protocol.ClosedSettled)
	}
	p.send(protocol.Tick(pastEveryDeadline), protocol.Query(""))
	return p.plan
}
