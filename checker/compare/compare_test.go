package compare

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

var oneLumpDeal = []explore.Bounds{{Deals: 1, Parties: 1, Stages: 1, Omit: []protocol.Feature{protocol.FeatureOracle}}}

func compared(t *testing.T, from, to string, config Config) *Report {
	t.Helper()
	config.From, config.To, config.Bounds = sample.ParseDialect(from), sample.ParseDialect(to), oneLumpDeal
	report, err := Run(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, report.CutShort)
	return report
}

func effects(r *Report) (all []string) {
	for _, e := range r.Effects {
		all = append(all, fmt.Sprint(map[bool]string{true: "mends ", false: "breaks "}[e.Mends], e.Property, " ", e.Sets))
	}
	return all
}

func TestTheSixChangesOfV03(t *testing.T) {
	report := compared(t, `{"base":"v0.2"}`, `{}`, Config{})
	lengths := map[string]int{}
	for _, d := range report.Differences {
		lengths[d.Option] = d.Shown.Failure.Step + 1
	}
	assert.Equal(t, map[string]int{"rejection": 2, "captured_verdict": 5, "missing_evidence": 4, "earned": 5, "graduated": 1, "pools": 1}, lengths)
	assert.Equal(t, []string{
		"mends rejection_is_harmless [[rejection]]", "mends performer_is_paid [[captured_verdict earned]]", "mends only_performers_are_paid [[captured_verdict]]",
	}, effects(report))
	assert.Zero(t, report.LargestSet)
	assert.Len(t, report.Between, 7, "each change, and the pair")
}

func TestAChangeThatAnotherUndoesIsStillACause(t *testing.T) {
	report := compared(t, `{}`, `{"tries":"unlimited", "deadline":"once", "timeouts":["Offered"]}`, Config{})
	assert.Equal(t, []string{"breaks deals_end [[tries] [timeouts]]"}, effects(report))
	assert.Empty(t, compared(t, `{}`, `{"tries":"unlimited", "deadline":"once"}`, Config{}).Effects)
}

// Most verdicts come from replaying a known run. Here every variant is explored afresh.
func TestEveryVerdictIsThatOfAnExploration(t *testing.T) {
	report := compared(t, `{"earned":"settling", "timeouts":[]}`, `{"captured_verdict":"followed", "rejection":"closes"}`, Config{})
	require.Len(t, report.Effects, 3)
	for _, v := range report.Between {
		explored, err := explore.Run(t.Context(), explore.Config{Dialect: v.Dialect, Bounds: oneLumpDeal})
		require.NoError(t, err)
		for _, e := range report.Effects {
			assert.Equal(t, explored.Evidence.Properties[e.Property] == checker.Held, v.Verdicts[e.Property].Holds, "%s with %s", e.Property, v.Changes)
			assert.NotEmpty(t, v.Verdicts[e.Property].Run.Transcript.Steps)
		}
	}
}

func TestUsersProperties(t *testing.T) {
	properties := []custom.Property{
		custom.Sometimes("paid_unsettled", func(s *custom.Step) bool { return s.Before.Deal.State == "Adjudicating" && s.After.Deal.Paid > 0 }),
		custom.Always("old_spelling", func(s *custom.Step) bool { return s.Reply.State != "Closed:breach" }),
	}
	v03Rules := `{"rejection":"closes", "captured_verdict":"followed", "missing_evidence":"fail", "graduated":false, "pools":false}`
	report := compared(t, `{"base":"v0.2"}`, v03Rules, Config{Properties: properties})
	assert.Equal(t, []string{"mends paid_unsettled [[earned]]", "breaks old_spelling [[base]]"}, effects(report))
}

func TestASetBeyondTheLimitIsStillFoundAndSaidToBe(t *testing.T) {
	report := compared(t, `{"earned":"settling", "captured_verdict":"followed", "deadline":"once"}`, `{}`, Config{LargestSet: 1})
	assert.Contains(t, effects(report), "mends performer_is_paid [[captured_verdict earned]]")
	assert.Equal(t, 1, report.LargestSet)
	assert.Equal(t, []int{8, 4, 2}, []int{new(comparison).largestSet(1<<8 - 1), new(comparison).largestSet(1<<9 - 1), new(comparison).largestSet(1<<20 - 1)})
}

func TestADifferenceThatShowsOnlyWithOthersOrNotAtAll(t *testing.T) {
	shown := func(from, to string) (options []string) {
		for _, d := range compared(t, from, to, Config{}).Differences {
			options = append(options, fmt.Sprint(d.Option, " ", d.Shown != nil))
		}
		return options
	}
	assert.Equal(t, []string{"claims_match true"}, shown(`{"tries":1}`, `{"tries":1, "claims_match":"ignore_case"}`), "no alphabet has claims")
	assert.Empty(t, shown(`{"name":"same"}`, `{}`))
	testenv.Long(t)
	assert.Equal(t, []string{"pools true", "pool_pays true"}, shown(`{"pools":false}`, `{"pool_pays":"settlers"}`))
	assert.Equal(t, []string{"pool_pays false"}, shown(`{"pools":false}`, `{"pools":false, "pool_pays":"settlers"}`))
}

func TestTheFuzzerFindsNoShorterDifference(t *testing.T) {
	testenv.Long(t)
	c, usual := &comparison{ctx: t.Context()}, protocol.Preset(protocol.V03)
	for _, option := range protocol.Options() {
		for _, value := range sample.OptionValues(option) {
			changed, err := usual.With(protocol.Object{{Key: option.Name, Value: value}})
			require.NoError(t, err)
			if changed.Equal(usual) || option.Name == "error_order" { // the model keeps to one order
				continue
			}
			assert.LessOrEqual(t, c.tellApart(usual, changed).Failure.Step, c.fuzzApart(usual, changed).Failure.Step, "%s: %s", option.Name, value)
		}
	}
}

func TestAComparisonThatIsCutShortClaimsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	config := Config{From: protocol.Preset(protocol.V02), To: protocol.Preset(protocol.V03), Bounds: oneLumpDeal}
	config.Progress = func(changes []string) {
		if slices.Contains(changes, "pools") {
			cancel()
		}
	}
	report, err := Run(ctx, config)
	require.NoError(t, err)
	assert.ErrorIs(t, report.CutShort, context.Canceled)
	assert.Empty(t, report.Effects)
	assert.Empty(t, report.To.Verdicts)
}
