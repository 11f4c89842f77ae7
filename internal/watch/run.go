package watch

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Run follows one transcript in a world of its own. It keeps two views of that world, one a message
// behind the other, and changes them in place: a copy at each step would make a long run quadratic.
type Run struct {
	init          protocol.Init
	world         *model.World
	before, after view
	last          change // what before has yet to take in
	everyDeal     bool   // or else the views have only the deal that the message names
}

// Start begins with an empty world, of which it will show as much as the properties read.
func Start(init protocol.Init, properties ...custom.Property) *Run {
	r := &Run{init: init, world: model.New(init)}
	r.before.World, r.after.World = World(init, r.world), World(init, r.world)
	r.everyDeal = slices.ContainsFunc(properties, func(p custom.Property) bool { return !p.NamedDealOnly })
	return r
}

// Step takes in a message, and the reply that an implementation gave it. The step is valid until the next.
func (r *Run) Step(m protocol.Message, reply *protocol.Reply) *custom.Step {
	r.advance(&r.before, m)
	then := r.world.Now()
	outcome := r.world.Apply(m)
	r.last = r.changeBy(outcome, then)
	r.advance(&r.after, m)
	return Step(Message(m), cmp.Or(reply, &outcome.Reply), r.before.World, r.after.World)
}

// advance brings a view up to the world as it is now.
func (r *Run) advance(v *view, m protocol.Message) {
	v.apply(r.last)
	if r.everyDeal {
		return
	}
	v.Deals = v.Deals[:0]
	if d := r.world.Deal(m.OfferID()); d != nil {
		v.Deals = append(v.Deals, dealOf(d, r.init.Rules(), r.world.Now()))
	}
}

// change is what one message did to the world.
type change struct {
	elapsed  int
	deals    []*custom.Deal
	balances []balance
}

type balance struct {
	party string
	net   int
}

func (r *Run) changeBy(outcome *model.Outcome, then int64) change {
	c := change{elapsed: int(outcome.Now - then)}
	if r.everyDeal {
		for _, d := range outcome.Deals {
			c.deals = append(c.deals, dealOf(d, r.init.Rules(), outcome.Now))
		}
	}
	for i := range outcome.Reply.Events {
		if e := &outcome.Reply.Events[i]; e.Type == protocol.EventTransfer {
			c.balances = append(c.balances, r.balanceOf(e.Payer), r.balanceOf(r.world.Deal(e.OfferID).Terms.Agent))
		}
	}
	return c
}

func (r *Run) balanceOf(party string) balance {
	available, _ := r.world.Available(party)
	return balance{party, int(available - r.init.Funds[party])}
}

type view struct {
	*custom.World
	open []*custom.Deal // and those that have closed since time last passed
}

func (v *view) apply(c change) {
	if c.elapsed != 0 {
		v.open = slices.DeleteFunc(v.open, func(d *custom.Deal) bool { return d.Closed })
		for _, d := range v.open {
			d.DueIn -= c.elapsed
		}
	}
	for _, d := range c.deals {
		i, known := position(v.Deals, d.ID)
		if !known {
			v.Deals = slices.Insert(v.Deals, i, new(custom.Deal))
			v.open = append(v.open, v.Deals[i])
		}
		*v.Deals[i] = *d
	}
	for _, b := range c.balances {
		if v.Net[b.party] = b.net; b.net == 0 {
			delete(v.Net, b.party)
		}
	}
}

func position(deals []*custom.Deal, id string) (i int, known bool) {
	return slices.BinarySearchFunc(deals, id, func(d *custom.Deal, id string) int { return cmp.Compare(d.ID, id) })
}
