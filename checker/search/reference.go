package search

import (
	"fmt"
	"sync"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/protocol"
)

// withReference answers Init for a target and its reference: it has the versions, fields and features that both have.
type withReference struct {
	protocol.Target
	reference protocol.Target
}

func (w withReference) Init(world protocol.Init) (protocol.Profile, error) {
	profile, err := w.Target.Init(world)
	if err != nil {
		return profile, err
	}
	other, err := w.reference.Init(world)
	if err != nil {
		return profile, fmt.Errorf("the reference: %w", err)
	}
	return profile.Common(other), nil
}

// shared returns a target on which every worker may play.
func shared(target protocol.Target) protocol.Target {
	if _, safe := target.(protocol.Player); safe {
		return target
	}
	return &takingTurns{Target: target}
}

type takingTurns struct {
	protocol.Target
	playing sync.Mutex
}

func (t *takingTurns) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	t.playing.Lock()
	defer t.playing.Unlock()
	return protocol.Play(t.Target, world, messages)
}

// otherAims are lanes for the other ways to fund a pool. Two targets that were given no dialect may follow any,
// and a pool that is funded in the wrong way never comes to its disclosure and quorum.
func otherAims(answer greeting.Answer) (lanes []*loop.Lane) {
	if !answer.Rules().Pools || answer.Profile.Lacks(protocol.FeaturePool) {
		return nil
	}
	joint, split := *answer.Rules(), *answer.Rules()
	joint.PoolOffers, split.PoolOffers = protocol.PoolOffersJoint, protocol.PoolOffersSplit
	for _, aim := range []*protocol.Dialect{&joint, &split} {
		lane := loop.NewSharedLane(generators.Config{Version: answer.Version, Dialect: aim, Profile: answer.Profile})
		lane.AimOnly = true
		lanes = append(lanes, lane)
	}
	return lanes
}
