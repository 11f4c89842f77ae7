package linearize

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// world is the one full copy of the deals and the ledger. It moves from state to
// state by undoing and redoing changes, which is cheap since the search is depth-first.
type world struct {
	init       protocol.Init
	at         *state
	deals      map[string]hashedDeal
	net        map[string]int64
	byDeadline []hashedDeal  // the deals that a Tick can close, the soonest first
	shown      []*model.Deal // a buffer for read
	model      *model.World  // holds only what the latest message read
}

func (w *world) moveTo(target *state) {
	var buffer [4]*state // most moves are this short, and so allocate nothing
	redo := buffer[:0]
	for s := target; s != w.at; {
		if s.depth > w.at.depth {
			redo = append(redo, s)
			s = s.parent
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
	if old.timesOut {
		i := w.placeOf(old)
		w.byDeadline = slices.Delete(w.byDeadline, i, i+1)
	}
	if d.Deal == nil {
		delete(w.deals, old.ID)
		return
	}
	w.deals[d.ID] = d
	if d.timesOut {
		w.byDeadline = slices.Insert(w.byDeadline, w.placeOf(d), d)
	}
}

func (w *world) placeOf(d hashedDeal) int {
	i, _ := slices.BinarySearchFunc(w.byDeadline, d, func(a, b hashedDeal) int {
		if a.closesAt != b.closesAt {
			return cmp.Compare(a.closesAt, b.closesAt)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	return i
}

func (w *world) credit(credits []credit, sign int64) {
	for _, c := range credits {
		w.net[c.party] += sign * c.cash
		if w.net[c.party] == 0 {
			delete(w.net, c.party)
		}
	}
}

// reading is the part of the world that a message reads. It is good until the next.
type reading struct {
	deals []*model.Deal
	net   map[string]int64
	key   uint64 // equal for readings that give the same outcome
}

func (w *world) read(s *state, m protocol.Message) reading {
	w.moveTo(s)
	r := reading{deals: w.shown[:0], key: uint64(s.now)}
	show := func(d hashedDeal) {
		if d.Deal != nil {
			r.deals = append(r.deals, d.Deal)
			r.key = mix(r.key^d.hash, d.Due)
		}
	}
	show(w.deals[m.OfferID()])
	switch kind := m.Type(); {
	case kind == protocol.TypeOfferSupersede:
		show(w.deals[m.Get("new_offer_id").Text()])
	case kind == protocol.TypeTick:
		then := s.now + model.TickSteps(m)
		for i := 0; i < len(w.byDeadline) && w.byDeadline[i].closesBy(then); i++ {
			show(w.byDeadline[i])
		}
	case kind == protocol.TypeQuery && m.OfferID() == "":
		r.net = w.net
		r.key = s.hash
	case kind == protocol.TypeEscrowHold && len(r.deals) > 0:
		payer := model.HoldPayer(r.deals[0], m)
		if _, limited := w.init.Funds[payer]; limited {
			r.net = map[string]int64{payer: w.net[payer]}
			r.key = mix(r.key, w.net[payer])
		}
	}
	w.shown = r.deals
	return r
}

// outcomeOf asks the model what the message would do in the state.
func (w *world) outcomeOf(s *state, m protocol.Message) *model.Outcome {
	return w.tryOn(w.read(s, m), m)
}

func (w *world) tryOn(r reading, m protocol.Message) *model.Outcome {
	w.model.Restore(w.at.now, r.net, r.deals...)
	return w.model.Try(m)
}
