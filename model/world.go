// Package model is the reference model of the commitment protocol, in any dialect.
//
// From a [World] and a message it works out the reply, the deals that change
// and the [Rule] values that applied. It is written to be read beside
// docs/protocol.md, and shares no rule with the engine in package impl.
package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// World holds the clock, the deals and the ledger. It is not safe for concurrent callers.
type World struct {
	init      protocol.Init
	now       int64
	deals     map[string]*Deal
	net       map[string]int64 // without zeros
	deadlines deadlines
}

// New returns an empty world.
func New(init protocol.Init) *World {
	return &World{init: init, deals: map[string]*Deal{}, net: map[string]int64{}}
}

// Resume returns a world at the given time, with the given ledger and deals. A
// message reads only the deals that it names or that come due, so a caller that
// keeps its own state may pass just those.
func Resume(init protocol.Init, now int64, net map[string]int64, deals ...*Deal) *World {
	w := New(init)
	w.Restore(now, net, deals...)
	return w
}

// Restore is [Resume] in place, for a caller that tries millions of messages. Earlier outcomes stay good.
func (w *World) Restore(now int64, net map[string]int64, deals ...*Deal) {
	w.now = now
	w.net = emptied(w.net)
	w.deals = emptied(w.deals)
	w.deadlines = w.deadlines[:0]
	for party, cash := range net {
		w.credit(party, cash)
	}
	for _, d := range deals {
		w.store(d)
	}
}

// emptied reuses a small map. One that has been large stays slow to clear.
func emptied[V any](m map[string]V) map[string]V {
	const small = 8
	if len(m) > small {
		return map[string]V{}
	}
	if len(m) > 0 { // even an empty map takes time to clear
		clear(m)
	}
	return m
}

// Try works out what the message would do, and changes nothing.
func (w *World) Try(m protocol.Message) *Outcome {
	s := &step{world: w}
	s.Now, s.dialect = w.now, w.Dialect()
	s.run(m)
	return &s.Outcome
}

// Commit makes an outcome happen. It must come from [World.Try] on the world as it is.
func (w *World) Commit(o *Outcome) {
	w.now = o.Now
	if o.Decision == tickAdvances {
		w.deadlines.dropUpTo(w.now)
	}
	for _, d := range o.Deals {
		w.store(d)
	}
	o.EachCredit(w.credit)
}

// Apply is [World.Try] and then [World.Commit].
func (w *World) Apply(m protocol.Message) *Outcome {
	o := w.Try(m)
	w.Commit(o)
	return o
}

// Handle implements [protocol.Engine].
func (w *World) Handle(m protocol.Message) protocol.Reply { return w.Apply(m).Reply }

// Dialect returns the rules that the world follows. It is read-only.
func (w *World) Dialect() *protocol.Dialect { return w.init.Rules() }

// Now returns the clock.
func (w *World) Now() int64 { return w.now }

// Deal returns the deal with the id, or nil.
func (w *World) Deal(id string) *Deal { return w.deals[id] }

// Deals lists every deal, by id.
func (w *World) Deals() []*Deal {
	return slices.SortedFunc(maps.Values(w.deals), func(a, b *Deal) int { return cmp.Compare(a.ID, b.ID) })
}

// Net returns a copy of the ledger, without zeros.
func (w *World) Net() map[string]int64 { return maps.Clone(w.net) }

// Available is the most that the party can still hold, if its funds are limited.
func (w *World) Available(party string) (cash int64, limited bool) {
	funds, limited := w.init.Funds[party]
	return funds + w.net[party], limited
}

func (w *World) credit(party string, cash int64) {
	if w.net[party] += cash; w.net[party] == 0 {
		delete(w.net, party)
	}
}

func (w *World) store(d *Deal) {
	w.schedule(w.deals[d.ID], d)
	w.deals[d.ID] = d
}
