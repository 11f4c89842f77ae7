package explore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/sample"
	"github.com/dealverify/dealverify/protocol"
)

func against(config explore.Config, profile protocol.Profile, change func(protocol.Message, *protocol.Reply)) explore.Config {
	for range 2 {
		config.Targets = append(config.Targets, &adapter.InProcess{Profile: profile, New: func(world protocol.Init) protocol.Engine {
			if world.Version != protocol.V03 {
				return nil
			}
			return sample.Tamper(impl.New(world), change)
		}})
	}
	return config
}

func faithful(protocol.Message, *protocol.Reply) {}

func TestTheEngineAgreesOnEveryTransition(t *testing.T) {
	config := within(protocol.V03, 2, 2, 2)
	config.Versions = nil
	omits := []protocol.Feature{protocol.FeaturePool, protocol.FeatureGraduated, protocol.FeatureOracle, protocol.FeatureMalformed}
	report := run(t, against(config, protocol.Profile{Omits: omits}, faithful))
	require.Len(t, report.Graphs, 1)
	g := report.Graphs[0]
	assert.Equal(t, g.Transitions, g.Walk.Agreed)
	assert.Equal(t, "2 deals, 1 party, 1 stage, funds of 1, no graduated, no malformed, no oracle, no pool", g.Bounds.String())
	assert.Equal(t, []protocol.Version{protocol.V02}, report.Lacks)
	assert.Nil(t, report.Failure)
	assert.NoError(t, report.CutShort)
}

func TestAWalkFindsAndShrinksAFailure(t *testing.T) {
	report := run(t, against(within(protocol.V03, 1, 1, 1), protocol.Profile{}, func(m protocol.Message, r *protocol.Reply) {
		if m.Get("result").Text() == protocol.Inconclusive && r.OK && r.State.Closed() {
			r.To = nil
		}
	}))
	require.NotNil(t, report.Failure)
	assert.Equal(t, "to.participants", report.Failure.Failure.Name())
	assert.Len(t, report.Failure.Counterexample().Steps, 9)
	assert.Less(t, report.Graphs[0].Walk.Agreed, report.Graphs[0].Transitions)
}

func TestAWaivedTransitionHidesNoOther(t *testing.T) {
	config := against(within(protocol.V03, 1, 1, 1, protocol.FeatureOracle), protocol.Profile{}, func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeOutOfHonestyChannel {
			*r = protocol.Reply{Error: &protocol.Error{Kind: protocol.StateError, Code: protocol.CodeWrongState}}
		}
		if m.Type() == protocol.TypeAccept && m.From() == "X" && r.Error.Code == protocol.CodeUnauthorized {
			*r = protocol.Reply{OK: true, State: r.State}
		}
	})
	config.Options.Known = checker.Known{{Rule: "sender.holds_role"}, {Rule: "channel.marks"}}
	report := run(t, config)
	require.Nil(t, report.Failure)
	g := report.Graphs[0]
	const openStates = 36
	assert.Equal(t, g.Transitions-g.States-openStates, g.Walk.Agreed)
}
