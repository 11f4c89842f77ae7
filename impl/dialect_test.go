package impl_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/sample"
	"github.com/dealverify/dealverify/model"
	p "github.com/dealverify/dealverify/protocol"
)

var transcriptsPerDialect = flag.Int("transcripts", 6, "how many transcripts to generate for each drawn dialect")

// disagreement returns the first reply of the engine under one world that the model under another does not allow.
func disagreement(engineWorld, modelWorld p.Init, messages []p.Message) (step int, differences []checker.Difference) {
	engine, reference := impl.New(engineWorld), model.New(modelWorld)
	for i, m := range messages {
		reply := engine.Handle(m)
		if differences := checker.Compare(m, reference.Apply(m), &reply, p.Profile{}); len(differences) > 0 {
			return i, differences
		}
	}
	return 0, nil
}

// borrowed is a transcript that was aimed at a preset, with some of its messages sent again by others or as closers.
func borrowed(dialect *p.Dialect, seed, i int) (p.Init, []p.Message) {
	const messagesPerEcho = 8
	version := p.Versions()[i%2]
	run := generators.Generate(generators.Seeded(uint64(seed), uint64(i)), generators.Config{Version: version})
	random := rand.New(rand.NewPCG(uint64(seed), uint64(i)))
	senders := []string{"C1", "C2", "A", "K", "E", p.Oracle, "outsider"}
	closers := slices.Sorted(maps.Keys(dialect.Closers))
	var messages []p.Message
	for _, m := range run.Messages {
		if m.Get("protocol_version").Text() == string(version) {
			m = m.With("protocol_version", p.String(string(dialect.Base)))
		}
		messages = append(messages, m)
		if random.IntN(messagesPerEcho) > 0 {
			continue
		}
		echo := m.With("from", p.String(senders[random.IntN(len(senders))]))
		if len(closers) > 0 && random.IntN(2) == 0 {
			echo = echo.With("type", p.String(closers[random.IntN(len(closers))]))
		}
		messages = slices.Insert(messages, len(messages)-random.IntN(2), echo)
	}
	world := dialect.Init()
	world.Funds = run.Init.Funds
	return world, messages
}

func checkAgreement(t *testing.T, dialect *p.Dialect, seed int) {
	t.Helper()
	for i := range *transcriptsPerDialect {
		world, messages := borrowed(dialect, seed, i)
		if step, differences := disagreement(world, world, messages); differences != nil {
			t.Errorf("dialect %d, transcript %d, message %d: %+v\n%s", seed, i, step, differences, messages[step])
			return
		}
	}
}

func TestAgreesWithTheModelOnDrawnDialects(t *testing.T) {
	for seed := range sample.DrawnDialects {
		checkAgreement(t, sample.Dialect(seed), seed)
	}
}

// With its own wording for every rule, a reply shows which rule the engine applied.
func TestAgreesWithTheModelOnWhichRuleApplies(t *testing.T) {
	for seed := range sample.DrawnDialects {
		dialect := sample.Dialect(seed)
		dialect.Errors, dialect.ClosesAs = map[string]p.Error{}, map[string]p.State{}
		for _, rule := range model.Rules() {
			if rule.Error != nil {
				dialect.Errors[rule.ID] = p.Error{Kind: rule.ID}
			}
		}
		for _, rule := range closingRules {
			dialect.ClosesAs[rule] = p.State("Closed:" + rule)
		}
		checkAgreement(t, dialect, seed)
	}
}

var closingRules = []string{
	"refuse.closes", "supersede.replaces", "offer.mutation", "settle.mutation", "reject.closes_deal", "verdict.fail",
	"verdict.third_inconclusive", "tick.expires", "tick.agent_ghosts", "tick.checker_ghosts", "tick.counterparties_ghost",
}
