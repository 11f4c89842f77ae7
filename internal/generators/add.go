// This file takes a move's message into the run: it tries it on the model, and drops it if it isn't wanted.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// candidate is a message that has been tried on the model.
type candidate struct {
	message protocol.Message
	outcome *model.Outcome
	coverageInfo
}

// addMove adds a move's message to the run, and returns its outcome. That is nil if the move doesn't fit or isn't wanted.
func (g *generator) addMove(move moveID, d *model.Deal) *model.Outcome {
	m := moves[move].write(g, d)
	if m == nil {
		return nil
	}
	m = g.vary(m)
	outcome := g.world.Try(m)
	if outcome.Omitted(m, g.config.Profile) != "" || outcome.Unspecified() {
		return nil
	}
	if move != moveAdvance && g.cutsPlanShort(outcome) && !g.chance(chanceOfClosingEarly) {
		return nil
	}
	c := candidate{m, outcome, g.newCoverageInfo(move, m, outcome)}
	if g.config.Guide.expectsWaiver(c) && !g.chance(chanceOfWaivedMessage) {
		return nil
	}
	g.commit(c)
	return outcome
}

// addMoveAndProbe is addMove, and then the probes of probes.go for what it closed or paid.
func (g *generator) addMoveAndProbe(move moveID, d *model.Deal) *model.Outcome {
	outcome := g.addMove(move, d)
	if outcome != nil {
		g.followUp(outcome)
	}
	return outcome
}

// movesToTry is how many moves may fail to fit before an action sends nothing.
const movesToTry = 3

// addOneOf tries a few moves, until one fits.
func (g *generator) addOneOf(d *model.Deal, chooseMove func() moveID) {
	for range movesToTry {
		sent := g.addMoveAndProbe(chooseMove(), d)
		if sent != nil {
			return
		}
	}
}

// cutsPlanShort reports whether the outcome closes a deal that is meant to get further.
func (g *generator) cutsPlanShort(o *model.Outcome) bool {
	for _, d := range o.Deals {
		if d.State.Closed() && !g.planOf(d.ID).mayClose() {
			return true
		}
	}
	return false
}

func (g *generator) commit(c candidate) {
	g.world.Commit(c.outcome)
	g.run.add(c)
	g.updatePlans(c)
}
