// Package monitor checks the protocol's 13 properties on messages and replies
// alone. It reads the dialect's options and never asks the model, so it checks the model too, and works on a
// target whose rules differ.
package monitor

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Book follows one transcript.
type Book struct {
	dialect    *protocol.Dialect
	respelled  bool // the names of states may not show which are closed
	funds      map[string]int64
	seesState  bool
	seesEvents bool
	seesViews  bool

	now    int64
	deals  map[string]*Deal
	net    map[string]int64 // by the Transfer events
	limits limits

	latest observation // reused, since a book takes in millions of replies

	// Exercised holds the properties whose premise has come up.
	Exercised Set
}

// Violation is one property broken by one reply.
type Violation struct {
	Property *Property
	Detail   string
}

// New starts a book on an empty world. It reads only the fields that the target reports.
func New(world protocol.Init, profile protocol.Profile) *Book {
	return &Book{
		dialect: world.Rules(), respelled: world.Dialect != nil && len(world.Dialect.States) > 0,
		funds: world.Funds, deals: map[string]*Deal{}, net: map[string]int64{},
		seesState:  profile.Compares(protocol.FieldState),
		seesEvents: profile.Compares(protocol.FieldEvents),
		seesViews:  profile.Compares(protocol.FieldView),
	}
}

// Restore starts the book again, from remembered deals.
func (b *Book) Restore(now int64, net map[string]int64, deals ...*Deal) {
	b.now, b.limits, b.Exercised = now, b.limits[:0], 0
	clear(b.deals)
	clear(b.net)
	maps.Copy(b.net, net)
	for _, d := range deals {
		b.store(d.clone(), 0)
	}
}

// Deal returns a copy of what is remembered of a deal, or nil.
func (b *Book) Deal(id string) *Deal { return b.deals[id].clone() }

// Observe takes in a message and its reply, and returns the properties that they break.
func (b *Book) Observe(m protocol.Message, reply *protocol.Reply) []Violation {
	o := &b.latest
	o.Book, o.message, o.kind, o.from, o.reply, o.violations = b, m, m.Type(), m.From(), reply, nil
	if o.kind == protocol.TypeTick && reply.OK {
		b.now += m.Get("steps").IntOr(1)
	}
	named := m.OfferID()
	own, others := b.eventsByDeal(named, reply)
	o.inspect(named, true, own)
	for _, events := range others {
		o.inspect(events[0].OfferID, false, events)
	}
	if o.kind == protocol.TypeOfferSupersede && reply.OK {
		if id := m.Get("new_offer_id").Text(); b.deals[id] == nil {
			d := &Deal{ID: id}
			d.enter(b.dialect, m, b.now)
			b.store(d, 0)
		}
	}
	for len(b.limits) > 0 && b.limits[0].at <= b.now {
		d := b.limits[0].deal
		heap.Pop(&b.limits)
		if !d.State.Closed() && d.Limit <= b.now {
			o.inspect(d.ID, false, nil)
		}
	}
	return o.violations
}

// eventsByDeal splits a reply's events into those of the named deal and those of each other.
func (b *Book) eventsByDeal(named string, reply *protocol.Reply) (own []protocol.Event, others [][]protocol.Event) {
	if !b.seesEvents {
		return nil, nil
	}
	if !slices.ContainsFunc(reply.Events, func(e protocol.Event) bool { return e.OfferID != named }) {
		return reply.Events, nil
	}
	events := slices.Clone(reply.Events)
	slices.SortStableFunc(events, func(a, b protocol.Event) int { return cmp.Compare(a.OfferID, b.OfferID) })
	for start, end := 0, 1; start < len(events); end++ {
		if end < len(events) && events[end].OfferID == events[start].OfferID {
			continue
		}
		if events[start].OfferID == named {
			own = events[start:end]
		} else {
			others = append(others, events[start:end])
		}
		start = end
	}
	return own, others
}

// credit drops a net of 0, so that checking a ledger costs no more than reading it.
func (b *Book) credit(party string, cash int64) {
	if b.net[party] += cash; b.net[party] == 0 {
		delete(b.net, party)
	}
}

// store files a deal whose Limit was the given one, or 0 if it is new.
func (b *Book) store(d *Deal, oldLimit int64) {
	if d.exists() && !d.State.Closed() && oldLimit != d.Limit {
		b.limits = append(b.limits, limit{d.Limit, d})
		heap.Fix(&b.limits, len(b.limits)-1)
	}
	if oldLimit == 0 {
		b.deals[d.ID] = d
	}
}

type limit struct {
	at   int64
	deal *Deal
}

// limits is a heap. An entry stays after its deal has moved on. Entries pass by the
// slice itself, since Push and Pop would allocate.
type limits []limit

func (h limits) Len() int           { return len(h) }
func (h limits) Less(i, j int) bool { return h[i].at < h[j].at }
func (h limits) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *limits) Push(l any)        { *h = append(*h, l.(limit)) }

func (h *limits) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
