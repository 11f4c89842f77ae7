package shrink_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestATranscriptShrinksToTheShortestInItsDialect(t *testing.T) {
	for _, c := range []struct {
		dialect, rule string
		shortest      int
	}{
		{`{"closers": {"Abort": {"senders": ["K"], "needs": ["Held", "Settling"], "closes": "Closed:aborted"}}}`, "closer.closes", 4},
		{`{"closers": {"Abort": {"senders": ["K"], "needs": ["Offered"], "closes": "Closed:aborted"}}, "needs": {"Refuse": []}}`, "reveal.honest", 3},
		{`{"tries": 5}`, "verdict.third_inconclusive", 13},
		{`{"closes_at": "after_due", "deadline": "once"}`, "tick.counterparties_ghost", 6},
		{`{"senders": {"EscrowHold": ["C"], "Verdict": ["E"], "Settle": ["K"]}}`, "settle.closes", 6},
		{`{"pool_offers": "split", "pool_pays": "settlers"}`, "settle.pays_own", 7},
		{`{"mutation_reply": "accepted", "states": {"Held": "Funded"}}`, "close.refunds_rest", 4},
		{`{"changed_offer": "rejected", "settle_checks": "state_first"}`, "close.pays_earned_stage", 6},
	} {
		dialect := sample.ParseDialect(c.dialect)
		for _, failing := range generatedBy(generators.Config{Dialect: dialect}, applies(c.rule), 3) {
			got, err := shrink.Minimize(failing, applies(c.rule))
			require.NoError(t, err)
			assert.Same(t, dialect, got.Init.Dialect)
			assert.Len(t, got.Messages(), c.shortest, c.dialect)
		}
	}
}

func TestAFailureInADialectMovesToNoOtherVersion(t *testing.T) {
	dialect := sample.ParseDialect(`{"base": "v0.2", "tries": 5}`)
	target := &adapter.InProcess{New: func(init protocol.Init) protocol.Engine {
		assert.Equal(t, protocol.V02, init.Version)
		return unpaying{model.New(init)}
	}}
	found, err := checker.Check(target, traces.New(dialect.Init(), sample.Lump(protocol.V02, sample.Settled)), checker.Options{})
	require.NoError(t, err)
	got := shrink.Failure(t.Context(), shrink.Job{Target: target, Found: found, Versions: protocol.Versions()})
	assert.Same(t, dialect, got.Counterexample().Init.Dialect)
}

func TestItemsComeOutAsPlainAsTheTargetAllows(t *testing.T) {
	profile := protocol.Profile{Omits: []protocol.Feature{
		protocol.ArtifactPresent, protocol.FeatureNamedRoles, protocol.FeatureOddText, protocol.FeatureUnlistedFields, protocol.MalformedMissing,
	}}
	for _, failing := range generatedBy(generators.Config{Version: protocol.V03, Profile: profile}, applies("audit.pass"), 10) {
		failing.Profile = profile
		got, err := shrink.Minimize(failing, func(candidate traces.Transcript) (int, error) {
			world := model.New(candidate.Init)
			for _, m := range candidate.Messages() {
				require.Empty(t, world.Apply(m).Omitted(m, profile))
			}
			return applies("audit.pass")(candidate)
		})
		require.NoError(t, err)
		assert.Equal(t, `{"checklist":[{"id":"i1","predicate":"claim_contains","text":"x"}]}`, got.Steps[0].Message.Get("obligation").String())
	}
}
