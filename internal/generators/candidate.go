package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// candidate is a message that has been tried on the model, and not yet sent.
type candidate struct {
	message protocol.Message
	outcome *model.Outcome
	mark
}

// draft writes a move's message, unless it doesn't fit or isn't wanted.
func (g *generator) draft(move int, d *model.Deal) (c candidate, ok bool) {
	m := moves[move].write(g, d)
	if m == nil {
		return c, false
	}
	m = g.decorate(m)
	outcome := g.world.Try(m)
	if g.config.Profile.Excludes(m, outcome.Reply.Error) != "" || move != moveAdvance && g.closesEarly(outcome) {
		return c, false
	}
	c = candidate{m, outcome, g.newMark(move, m, outcome)}
	return c, !g.config.Guide.avoids(c) || g.percent(3)
}

// closesEarly reports whether the outcome cuts short a deal that is meant to get further.
func (g *generator) closesEarly(o *model.Outcome) bool {
	for _, d := range o.Deals {
		if d.State.Closed() && g.plan(d.ID).patience > 0 {
			return !g.percent(4)
		}
	}
	return false
}

// write sends a move's message, if it has one.
func (g *generator) write(move int, d *model.Deal) {
	if c, ok := g.draft(move, d); ok {
		g.commit(c)
	}
}

// play is write with a follow-up. It returns the outcome, or nil if nothing was sent.
func (g *generator) play(move int, d *model.Deal) *model.Outcome {
	c, ok := g.draft(move, d)
	if !ok {
		return nil
	}
	g.commit(c)
	g.followUp(c.outcome)
	return c.outcome
}

// playOneOf tries a few moves, until one fits.
func (g *generator) playOneOf(d *model.Deal, chooseMove func() int) {
	for range 3 {
		if g.play(chooseMove(), d) != nil {
			return
		}
	}
}

func (g *generator) commit(c candidate) {
	g.world.Commit(c.outcome)
	g.run.Messages = append(g.run.Messages, c.message)
	g.run.Outcomes = append(g.run.Outcomes, c.outcome)
	g.run.marks = append(g.run.marks, c.mark)
	g.track(c)
}
