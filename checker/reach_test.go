package checker_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// assertReach takes the generator as the witness of what a profile leaves within reach.
func assertReach(t *testing.T, omits []protocol.Feature, dialects ...*protocol.Dialect) {
	t.Helper()
	const mostRuns, leastRuns = 20_000, 100
	profile := protocol.Profile{Omits: omits}
	var reachable, reached model.RuleSet
	for _, rule := range model.Rules() {
		if slices.ContainsFunc(dialects, func(d *protocol.Dialect) bool { return rule.ReachableIn(d, profile) }) {
			reachable.Add(rule)
		}
	}
	for i := 0; i < leastRuns || i < mostRuns && reached != reachable; i++ {
		run := generators.Generate(generators.Seeded(uint64(i)), generators.Config{Dialect: dialects[i%len(dialects)], Profile: profile})
		for _, o := range run.Outcomes {
			reached.Merge(o.Rules)
		}
	}
	for _, rule := range model.Rules() {
		assert.Equal(t, reached.Has(rule), reachable.Has(rule), "%s without %s in %s", rule.ID, omits, dialects[0].Object())
	}
}

func TestReachableRulesAreThoseThatASearchReaches(t *testing.T) {
	presets := []*protocol.Dialect{protocol.Preset(protocol.V03), protocol.Preset(protocol.V02)}
	parts := slices.DeleteFunc(protocol.Features(), func(f protocol.Feature) bool {
		return f == protocol.FeatureMalformed || !protocol.Profile{Omits: []protocol.Feature{protocol.FeatureMalformed}}.Lacks(f)
	})
	for _, feature := range protocol.Features() {
		if slices.Contains(parts, feature) { // it alone is left
			assertReach(t, slices.DeleteFunc(slices.Clone(parts), func(f protocol.Feature) bool { return f == feature }), presets...)
			continue
		}
		assertReach(t, []protocol.Feature{feature}, presets...)

	}
	strict := append(slices.Clone(parts[4:]), protocol.ArtifactContains, protocol.ArtifactSHA256,
		protocol.FeatureNamedRoles, protocol.FeatureOddText, protocol.FeatureUnlistedFields, protocol.FeaturePool)
	for seed := range 2 {
		assertReach(t, strict, sample.Dialect(seed))
	}
}

func TestEvidenceCountsTheRulesOfTheDialect(t *testing.T) {
	dialect := sample.ParseDialect(`{"name":"ours","evidence":"latest","pools":false}`)
	judged := func(world protocol.Init) *checker.Result {
		return checker.Judge(sample.Record(model.New(world), world, lump(sample.Settled)), checker.Options{})
	}
	e := evidence(checker.Options{}, judged(dialect.Init()))
	assert.Equal(t, dialect, e.Dialect)
	assert.NotContains(t, e.Unreached, "hold.waits")
	assert.Contains(t, e.Unreached, "terms.no_pool")
	assert.Equal(t, e.RulesTotal, e.RulesReachable)

	mixed := evidence(checker.Options{}, judged(v3), judged(dialect.Init()), judged(sample.ParseDialect(dialect.Object().String()).Init()))
	assert.Len(t, mixed.Dialects(), 2)
	assert.Contains(t, mixed.Unreached, "hold.waits")
	assert.Nil(t, evidence(checker.Options{}, judged(v3)).Dialect)
}
