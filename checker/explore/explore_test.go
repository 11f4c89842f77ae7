package explore_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/protocol"
)

func within(version protocol.Version, deals, parties, stages int, omit ...protocol.Feature) explore.Config {
	return explore.Config{Versions: []protocol.Version{version}, Bounds: []explore.Bounds{{Deals: deals, Parties: parties, Stages: stages, Omit: omit}}}
}

func run(t *testing.T, config explore.Config) *explore.Report {
	t.Helper()
	report, err := explore.Run(t.Context(), config)
	require.NoError(t, err)
	return report
}

func types(f explore.Finding) (kinds []string) {
	for _, m := range f.Transcript.Messages() {
		kinds = append(kinds, m.Type())
	}
	return kinds
}

func TestAnEmptyListIsTheDefaultAndNotNothing(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	report, err := explore.Run(ended, explore.Config{Versions: []protocol.Version{}, Bounds: []explore.Bounds{}})
	require.NoError(t, err)
	assert.ErrorIs(t, report.CutShort, context.Canceled)
}

func TestCounts(t *testing.T) {
	promela := []protocol.Feature{protocol.FeatureOracle, protocol.FeatureSupersede}
	for _, c := range []struct {
		explore.Config
		plain bool
		want  [4]int
	}{
		{within(protocol.V03, 1, 1, 1, promela...), true, [4]int{43, 1503, 199, 10}},
		{within(protocol.V03, 2, 1, 1, promela...), true, [4]int{825, 54278, 5762, 14}},
		{within(protocol.V03, 3, 1, 1, promela...), true, [4]int{46739, 4522589, 474717, 23}},
		{within(protocol.V03, 2, 1, 1), false, [4]int{1725, 133688, 11996, 14}},
		{within(protocol.V02, 2, 3, 3), false, [4]int{4066, 315996, 130626, 15}},
	} {
		for _, c.Workers = range []int{1, 4} {
			c.NoSymmetry = c.plain
			g := run(t, c.Config).Graphs[0]
			assert.Equal(t, c.want, [4]int{g.States, g.Transitions, g.Changing, g.Depth}, "%s %s", g.Version, g.Bounds)
		}
	}
}

func TestAll13HoldInV03(t *testing.T) {
	config := within(protocol.V03, 1, 2, 2)
	if testing.Short() {
		config = within(protocol.V03, 1, 1, 1)
	}
	report := run(t, config)
	assert.Empty(t, report.Findings)
	assert.True(t, report.Graphs[0].Finished)
	assert.Equal(t, slices.Repeat([]string{checker.Held}, 13), slices.Collect(maps.Values(report.Evidence.Properties)))
}

func TestAPremiseThatNeverComesUpIsNoPass(t *testing.T) {
	properties := run(t, within(protocol.V03, 1, 1, 1, protocol.FeatureTick, protocol.FeatureFunds, protocol.FeatureOracle)).Evidence.Properties
	maps.DeleteFunc(properties, func(_, status string) bool { return status != checker.NeverExercised })
	assert.Equal(t, []string{"deals_end", "no_overdraft", "oracle_secrecy"}, slices.Sorted(maps.Keys(properties)))
}

func TestTheThreeWeaknessesOfV02(t *testing.T) {
	config := within(protocol.V02, 2, 1, 1)
	found := map[string][]string{}
	for _, f := range run(t, config).Findings {
		found[f.Property] = types(f)
		assert.Equal(t, checker.KnownWeakness, f.Status)
		assert.Equal(t, f.Property, checker.Judge(f.Transcript, checker.Options{}).Failure.Name())
	}
	assert.Equal(t, map[string][]string{
		"rejection_is_harmless":    {"Offer", "EscrowHold"},
		"performer_is_paid":        {"Offer", "Accept", "EscrowHold", "Disclosure", "Verdict"},
		"only_performers_are_paid": {"Offer", "Accept", "EscrowHold", "Disclosure", "Verdict", "Settle"},
	}, found)

	config.Options = checker.Options{Demand: []string{"performer_is_paid"}, Known: checker.Known{{Property: "rejection_is_harmless"}}}
	properties := run(t, config).Evidence.Properties
	assert.Equal(t, checker.Failed, properties["performer_is_paid"])
	assert.Equal(t, checker.Waived, properties["rejection_is_harmless"])
	assert.Equal(t, explore.Unfinished, properties["quorum"], "it stops at the failure that was asked for")
}

func TestLimitsAreNeverAPass(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	config, enough := within(protocol.V03, 2, 1, 1), errors.New("enough")
	config.Bounds = append(config.Bounds, explore.Bounds{Deals: 1, Parties: 1, Stages: 1})
	config.Progress = func(g *explore.Graph) {
		if g.Depth == 4 {
			cancel(enough)
		}
	}
	report, err := explore.Run(ctx, config)
	require.NoError(t, err)
	assert.Equal(t, enough, report.CutShort)
	require.Len(t, report.Graphs, 1)
	assert.Equal(t, 4, report.Graphs[0].Depth)
	assert.False(t, report.Graphs[0].Finished)
	assert.Equal(t, slices.Repeat([]string{explore.Unfinished}, 13), slices.Collect(maps.Values(report.Evidence.Properties)))

	config.MaxMemory = 1
	assert.Equal(t, explore.ErrMemory, run(t, config).CutShort)
	assert.ErrorContains(t, run(t, within(protocol.V03, 8, 6, 1, protocol.FeatureFunds)).CutShort, "lower a bound")
}

func TestBadBounds(t *testing.T) {
	for want, config := range map[string]explore.Config{
		"deals must be from 1 to 8, not 0":  within(protocol.V03, 0, 1, 1),
		"stages must be from 1 to 6, not 7": within(protocol.V02, 1, 1, 7),
		`omit lists "ticks"`:                within(protocol.V03, 1, 1, 1, "ticks"),
		"unsupported protocol version":      within("v1", 1, 1, 1),
	} {
		_, err := explore.Run(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}
}

func TestUsersPropertiesSeeTheWholeWorld(t *testing.T) {
	config := within(protocol.V03, 2, 1, 1, protocol.FeatureOracle)
	config.Options.Properties = []custom.Property{
		custom.Always("d2_never_starves_d1", func(s *custom.Step) bool {
			return s.Reply.Error.Code != protocol.CodeInsufficientFunds || s.Before.Lookup("d2").Held == 0
		}),
		custom.Always("ledger_balances", func(s *custom.Step) bool {
			return s.After.Net["C1"]+s.After.Net["A"]+s.After.Lookup("d1").Held+s.After.Lookup("d2").Held == 0
		}),
		custom.Sometimes("closed_with_evidence", func(s *custom.Step) bool {
			return s.Before.Deal.Closed && s.Before.Deal.Evidence.Artifacts["f1"] == "fake"
		}),
		custom.Sometimes("overdue", func(s *custom.Step) bool {
			return s.After.Deal.Exists && !s.After.Deal.Closed && s.After.Deal.DueIn < 1
		}),
		custom.Sometimes("panics", func(s *custom.Step) bool { return s.After.Deals[0] == nil }),
	}
	report := run(t, config)
	assert.False(t, report.Graphs[0].Symmetry)
	assert.Equal(t, checker.Held, report.Evidence.Properties["ledger_balances"])
	type result struct {
		status   string
		messages int
	}
	found := map[string]result{}
	for _, f := range report.Findings {
		found[f.Property] = result{f.Status, len(f.Transcript.Steps)}
	}
	assert.Equal(t, map[string]result{
		"d2_never_starves_d1": {checker.Failed, 6}, "closed_with_evidence": {checker.Seen, 6}, "overdue": {checker.Failed, 0}, "panics": {checker.Failed, 1},
	}, found)
}

func TestTheManualsDiagramsAreCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it explores pools and stages")
	}
	page, err := os.ReadFile("../../docs/protocol.md")
	require.NoError(t, err)
	for _, version := range protocol.Versions() {
		diagram, err := explore.Draw(t.Context(), version)
		require.NoError(t, err)
		assert.Contains(t, string(page), "```mermaid\n"+diagram.Mermaid()+"```", "paste in the output of: verify diagram --protocol-version %s", version)
	}
}
