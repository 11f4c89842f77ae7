package explore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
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

// forgetful is the model with a slip after some messages, which their replies do not show.
type forgetful struct {
	*model.World
	init protocol.Init
	slip func(before model.Deal, after *model.Deal)
}

func (f *forgetful) Handle(m protocol.Message) protocol.Reply {
	before := f.Deal("d1")
	outcome := f.Apply(m)
	if before != nil && len(outcome.Deals) > 0 {
		after := *outcome.Deals[0]
		f.slip(*before, &after)
		f.World = model.Resume(f.init, f.Now(), f.Net(), &after)
	}
	return outcome.Reply
}

func TestAWalkFindsStateThatNoReplyShows(t *testing.T) {
	for name, slip := range map[string]func(before model.Deal, after *model.Deal){
		"Settling keeps the old due": func(before model.Deal, after *model.Deal) {
			if after.State == protocol.Settling {
				after.Due = before.Due
			}
		},
		"tries carry over to the next stage": func(before model.Deal, after *model.Deal) {
			after.Tries = max(before.Tries, after.Tries)
		},
		"a retry in stage 1 earns one more in stage 2": func(before model.Deal, after *model.Deal) {
			if after.Stage > before.Stage && before.Tries > 0 {
				after.Tries = -1
			}
		},
		"a late pass drops the evidence": func(before model.Deal, after *model.Deal) {
			if after.State == protocol.Settling && after.Due > before.Due {
				after.Evidence = model.Evidence{}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := within(protocol.V03, 1, 1, 2, protocol.FeatureOracle)
			config.Targets = []protocol.Target{&adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
				return &forgetful{model.New(world), world, slip}
			}}}
			report := run(t, config)
			require.NotNil(t, report.Failure)
			walk := report.Graphs[0].Walk
			assert.Less(t, walk.FollowUpsAgreed, walk.FollowUps)
		})
	}
}

func TestAWalkSendsNothingThatTheTargetOmits(t *testing.T) {
	omits := []protocol.Feature{protocol.FeatureQuery, protocol.FeatureOracle, protocol.FeatureTick}
	g := run(t, against(within(protocol.V03, 1, 1, 1), protocol.Profile{Omits: omits}, faithful)).Graphs[0]
	assert.Equal(t, g.Transitions, g.Walk.Agreed)
	assert.Positive(t, g.Walk.FollowUps)
	assert.Equal(t, g.Walk.FollowUps, g.Walk.FollowUpsAgreed)
}

func TestAWaivedViewHidesNoTransition(t *testing.T) {
	config := against(within(protocol.V03, 1, 1, 1), protocol.Profile{}, func(_ protocol.Message, r *protocol.Reply) {
		if r.View != nil && r.State == protocol.Held {
			r.View.Stages++
		}
	})
	config.Options.Known = checker.Known{{Rule: "query.open_deal"}}
	report := run(t, config)
	require.Nil(t, report.Failure)
	g := report.Graphs[0]
	const heldStates = 3 * 2 * 2 // tries, time left, deceptive or not
	assert.Equal(t, g.Transitions-heldStates, g.Walk.Agreed)
}
