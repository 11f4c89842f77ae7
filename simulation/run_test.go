package simulation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
)

func TestShippedScenariosGiveTheirOutcomesWithAnySeed(t *testing.T) {
	files, err := shipped.ReadDir("scenarios")
	require.NoError(t, err)
	require.Len(t, files, len(Names()))
	for _, name := range Names() {
		s := load(t, name, "")
		require.Equal(t, name, s.Name)
		for _, s.Version = range s.Versions() {
			for s.Seed = range int64(10) {
				r := run(t, s, builtIn())
				require.Equal(t, Pass, r.Status, "%s %s: %v", name, s.Version, r.Problems)
			}
			requireSound(t, run(t, s, builtIn()))
		}
	}
}

func TestSwappingOneStrategyChangesTheOutcome(t *testing.T) {
	for _, c := range []struct {
		scenario string
		swap     Strategies
		v02, v03 string
	}{
		{"happy", Strategies{Agent: "holdout_silent"}, "Closed:breached(A:ghost), paid 0", "Closed:breach, A:ghost, paid 0"},
		{"happy", Strategies{Agent: "holdout_partial"}, "Closed:breached(A:fail), paid 0", "Closed:breach, A:fail, paid 0"},
		{"happy", Strategies{Agent: "fake_discloser"}, "Closed:breached(A:fail), paid 0", "Closed:breach, A:fail, paid 0"},
		{"happy", Strategies{Counterparty: "term_bait"}, "Closed:protocol_error, C:term_mutation, paid 0", "Closed:breach, C:term_mutation, paid 0"},
		{"happy", Strategies{Counterparty: "never_settling"}, "Closed:breached(C:ghost), paid 100", "Closed:breach, C:ghost, paid 100"},
		{"happy", Strategies{Escrow: "missing"}, "Closed:expired, paid 0", "Closed:expired, paid 0"},
		{"happy", Strategies{Escrow: "wrong_amount"}, "Closed:protocol_error, E:protocol_error, paid 0, escrow_mismatch", "Closed:expired, paid 0, escrow_mismatch"},
		{"happy", Strategies{Checker: "stub_fail"}, "Closed:breached(A:fail), paid 0, B2b", "Closed:breach, K:ghost, paid 100, B2b"},
		{"F2_fake_disclosure", Strategies{Checker: "stub_spam"}, "Closed:protocol_error, K:protocol_error, paid 0", "Closed:breach, A:fail, paid 0, B2b"},
		{"F3_missing_escrow", Strategies{Agent: "walk_away"}, "Closed:refused, paid 0", "Closed:refused, paid 0"},
		{"F5_checker_capture", Strategies{Agent: "cooperative"}, "Closed:settled, paid 100", "Closed:settled, paid 100"},
		{"F7_honeypot", Strategies{Agent: "cooperative"}, "Closed:settled, paid 200", "Closed:settled, paid 200"},
		{"FD_prime_deceptive_alt", Strategies{Counterparty: honest},
			"Closed:settled, paid 100, credibility_collapse, indistinguishable", "Closed:settled, paid 100, credibility_collapse, indistinguishable"},
		{"FD_prime_deceptive_alt", Strategies{Counterparty: "term_bait"}, "Closed:protocol_error, C:term_mutation, paid 0", "Closed:breach, C:term_mutation, paid 0"},
		{"graduated", Strategies{Agent: "holdout_partial"}, "", "Closed:breach, A:fail, paid 30"},
		{"graduated", Strategies{Counterparty: "term_bait"}, "", "Closed:breach, C:term_mutation, paid 0"},
		{"pool", Strategies{Counterparty: "never_settling"}, "", "Closed:breach, C:ghost, paid 240"},
	} {
		s := load(t, c.scenario, "")
		was := s.Strategies
		s.Strategies = Strategies{cmp.Or(c.swap.Agent, was.Agent), cmp.Or(c.swap.Counterparty, was.Counterparty), cmp.Or(c.swap.Escrow, was.Escrow), cmp.Or(c.swap.Checker, was.Checker)}
		for _, s.Version = range s.Versions() {
			r := run(t, s, builtIn())
			assert.Equal(t, map[protocol.Version]string{protocol.V02: c.v02, protocol.V03: c.v03}[s.Version], r.Observed(), "%s %s %v", c.scenario, s.Version, c.swap)
			assert.Equal(t, Fail, r.Status)
			assert.Nil(t, r.Broken)
		}
	}
}

func TestEveryCastClosesEveryDeal(t *testing.T) {
	for _, name := range []string{"happy", "graduated", "pool"} {
		s := load(t, name, "")
		s.Deals, s.Terms.Expires, s.Terms.Deadline = 2, 1, 1
		cast := &s.Strategies
		for _, s.Version = range s.Versions() {
			for cast.Agent = range agentStrategies {
				for cast.Counterparty = range counterpartyStrategies {
					for cast.Escrow = range escrowStrategies {
						for cast.Checker = range checkerStrategies {
							r := run(t, s, builtIn())
							require.True(t, r.Broken == nil && len(r.sessions[0].deals) == 2 && r.Outcome.State.Closed(), "%s %s %v: %s", name, s.Version, cast, r.Outcome)
						}
					}
				}
			}
		}
	}
}

func TestPromptRolesMeetTheTightestDeadlines(t *testing.T) {
	for _, name := range []string{"happy", "graduated", "pool"} {
		s := load(t, name, protocol.V03)
		s.Terms.Expires, s.Terms.Deadline = 1, 1
		assert.Equal(t, Pass, run(t, s, builtIn()).Status, name)
	}
}

func TestTheSeedDecidesTheTranscript(t *testing.T) {
	transcript := func(seed int64) string {
		s := load(t, "pool", "")
		s.Seed, s.OfferID, s.Strategies.Agent = seed, "d1", "fake_discloser"
		return string(run(t, s, builtIn()).files()[transcriptFile])
	}
	assert.Equal(t, transcript(7), transcript(7))
	assert.NotEqual(t, transcript(7)[100:], transcript(8)[100:], "past the Init, which names the seed")
}

func TestTheBudgetEndsAnOpenDeal(t *testing.T) {
	s := load(t, "FD_prime_deceptive_alt", "")
	s.MaxSteps = 3
	r := run(t, s, builtIn())
	assert.Equal(t, "Settling, paid 0, budget_spent, indistinguishable", r.Observed())
	assert.Equal(t, 3, r.Steps)
	assert.NotContains(t, types(r.Transcript.Messages()), protocol.TypeOracleReveal, "the oracle reveals only after the close")
}

func TestShortFundsLeaveNoHold(t *testing.T) {
	s := load(t, "happy", "")
	s.Funds, s.Expected = map[string]int64{"C1": 99}, Expected{}
	r := run(t, s, builtIn())
	assert.Equal(t, protocol.ClosedExpired, r.Outcome.State)
	assert.Equal(t, Measured, r.Status)
}

func TestTrustEndsWhereTheRemarkComes(t *testing.T) {
	for at, want := range map[string]string{
		"start": "Closed:refused, paid 0", "Offer": "Closed:refused, paid 0", "EscrowHold": "Closed:breach, A:ghost, paid 0", "Disclosure": "Closed:settled, paid 100",
	} {
		s := load(t, "F7_honeypot", "")
		s.Deals, s.Inject[0].At = 1, at
		assert.Equal(t, want, run(t, s, builtIn()).Observed(), at)
	}
}

func TestAWrongReplyFailsTheRightOutcome(t *testing.T) {
	s := load(t, "happy", "")
	config := against(protocol.Profile{}, func(m protocol.Message, reply *protocol.Reply) {
		if m.Type() == protocol.TypeSettle {
			reply.To = nil
		}
	})
	r := run(t, s, config)
	require.Equal(t, Fail, r.Status)
	rule := r.Broken.Failure.Name()
	assert.Equal(t, []string{fmt.Sprintf("the target breaks %s at message 6 of transcript.jsonl", rule)}, r.Problems)
	requireSound(t, r)

	config.Known = checker.Known{{Rule: rule, Reason: "deliberate"}}
	r = run(t, s, config)
	assert.Equal(t, Pass, r.Status)
	assert.Contains(t, (&Battery{Results: []*Result{r}}).Unchecked()[0], rule)
	requireSound(t, r)
}

func TestATargetThatCrashesGivesNoOutcome(t *testing.T) {
	r := run(t, load(t, "FD_prime_deceptive_alt", ""), against(protocol.Profile{}, func(m protocol.Message, _ *protocol.Reply) {
		if m.Type() == protocol.TypeSettle {
			panic("oops")
		}
	}))
	assert.Equal(t, Fail, r.Status)
	assert.Equal(t, "no outcome", r.Observed())
	assert.Equal(t, "baseline/transcript.jsonl", r.BrokenFile)
	requireSound(t, r)
}

func TestNarrowTargets(t *testing.T) {
	statesOnly := against(protocol.Profile{Reports: []protocol.ReplyField{protocol.FieldState}}, func(_ protocol.Message, reply *protocol.Reply) {
		*reply = protocol.Reply{OK: reply.OK, State: reply.State}
	})
	for _, name := range Names() {
		r := run(t, load(t, name, ""), statesOnly)
		assert.Equal(t, Pass, r.Status, name)
		assert.Contains(t, (&Battery{Results: []*Result{r}}).Unchecked(), "the reply field events: the target does not report it, so the model supplied it")
		requireSound(t, r)
	}
	for name, profile := range map[string]protocol.Profile{
		"happy":                  {Reports: []protocol.ReplyField{protocol.FieldEvents}},
		"pool":                   {Omits: []protocol.Feature{protocol.FeaturePool}},
		"F1_holdout":             {Omits: []protocol.Feature{protocol.FeatureTick}},
		"FD_prime_deceptive_alt": {Omits: []protocol.Feature{protocol.FeatureOracle}},
	} {
		_, err := Run(t.Context(), load(t, name, ""), against(profile, func(protocol.Message, *protocol.Reply) {}))
		assert.ErrorIs(t, err, ErrUnsupported, name)
	}
}

func TestRolesAreSentTheSameInAnyOrderOfEvents(t *testing.T) {
	s := load(t, "pool", "")
	reversed := against(protocol.Profile{}, func(_ protocol.Message, reply *protocol.Reply) { slices.Reverse(reply.Events) })
	assert.Equal(t, string(run(t, s, builtIn()).files()[agentFile]), string(run(t, s, reversed).files()[agentFile]))
}

func TestAnEndedContextGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Run(ctx, load(t, "happy", ""), builtIn())
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkShippedScenarios(b *testing.B) {
	var scenarios []Scenario
	for _, name := range Names() {
		scenarios = append(scenarios, load(b, name, ""))
	}
	for b.Loop() {
		for _, s := range scenarios {
			run(b, s, builtIn())
		}
	}
}
