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

// draft writes a move's message, or returns nil if it doesn't fit or isn't wanted.
func (g *generator) draft(move int, d *model.Deal) *candidate {
	g.variant = 0
	m := moves[move].write(g, d)
	if m == nil {
		return nil
	}
	m = g.decorate(m)
	outcome := g.world.Try(m)
	if g.config.Profile.Excludes(m, outcome.Reply.Error) != "" || move != moveAdvance && g.closesEarly(outcome) {
		return nil
	}
	c := &candidate{m, outcome, g.newMark(move, m, outcome)}
	if g.config.Guide.avoids(c) && !g.percent(3) {
		return nil
	}
	return c
}

// closesEarly reports whether the outcome cuts short a deal that is meant to get further.
func (g *generator) closesEarly(o *model.Outcome) bool {
	for _, d := range o.Deals {
		if d.State.Closed() && g.plan(d).patience > 0 {
			return !g.percent(4)
		}
	}
	return false
}

// write sends a move's message, if it has one.
func (g *generator) write(move int, d *model.Deal) *candidate {
	c := g.draft(move, d)
	if c != nil {
		g.commit(c)
	}
	return c
}

// play is write, and then perhaps a probe.
func (g *generator) play(move int, d *model.Deal) *candidate {
	c := g.write(move, d)
	if c != nil {
		g.probe(c, d)
	}
	return c
}

// playRarest drafts a few moves, and plays the one that does what has been done least.
// The model is far cheaper to ask than most targets, so this spends their time well.
func (g *generator) playRarest(d *model.Deal, chooseMove func() int) {
	var best *candidate
	for wanted, attempts := g.config.Guide.drafts(), 6; wanted > 0 && attempts > 0; attempts-- {
		c := g.draft(chooseMove(), d)
		if c == nil {
			continue
		}
		if wanted--; best == nil || c.seen < best.seen {
			best = c
		}
		if best.seen == 0 {
			break
		}
	}
	if best != nil {
		g.commit(best)
		g.probe(best, d)
	}
}

func (g *generator) commit(c *candidate) {
	g.world.Commit(c.outcome)
	g.run.Messages = append(g.run.Messages, c.message)
	g.run.Outcomes = append(g.run.Outcomes, c.outcome)
	g.run.marks = append(g.run.marks, c.mark)
	for _, d := range c.outcome.Deals {
		if p := g.plan(d); p != nil {
			p.patience, p.open = p.patience-1, !d.State.Closed()
		} else {
			g.adopt(d)
		}
	}
	if d := g.world.Deal(c.message.OfferID()); d != nil && c.outcome.Reply.View == nil {
		g.plan(d).last = c.effect
	}
}

// adopt plans a new deal, so that it is as likely to be cut short late as early.
func (g *generator) adopt(d *model.Deal) {
	p := plan{id: d.ID, open: true, stumble: pick(g.dice, 0, 30, 55, 75)}
	route := 2*len(d.Members) + d.Stages()*(2+max(1, d.Terms.Quorum)+p.stumble/25)
	if p.patience = g.IntN(route + route/2 + 1); route > 100 {
		p.patience = 0 // it would use up the run
	}
	g.plans, g.focus = append(g.plans, p), len(g.plans)
}
