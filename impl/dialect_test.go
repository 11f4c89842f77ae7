package impl_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/testkit/crosscheck"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	p "github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var transcriptsPerDialect = flag.Int("transcripts", 2, "how many transcripts of each kind to generate for each drawn dialect")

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

func TestAgreesWithTheModelOnDrawnDialects(t *testing.T) {
	for seed, dialect := range crosscheck.Dialects() {
		for i := range *transcriptsPerDialect {
			world, messages := crosscheck.Generate(dialect, uint64(seed), uint64(i))
			_, err := crosscheck.Replay(impl.New(world), world, messages)
			require.NoError(t, err, "dialect %d, transcript %d", seed, i)

			world, messages = borrowed(dialect, seed, i)
			_, err = crosscheck.Replay(impl.New(world), world, messages)
			require.NoError(t, err, "dialect %d, borrowed transcript %d", seed, i)
		}
	}
}

func TestAnEngineThatIgnoresTheDialectDisagrees(t *testing.T) {
	world, messages := crosscheck.Generate(sample.ParseDialect(`{"states": {"Offered": "Open"}}`), 1)
	_, err := crosscheck.Replay(impl.New(p.Init{Funds: world.Funds}), world, messages)
	assert.ErrorContains(t, err, "Open")
}

func TestADialectGivesTheVersion(t *testing.T) {
	dialect := sample.ParseDialect(`{"base": "v0.2", "pools": true}`)
	terms := pool(1, "C1", "C2")
	terms.Version = p.V02
	assert.True(t, impl.New(p.Init{Dialect: dialect}).Handle(p.Offer("d", "C1", terms)).OK)
	assert.Panics(t, func() { impl.New(p.Init{Version: p.V03, Dialect: dialect}) })
}

func TestARejectionSaysWhatTheDialectNeeds(t *testing.T) {
	engine := impl.New(sample.ParseDialect(`{"states": {"Held": "Funded"}, "senders": {"Accept": ["A", "K"]},
		"needs": {"Refuse": ["Accepted", "Held"], "OfferSupersede": []}}`).Init())
	require.True(t, engine.Handle(p.Offer("d", "C1", lump(p.V03))).OK)
	for cause, m := range map[string]p.Message{
		"Accepted or Funded, and this one is Offered": p.Refuse("d", "A"),
		"allowed in no state":                         p.Supersede("d", "C1", "e", lump(p.V03)),
		"the role A or K in":                          p.Accept("d", "E"),
		"the role A in":                               p.Refuse("d", "E"),
	} {
		assert.Contains(t, engine.Handle(m).Error.Message, cause)
	}
}

func TestIgnoreCaseFoldsOnlyASCII(t *testing.T) {
	for claim, audit := range map[string]string{"éx": p.Pass, "éX": p.Pass, "Éx": p.Inconclusive} {
		engine, terms := impl.New(sample.ParseDialect(`{"claims_match": "ignore_case"}`).Init()), lump(p.V03)
		terms.Checklist = []p.Item{claimItem("éx")}
		for _, m := range []p.Message{p.Offer("d", "C1", terms), p.Accept("d", "A"), p.Hold("d", "E", "", terms.Cash)} {
			require.True(t, engine.Handle(m).OK)
		}
		assert.Equal(t, audit, engine.Handle(p.Disclose("d", "A", []string{claim}, nil)).Events[0].Result, claim)
	}
}

func TestOnlyAnAcceptedTickEarnsOnTimeout(t *testing.T) {
	world := sample.ParseDialect(`{"earned": "on_timeout", "rejection": "closes"}`).Init()
	rejected := p.Tick(0).With("offer_id", p.String("d")).With("from", p.String("E"))
	for paid, tick := range map[int64]p.Message{0: rejected, 10: p.Tick(3)} {
		engine := impl.New(world)
		for _, m := range append(lifecycle("d", p.V03)[:settling], tick) {
			engine.Handle(m)
		}
		reply := engine.Handle(p.Query("d"))
		assert.True(t, reply.State.Closed())
		assert.Equal(t, paid, reply.View.Paid)
	}
}
