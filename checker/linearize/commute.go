package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// This file is the partitioning. Ticks, supersedes, funds and ledger Queries couple
// the deals, so a history can't be split once and for all. Instead, in each state the
// search splits the open calls, and orders only those that are coupled to the urgent
// one. The others commute with these, so any order can be rearranged to put them later.

// footprint is what a call touches in any order in which it gets its recorded reply.
type footprint struct {
	deals       []string
	inert       bool // it changes nothing
	ticks       bool
	blind       bool // its events are not known, so a Tick may close any deal
	movesCash   bool
	readsFunds  bool
	readsLedger bool
}

func footprintOf(c *call, world protocol.Init, profile protocol.Profile) footprint {
	m, r, kind := c.Message, c.Reply, c.Message.Type()
	if c.kind == lapse {
		return footprint{}
	}
	accepted := r != nil && r.OK
	f := footprint{
		ticks:       kind == protocol.TypeTick && (r == nil || r.OK),
		blind:       r == nil || !profile.Compares(protocol.FieldEvents),
		readsFunds:  kind == protocol.TypeEscrowHold && len(world.Funds) > 0,
		readsLedger: kind == protocol.TypeQuery && m.OfferID() == "",
	}
	f.inert = accepted && (kind == protocol.TypeQuery || kind == protocol.TypeOracleReveal || kind == protocol.TypeOutOfHonestyChannel) ||
		!accepted && !f.blind && len(r.Events) == 0
	f.movesCash = f.blind && !f.inert
	f.touch(m.OfferID())
	f.touch(m.Get("new_offer_id").Text())
	for i := 0; !f.blind && i < len(r.Events); i++ {
		f.touch(r.Events[i].OfferID)
		f.movesCash = f.movesCash || r.Events[i].Type == protocol.EventTransfer
	}
	return f
}

func (f *footprint) touch(id string) {
	if id != "" && !slices.Contains(f.deals, id) {
		f.deals = append(f.deals, id)
	}
}

func (f *footprint) sharesDeal(other *footprint) bool {
	return slices.ContainsFunc(f.deals, func(id string) bool { return slices.Contains(other.deals, id) })
}

// successor is where an open call leads.
type successor struct {
	call  *call
	state *state // nil if the call can't come next
	tried bool
	// timeless says that the call does the same before or after any Tick that it overlaps.
	timeless bool
	coupled  bool
}

// choices is the working-out of one state's successors.
type choices struct {
	*search
	from *state
	all  []successor // for each open call
}

// successors lists the steps that the search must try from a state.
func (s *search) successors(from *state) []successor {
	urgent := from.urgent()
	if urgent.kind == uncertain { // its lapse has passed
		return []successor{{call: urgent, state: s.child(from, urgent)}}
	}
	c := choices{s, from, make([]successor, len(from.open))}
	var buffer [16]int
	group := buffer[:0]
	for i, open := range from.open {
		c.all[i].call = open
		if c.all[i].coupled = open == urgent || s.everyOrder; c.all[i].coupled {
			group = append(group, i)
		}
	}
	for k := 0; k < len(group); k++ {
		if s.stops() {
			return nil
		}
		member := c.try(group[k])
		if member.state != nil && member.call.inert && !s.everyOrder {
			return []successor{*member} // it changes nothing, so taking it now loses no order
		}
		for i := range c.all {
			if !c.all[i].coupled && c.coupled(group[k], i) {
				c.all[i].coupled, group = true, append(group, i)
			}
		}
	}
	return slices.DeleteFunc(c.all, func(next successor) bool { return !next.coupled || next.state == nil })
}

func (c *choices) try(i int) *successor {
	next := &c.all[i]
	if !next.tried {
		next.tried = true
		next.state, next.timeless = c.take(c.from, next.call)
	}
	return next
}

// coupled reports whether the order of two open calls may matter.
func (c *choices) coupled(i, j int) bool {
	a, b := c.all[i].call, c.all[j].call
	switch {
	case a.kind == lapse || b.kind == lapse:
		return a.index == b.index
	case a.inert && b.inert:
		return false
	}
	return a.sharesDeal(&b.footprint) || c.affects(a, j) || c.affects(b, i)
}

// affects reports whether a call changes the clock or the ledger in a way that matters to an open call.
func (c *choices) affects(a *call, i int) bool {
	switch b := c.all[i].call; {
	case a.movesCash && (b.readsLedger || b.readsFunds):
		return true
	case !a.ticks:
		return false
	case a.blind || b.ticks || b.readsLedger:
		return true
	case b.inert:
		return false
	default: // what it does now holds for later only if no other call can get at its deal first
		rival := func(other *call) bool { return other != b && !other.inert && other.sharesDeal(&b.footprint) }
		return slices.ContainsFunc(c.from.open, rival) || !c.try(i).timeless
	}
}
