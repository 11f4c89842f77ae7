// This file has the moves of the clock.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (g *generator) tickBeforeDeadline(d *model.Deal) protocol.Message {
	return g.tick(d, g.stepsLeft(d)-1)
}

func (g *generator) tickOnDeadline(d *model.Deal) protocol.Message { return g.tick(d, g.stepsLeft(d)) }

func (g *generator) tickAfterDeadline(d *model.Deal) protocol.Message {
	return g.tick(d, g.stepsLeft(d)+1)
}

func (g *generator) tickOnce(d *model.Deal) protocol.Message { return g.tick(d, 1) }

// tickFar goes past every deadline.
func (g *generator) tickFar(d *model.Deal) protocol.Message {
	return g.tick(d, pick(g.dice, 2*g.style.mostSteps, maxCount))
}

// tick is nil for a time that has passed.
func (g *generator) tick(d *model.Deal, steps int64) protocol.Message {
	if steps < 1 {
		return nil
	}
	m := protocol.Tick(min(steps, g.longestTick()))
	if g.chance(chanceOfDealInTick) && !g.omits(protocol.FeatureUnlistedFields) {
		return m.With("offer_id", protocol.String(d.ID)) // unlisted, yet the reply has its state
	}
	return m
}
