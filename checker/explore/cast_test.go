package explore

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

// nothingForFree is false where a closed deal has evidence that passes, and has paid nothing.
var nothingForFree = custom.Always("nothing_for_free", func(s *custom.Step) bool {
	d := s.After.Deal
	return !d.Closed || d.Paid > 0 || !slices.ContainsFunc(d.Checklist, func(item custom.Item) bool { return item.Result == protocol.Pass })
})

func TestWhoCanBeLeftUnpaid(t *testing.T) {
	for _, c := range []struct {
		file  string
		items int
		cast  strategy.Cast
		want  string
	}{
		{`{}`, 1, nil, checker.Held},
		{`{}`, 2, nil, checker.Failed},
		{`{}`, 2, strategy.AllHonest("A"), checker.Held},
		{`{}`, 2, strategy.Cast{"A": "holdout_partial"}, checker.Failed},
		{`{"base":"v0.2"}`, 1, strategy.AllHonest("A", "E"), checker.Failed},
		{`{"base":"v0.2"}`, 1, strategy.AllHonest("A", "K", "E"), checker.Failed},
		{`{"base":"v0.2"}`, 1, strategy.AllHonest("A", "C", "K", "E"), checker.Held},
	} {
		report := explored(t, Config{
			Dialect: sample.ParseDialect(c.file), Bounds: []Bounds{{Deals: 1, Parties: 1, Stages: 1, Items: c.items, Omit: noOracle}},
			Strategies: c.cast, Options: checker.Options{Properties: []custom.Property{nothingForFree}},
		})
		assert.Equal(t, c.want, report.Evidence.Properties[nothingForFree.Name], "%+v", c)
	}
	assert.Equal(t, 2, Config{}.DefaultBounds()[0].Items)
	assert.Equal(t, 2, Config{Options: checker.Options{Properties: []custom.Property{nothingForFree}}}.DefaultBounds()[0].Items)
}

func withCast(t *testing.T, file string, b Bounds, cast strategy.Cast) *exploration {
	dialect := sample.ParseDialect(file)
	x := newRunner(t.Context(), Config{}).start(Graph{Version: dialect.Base, Dialect: dialect.Init().Dialect, Bounds: b.narrow(dialect, nil), Strategies: cast, Symmetry: true})
	require.NoError(t, x.run(func() {}, false))
	require.True(t, x.Finished)
	return x
}

// closings are the closed states that some world has.
func closings(x *exploration) []protocol.State {
	states := map[protocol.State]bool{}
	x.eachReached(func(e *tableEntry, _ int, _ *edgeSet) {
		if e.state().Closed() {
			states[e.state()] = true
		}
	})
	return slices.Sorted(maps.Keys(states))
}

func TestHowDealsCloseUnderAStrategy(t *testing.T) {
	const breach, expired, refused, settled = protocol.ClosedBreach, protocol.ClosedExpired, protocol.ClosedRefused, protocol.ClosedSettled
	for choice, want := range map[string][]protocol.State{
		"A=honest": {settled}, "holdout_silent": {breach}, "fake_discloser": {breach}, "distrustful": {breach, refused, settled},
		"walk_away": {settled}, "term_bait": {breach}, "never_settling": {breach}, "missing": {expired}, "wrong_amount": {expired},
		"stub_pass": {settled}, "stub_fail": {breach}, "stub_spam": {settled},
	} {
		cast := strategy.AllHonest(strategy.Roles()...)
		require.NoError(t, cast.Choose(choice))
		assert.Equal(t, want, closings(withCast(t, `{}`, Bounds{Deals: 1, Parties: 2, Stages: 2, Items: 2}, cast)), choice)
	}
}

func TestTimePassesOnlyIfNoDealAwaitsAnHonestMove(t *testing.T) {
	honest := strategy.AllHonest(strategy.Roles()...)
	twoDeals := Bounds{Deals: 2, Parties: 1, Stages: 1, Funds: 2}
	assert.Equal(t, []protocol.State{protocol.ClosedSettled}, closings(withCast(t, `{}`, twoDeals, honest)))
	assert.Equal(t, []protocol.State{protocol.ClosedSettled}, closings(withCast(t, `{"senders":{"Settle":["E"]}}`, twoDeals, honest)), "the duty passes to E")
	twoDeals.Funds = 1
	assert.Contains(t, closings(withCast(t, `{}`, twoDeals, honest)), protocol.ClosedExpired, "a hold that is rejected holds nothing up")
	honest["A"] = "walk_away"
	assert.Contains(t, closings(withCast(t, `{}`, twoDeals, honest)), protocol.ClosedRefused)

	delete(honest, "K")
	assert.Nil(t, withCast(t, `{"tries":"unlimited"}`, oneLumpDeal, honest).goal("deals_end").finding)
	assert.NotNil(t, withCast(t, `{"tries":"unlimited", "captured_verdict":"followed"}`, oneLumpDeal, honest).goal("deals_end").finding)
}

// A move that the alphabet lacked would never be sent, and the search would pass for want of it.
func TestTheAlphabetHasEveryMoveOfEveryStrategy(t *testing.T) {
	for _, file := range []string{`{}`, `{"pool_offers":"split", "senders":{"Settle":["E"], "EscrowHold":["C"]}}`} {
		for _, role := range strategy.Roles() {
			for _, name := range strategy.Names(role) {
				cast := strategy.AllHonest(strategy.Roles()...)
				cast[role] = name
				x := withCast(t, file, Bounds{Deals: 1, Parties: 2, Stages: 2, Items: 2, Omit: noOracle}, cast)
				for _, e := range x.entries {
					for _, m := range x.moves(cast, e.model, e.memory) {
						isIt := func(l letter) bool { return l.message.Equal(m) && l.suits(e.model) }
						require.True(t, slices.ContainsFunc(x.letters, isIt), "%s in %s: %s", name, file, m)
					}
				}
			}
		}
	}
}

func TestAWalkKeepsToTheStrategies(t *testing.T) {
	report := explored(t, Config{
		Dialect: protocol.Preset(protocol.V03), Bounds: []Bounds{{Deals: 2, Parties: 1, Stages: 1, Omit: noOracle}},
		Strategies: strategy.Cast{"A": "distrustful", "E": "honest"}, Targets: modelAsTarget(protocol.Profile{}),
	})
	assert.Nil(t, report.Failure)
	assert.Equal(t, report.Graphs[0].Transitions, report.Graphs[0].Walk.Agreed)
}

func TestAWaiverOnAConditionLeavesTheRestAFailure(t *testing.T) {
	statuses := func(when string) (property string, findings []string) {
		report := explored(t, Config{
			Dialect: sample.ParseDialect(`{"earned":"never"}`), Bounds: []Bounds{oneLumpDeal},
			Options: checker.Options{Known: checker.Known{{Property: "performer_is_paid", When: when}}},
		})
		for _, f := range report.Findings {
			messages := f.Transcript.Messages()
			findings = append(findings, f.Status+" at "+messages[len(messages)-1].Type())
		}
		return report.Evidence.Properties["performer_is_paid"], findings
	}
	property, findings := statuses(`message.type != "Tick"`)
	assert.Equal(t, checker.Failed, property)
	assert.Equal(t, []string{"failed at Tick", "waived at Offer"}, findings)
	property, findings = statuses(`any(after.deals, .closed)`)
	assert.Equal(t, checker.Waived, property)
	assert.Equal(t, []string{"waived at Offer"}, findings)
}
