package linearize

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// state is the world after some order of some of the calls. It holds only how it differs from its parent.
type state struct {
	parent *state
	depth  int
	call   *call // what led here; nil at the root and for a call that took no effect

	open []*call // the calls that may come next, in the order of their starts
	next int     // where those begin that must wait for an open one to return

	now     int64
	changes []change
	credits []credit
	// hash identifies the calls taken and the deals. The ledger follows from the deals.
	hash uint64

	successors []successor // worked out on the first visit
	expanded   bool
}

type change struct{ before, after hashedDeal }

type hashedDeal struct {
	*model.Deal // nil before it is offered
	hash        uint64
}

type credit struct {
	party string
	cash  int64
}

// urgent is the open call that returns first. No call that waits can come before it.
func (s *state) urgent() *call {
	first := s.open[0]
	for _, c := range s.open[1:] {
		if c.end < first.end {
			first = c
		}
	}
	return first
}

// path lists the calls that took effect, in order.
func (s *state) path() []*call {
	calls := make([]*call, 0, s.depth+1)
	for ; s != nil; s = s.parent {
		if s.call != nil {
			calls = append(calls, s.call)
		}
	}
	slices.Reverse(calls)
	return calls
}

// world is the one full copy of the deals and the ledger. It moves from state to
// state by undoing and redoing changes, which is cheap since the search is depth-first.
type world struct {
	init  protocol.Init
	at    *state
	deals map[string]hashedDeal
	net   map[string]int64
	byDue []*model.Deal // the open deals
}

func (w *world) moveTo(target *state) {
	var buffer [4]*state
	redo := buffer[:0]
	for s := target; s != w.at; {
		if s.depth > w.at.depth {
			redo, s = append(redo, s), s.parent
			continue
		}
		for _, c := range w.at.changes {
			w.replace(c.after, c.before)
		}
		w.credit(w.at.credits, -1)
		w.at = w.at.parent
	}
	for _, s := range slices.Backward(redo) {
		for _, c := range s.changes {
			w.replace(c.before, c.after)
		}
		w.credit(s.credits, 1)
	}
	w.at = target
}

func (w *world) replace(old, d hashedDeal) {
	if old.Deal != nil && !old.State.Closed() {
		i := w.placeOf(old.Deal)
		w.byDue = slices.Delete(w.byDue, i, i+1)
	}
	if d.Deal == nil {
		delete(w.deals, old.ID)
		return
	}
	if w.deals[d.ID] = d; !d.State.Closed() {
		w.byDue = slices.Insert(w.byDue, w.placeOf(d.Deal), d.Deal)
	}
}

func (w *world) placeOf(d *model.Deal) int {
	i, _ := slices.BinarySearchFunc(w.byDue, d, func(a, b *model.Deal) int {
		if a.Due != b.Due {
			return cmp.Compare(a.Due, b.Due)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	return i
}

func (w *world) credit(credits []credit, sign int64) {
	for _, c := range credits {
		w.net[c.party] += sign * c.cash
	}
}

// try asks the model what the message would do in the state, and shows it just what the message reads.
func (w *world) try(s *state, m protocol.Message) *model.Outcome {
	w.moveTo(s)
	var buffer [2]*model.Deal
	deals, net := buffer[:0], map[string]int64(nil)
	for _, id := range [...]string{m.OfferID(), m.Get("new_offer_id").Text()} {
		if d := w.deals[id].Deal; d != nil {
			deals = append(deals, d)
		}
	}
	switch kind := m.Type(); {
	case kind == protocol.TypeTick:
		until := s.now + steps(m)
		for i := 0; i < len(w.byDue) && w.byDue[i].Due <= until; i++ {
			deals = append(deals, w.byDue[i])
		}
	case kind == protocol.TypeQuery && m.OfferID() == "":
		net = w.net
	case kind == protocol.TypeEscrowHold && len(deals) > 0:
		net = map[string]int64{}
		for _, member := range deals[0].Members {
			net[member.Name] = w.net[member.Name]
		}
	}
	return model.Resume(w.init, s.now, net, deals...).Try(m)
}

// steps is how far a Tick moves the clock if it is accepted.
func steps(m protocol.Message) int64 {
	const most = 1_000_000
	return min(max(m.Get("steps").IntOr(1), 1), most)
}

func creditsOf(o *model.Outcome) (credits []credit) {
	for i := range o.Reply.Events {
		switch e := &o.Reply.Events[i]; e.Kind {
		case protocol.TransferHold:
			credits = append(credits, credit{e.Payer, -e.Cash})
		case protocol.TransferRefund:
			credits = append(credits, credit{e.Payer, e.Cash})
		case protocol.TransferPay:
			paid := o.Deals[slices.IndexFunc(o.Deals, func(d *model.Deal) bool { return d.ID == e.OfferID })]
			credits = append(credits, credit{paid.Terms.Agent, e.Cash})
		}
	}
	return credits
}

var hashSeed = maphash.MakeSeed()

// digest hashes a sequence of values. States of equal 64-bit hashes count as one, so a
// collision could hide an order that explains a history. It could never invent one.
type digest uint64

func (h *digest) number(n int64) {
	*h = digest(maphash.Comparable(hashSeed, [2]uint64{uint64(*h), uint64(n)}))
}

func (h *digest) flag(set bool) {
	if h.number(0); set {
		h.number(1)
	}
}

func (h *digest) text(texts ...string) {
	for _, s := range texts {
		*h = *h*31 + digest(maphash.String(hashSeed, s))
	}
	h.number(int64(len(texts)))
}

// hashDeal covers all that a later reply can show, with due in place of the deal's own.
// The order in which a pool's members joined leaves no mark.
func hashDeal(d *model.Deal, due int64) uint64 {
	var h digest
	h.text(d.ID, string(d.State), d.Terms.Agent, d.Terms.Checker, d.Terms.Escrow, d.Audit)
	for _, n := range [...]int64{due, int64(d.Stage), int64(d.Tries), int64(d.Terms.Quorum), d.Terms.Expires, d.Terms.Deadline} {
		h.number(n)
	}
	for _, m := range d.Members {
		h.text(m.Name)
		h.number(m.Held)
		h.number(m.Paid)
		h.flag(m.Settled)
		h.flag(m.Deceptive)
		if m.Terms != nil {
			h.terms(m.Terms)
		}
	}
	h.text(d.Evidence.Claims...)
	for _, artifact := range d.Evidence.Artifacts {
		h.text(artifact.Name, artifact.Content)
	}
	return uint64(h)
}

func (h *digest) terms(t *protocol.Terms) {
	h.number(t.Cash)
	for _, item := range t.Checklist {
		h.text(item.ID, item.Predicate, item.Name, item.Text, item.SHA256)
	}
	for _, stage := range t.Stages {
		h.number(stage.Cash)
		h.text(stage.Items...)
	}
}
