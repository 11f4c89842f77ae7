package linearize

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func pairNames(dialect *protocol.Dialect, omits ...protocol.Feature) []string {
	return new(Config).pairs([]greeting.Answer{{Init: dialect.Init(), Profile: protocol.Profile{Omits: omits}}})
}

func TestThePairsAreThoseThatDoNotCommute(t *testing.T) {
	v03 := protocol.Preset(protocol.V03)
	assert.Subset(t, pairNames(v03), []string{"Offer/Tick", "Settle/Settle", "Query/Tick", "OracleReveal/Settle", "Offer/OfferSupersede"})
	assert.NotContains(t, pairNames(v03), "Query/Query")
	assert.NotContains(t, pairNames(v03, protocol.FeatureTick), "Offer/Tick")
	cancels := sample.ParseDialect(`{"closers":{"Cancel":{"senders":["C"], "needs":["Held"], "closes":"Closed:cancelled"}}}`)
	assert.Contains(t, pairNames(cancels), "Cancel/Disclosure")
}

// The generator knows nothing of pairs, so it is a second opinion on which there are.
func TestNoGeneratedNeighboursMakeANewPair(t *testing.T) {
	for n := range 6 {
		version := greeting.Answer{Init: sample.Dialect(n).Init(), Profile: protocol.Profile{Omits: []protocol.Feature{protocol.FeatureMalformed, protocol.FeatureFunds, protocol.FeatureUnlistedFields, protocol.FeatureLargeValues}}}
		known, found := findPairs(version), &pairRaces{witnesses: map[typePair][]witness{}}
		for seed := range uint64(20) {
			run := generators.Generate(generators.Seeded(seed), generators.Config{Version: version.Version, Dialect: version.Dialect, Profile: version.Profile})
			world := model.New(run.Init)
			for i := 1; i < min(len(run.Messages), 60); i++ {
				found.consider(world, version, witness{a: run.Messages[i-1], b: run.Messages[i]})
				world.Apply(run.Messages[i-1])
			}
		}
		require.NotEmpty(t, found.witnesses)
		for pair := range found.witnesses {
			if !slices.Contains(pair[:], protocol.TypeDisclose) {
				assert.True(t, slices.Contains(known.pairs, pair), "dialect %d: %v", n, found.witnesses[pair][0])
			}
		}
	}
}

func TestEveryPairIsRacedInTurn(t *testing.T) {
	version, config := greeting.Answer{Init: protocol.Init{Version: protocol.V03}}, Config{Clients: 2, Seed: 7}
	var raced []string
	for i := range pairEvery * len(config.pairs([]greeting.Answer{version})) {
		if name, _, plan := config.plan(version, i); name == pairScene {
			waves := Waves(plan)
			race := waves[slices.IndexFunc(waves, func(w []int) bool { return len(w) > 1 })]
			raced = append(raced, pairOf(plan.Steps[race[0]].Message, plan.Steps[race[1]].Message).String())
		}
	}
	assert.ElementsMatch(t, pairNames(protocol.Preset(protocol.V03)), raced)
}

func TestAPairCountsOnlyIfItsCallsOverlapped(t *testing.T) {
	for start, want := range map[int64]bool{2: true, 5: false} {
		history := traces.Transcript{Init: protocol.Init{Version: protocol.V03}, Steps: []traces.Step{
			{Message: protocol.Tick(1), Reply: &protocol.Reply{OK: true}, Call: &traces.Call{Client: 0, Start: 1, Return: 3}},
			{Message: protocol.Tick(1), Reply: &protocol.Reply{OK: true}, Call: &traces.Call{Client: 1, Start: start, Return: 6}},
			{Message: protocol.Tick(1), Reply: &protocol.Reply{OK: true}, Call: &traces.Call{Client: 2, Start: 1, Return: 6}},
		}}
		all, err := spans(history)
		require.NoError(t, err)
		assert.Equal(t, want, (&Result{History: history, spans: all}).pairOverlapped())
	}
}
