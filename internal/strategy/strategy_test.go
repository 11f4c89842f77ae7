package strategy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

func scenario(t *testing.T, name string, cast strategy.Cast) simulation.Scenario {
	s, err := simulation.Load(name)
	require.NoError(t, err)
	s.Version = protocol.V03
	s.Strategies = simulation.Strategies{Agent: cast["A"], Counterparty: cast["C"], Checker: cast["K"], Escrow: cast["E"]}
	return s
}

// ownNames leaves out the agent's "honest", which the simulation calls cooperative.
func ownNames(role string) []string {
	return slices.DeleteFunc(strategy.Names(role), func(name string) bool { return role == "A" && name == strategy.Honest })
}

func TestEveryStrategyOfTheSimulationIsHere(t *testing.T) {
	for _, role := range strategy.Roles() {
		err := scenario(t, "happy", strategy.Cast{role: "nonesuch"}).Validate()
		require.Error(t, err)
		assert.True(t, strings.HasSuffix(err.Error(), " "+strings.Join(ownNames(role), ", ")), err)
	}
}

// kind is what two messages must share, since the simulation draws its wrong amounts and has evidence of its own.
func kind(world *model.World, m protocol.Message) string {
	return m.From() + m.Type() + m.Get("result").Text() + world.Try(m).Decision.ID
}

func TestTheSimulationSendsWhatTheStrategiesSay(t *testing.T) {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return model.New(world) }}
	disclose := func([]protocol.Item, bool) protocol.Message { return protocol.Disclose("", "A", nil, nil) }
	for _, role := range strategy.Roles() {
		for _, name := range ownNames(role) {
			cast := strategy.Cast{"A": "cooperative", "C": strategy.Honest, "K": strategy.Honest, "E": strategy.Honest}
			cast[role] = name
			result, err := simulation.Run(t.Context(), scenario(t, "happy", cast), simulation.Config{Target: target})
			require.NoError(t, err)
			world, checked := model.New(result.Transcript.Init), 0
			for _, m := range result.Transcript.Messages() {
				if d := world.Deal(m.OfferID()); d != nil && !d.State.Closed() && d.Role(m.From()) != "" {
					var allowed []string
					for _, move := range cast.Moves(strategy.Situation{Dialect: world.Dialect(), Deal: d, Disclose: disclose}) {
						allowed = append(allowed, kind(world, move.With("offer_id", protocol.String(d.ID))))
					}
					require.Contains(t, allowed, kind(world, m), name)
					checked++
				}
				world.Apply(m)
			}
			assert.Positive(t, checked, name)
		}
	}
}

func TestBadChoices(t *testing.T) {
	for choice, want := range map[string]string{
		"honest":      "no strategy of exactly one role; A has cooperative, distrustful",
		"K=walk_away": `K has no strategy "walk_away"; it has honest, stub_fail`,
		"X=honest":    `"X" is not one of the roles A, C, K, E`,
		"distrustful": "A can't follow both walk_away and distrustful",
	} {
		assert.ErrorContains(t, strategy.Cast{"A": "walk_away"}.Choose(choice), want)
	}
}
