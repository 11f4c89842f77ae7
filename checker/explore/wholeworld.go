package explore

import (
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// wholeWorld is a state put back into the model, since a user's property may read any part of it. Its clock reads 0.
type wholeWorld struct {
	resume func() *model.World
	world  *model.World
	view   *custom.World
}

func (sp *space) wholeWorld(s worldState) *wholeWorld {
	var net map[string]int64
	var deals []*model.Deal
	for i := range sp.deals {
		if e := sp.entries[sp.slot(s, i)]; e.model != nil {
			d := *e.model
			d.ID = dealID(i)
			if !d.State.Closed() {
				d.Due -= finite.Now
			}
			deals = append(deals, &d)
			net = sumLedgers(net, e.net)
		}
	}
	w := &wholeWorld{resume: func() *model.World { return model.Resume(sp.init, 0, net, deals...) }}
	w.world = w.resume()
	w.view = watch.World(sp.init, w.world)
	return w
}

func (w *wholeWorld) step(m addressed) *custom.Step {
	outcome := w.world.Try(m.message)
	after := w.view
	if len(outcome.Deals) > 0 || outcome.Now != 0 {
		next := w.resume()
		next.Commit(outcome)
		after = watch.After(w.view, 0, outcome, next)
	}
	return watch.Step(m.view, &outcome.Reply, w.view, after)
}

// address is a letter and the deals that it is sent to.
type address struct {
	letter      uint16
	slot, other uint8
}

// addressed is the message at an address, and the same as a user's property sees it.
type addressed struct {
	message protocol.Message
	view    *custom.Message
}

func (t *dealTable) addressAll() map[address]addressed {
	all := map[address]addressed{}
	for i, l := range t.letters {
		for slot := range t.bounds.Deals {
			for other := range t.bounds.Deals {
				message := l.to(slot, other)
				all[address{uint16(i), uint8(slot), uint8(other)}] = addressed{message, watch.Message(message)}
			}
		}
	}
	return all
}
