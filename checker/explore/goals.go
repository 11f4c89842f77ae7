package explore

import (
	"iter"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A goal is a transition to look for: one that breaks a property, or is an example of one.
type goal struct {
	name, text string
	builtIn    *monitor.Property
	custom     custom.Property // if it is not built in

	fatal    bool   // the model is broken if it is met
	demanded bool   // the user named it
	status   string // of the property, if the goal is met
	finding  *Finding
}

// hits holds, for each goal that a level meets, the least state from which a move does.
type hits map[*goal]worldState

func (h hits) add(g *goal, s worldState) {
	if least, known := h[g]; !known || s < least {
		h[g] = s
	}
}

// goals are all the goals of one search, and those that are yet to be met.
type goals struct {
	all      []*goal
	unbroken monitor.Set
	custom   []*goal
	messages map[address]addressed // for users' properties
}

type address struct {
	letter      uint16
	slot, other uint8
}

type addressed struct {
	message protocol.Message
	view    *custom.Message
}

func newGoals(m *dealTable, options checker.Options) *goals {
	gs := &goals{messages: map[address]addressed{}}
	for _, p := range monitor.Properties() {
		g := &goal{name: p.Name, text: p.Text, builtIn: p, fatal: m.fatal.Has(p), demanded: slices.Contains(options.Demand, p.Name), status: checker.Failed}
		if !g.fatal && options.Known.Lists(p.Name) {
			g.status = checker.Waived
		} else if !g.fatal && !g.demanded {
			g.status = checker.KnownWeakness
		}
		gs.all = append(gs.all, g)
		gs.unbroken.Add(p)
	}
	for _, p := range options.Properties {
		g := &goal{name: p.Name, text: p.Text, custom: p, demanded: true, status: checker.Failed}
		if p.Sometimes {
			g.status = checker.Seen
		} else if options.Known.Lists(p.Name) {
			g.status = checker.Waived
		}
		gs.all, gs.custom = append(gs.all, g), append(gs.custom, g)
	}
	for i, l := range m.letters {
		for k := 0; gs.custom != nil && k < m.bounds.Deals*m.bounds.Deals; k++ {
			slot, other := k/m.bounds.Deals, k%m.bounds.Deals
			message := l.to(slot, other)
			gs.messages[address{uint16(i), uint8(slot), uint8(other)}] = addressed{message, watch.Message(message)}
		}
	}
	return gs
}

// achieve records the finding, and ends the looking for it.
func (gs *goals) achieve(g *goal, finding *Finding) {
	g.finding = finding
	if gs.custom = slices.DeleteFunc(gs.custom, func(open *goal) bool { return open == g }); g.builtIn != nil {
		var met monitor.Set
		met.Add(g.builtIn)
		gs.unbroken &^= met
	}
}

// decided reports whether there is a failure, and nothing that was asked for is left to find.
func (gs *goals) decided() bool {
	var failed, open bool
	for _, g := range gs.all {
		if g.finding != nil && g.fatal {
			return true
		}
		failed, open = failed || g.finding != nil && g.status == checker.Failed, open || g.finding == nil && g.demanded
	}
	return failed && !open
}

// met yields the open goals that moves from the state meet, with those moves.
func (gs *goals) met(sp *space, s worldState) iter.Seq2[*goal, transition] {
	return func(yield func(*goal, transition) bool) {
		var world *wholeWorld
		if len(gs.custom) > 0 {
			world = sp.wholeWorld(s)
		}
		for tr := range sp.transitionsFrom(s) {
			for i := 0; tr.broken&gs.unbroken != 0 && i < len(gs.all); i++ {
				if g := gs.all[i]; g.builtIn != nil && (tr.broken & gs.unbroken).Has(g.builtIn) && !yield(g, tr) {
					return
				}
			}
			if world == nil {
				continue
			}
			step := world.step(gs.messages[address{tr.letter, tr.slot, tr.other}])
			for _, g := range gs.custom {
				if example, broken := g.custom.Judge(step); (example || broken != "") && !yield(g, tr) {
					return
				}
			}
		}
	}
}

// wholeWorld is a state put back into the model, since a user's property may read any part of it.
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
			net, deals = sumLedgers(net, e.net), append(deals, &d)
		}
	}
	w := &wholeWorld{resume: func() *model.World { return model.Resume(sp.init, 0, net, deals...) }}
	w.world = w.resume()
	w.view = watch.World(sp.init, w.world)
	return w
}

func (w *wholeWorld) step(m addressed) *custom.Step {
	outcome, after := w.world.Try(m.message), w.view
	if len(outcome.Deals) > 0 || outcome.Now != 0 {
		next := w.resume()
		next.Commit(outcome)
		after = watch.After(w.view, 0, outcome, next)
	}
	return watch.Step(m.view, &outcome.Reply, w.view, after)
}
