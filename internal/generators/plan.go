package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Past this length a checklist makes each message about it slow, so such deals are kept few and short.
const longChecklist = 50

// plan is what the generator means to do with a deal, and what it has done.
type plan struct {
	deal     *model.Deal // as it is now
	lastOpen *model.Deal

	patience   int  // how many more steps it takes before anything may close it early
	stumble    int  // how often its agent falls short, in percent
	supersedes bool // its offer is to be replaced

	parked bool // it is left for a Tick to close, perhaps with others

	steps    int    // how often it has changed
	dueSetAt int64  // the time when its due was last set
	last     uint64 // what the latest message to it did
	suspect  bool   // since it was last queried, a message has left its state as it was
	flagged  bool   // a message to it, or to the deal that it replaced, had deceptive_alt
}

func (p *plan) open() bool { return !p.deal.State.Closed() }

func (p *plan) inPlay() bool { return p.open() && !p.parked }

// plan returns the plan of the deal with the id, or nil. It is valid until the next deal starts.
func (g *generator) plan(id string) *plan {
	if g.focus < len(g.plans) && g.plans[g.focus].deal.ID == id {
		return &g.plans[g.focus]
	}
	if i := slices.IndexFunc(g.plans, func(p plan) bool { return p.deal.ID == id }); i >= 0 {
		return &g.plans[i]
	}
	return nil
}

// anyDeal leans towards the open ones, which are the fewer.
func (g *generator) anyDeal() *model.Deal {
	p := &g.plans[g.IntN(len(g.plans))]
	if !p.open() {
		p = &g.plans[g.IntN(len(g.plans))]
	}
	return p.deal
}

func (g *generator) dealsInPlay() (n int) {
	for i := range g.plans {
		n += count(g.plans[i].inPlay())
	}
	return n
}

// track updates the plans after a message.
func (g *generator) track(c candidate) {
	flagged := c.message.Has("deceptive_alt")
	if p := g.plan(c.message.OfferID()); p != nil {
		queried := c.outcome.Reply.View != nil
		p.suspect = !queried && (p.suspect || len(c.outcome.Deals) == 0 || c.outcome.Deals[0].State == p.deal.State)
		if p.flagged = p.flagged || flagged; !queried {
			p.last, flagged = c.effect, p.flagged
		}
	}
	for _, d := range c.outcome.Deals {
		p := g.plan(d.ID)
		if p == nil {
			g.adopt(d, flagged)
			continue
		}
		if d.State != p.deal.State && d.State != protocol.Offered && d.State != protocol.Accepted {
			p.dueSetAt = c.outcome.Now
		}
		if p.deal, p.steps, p.patience = d, p.steps+1, p.patience-1; p.open() {
			p.lastOpen = d
		}
	}
}

// adopt plans a new deal, so that it is as likely to be cut short late as early.
func (g *generator) adopt(d *model.Deal, flagged bool) {
	p := plan{deal: d, lastOpen: d, flagged: flagged, dueSetAt: g.world.Now(), stumble: pick(g.dice, 0, 0, 30, 55, 75)}
	p.supersedes = d.State == protocol.Offered && g.percent(g.style.supersede)
	switch route := 2*len(d.Members) + d.Stages()*(2+max(1, d.Terms.Quorum)+p.stumble/25); {
	case g.style.baits, route > 100: // it would use up the run
	case len(d.Checklist) > longChecklist && g.percent(70):
		p.patience = len(d.Members) - 1
	case g.percent(55):
		p.patience = g.IntN(route)
	default:
		p.patience = 2 * route
	}
	if g.style.extraItems > 2 {
		p.stumble = 75
	}
	g.plans, g.focus = append(g.plans, p), len(g.plans)
}
