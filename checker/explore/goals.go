package explore

import (
	"iter"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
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

// hits holds, for each goal that a level meets, the least state from which a transition does.
type hits map[*goal]worldState

func (h hits) add(g *goal, s worldState) {
	if least, known := h[g]; !known || s < least {
		h[g] = s
	}
}

// goals are all the goals of one search, and those that are yet to be met.
type goals struct {
	all          []*goal
	unmetBuiltIn monitor.Set
	unmetCustom  []*goal
	messages     map[address]addressed // for users' properties
}

func newGoals(t *dealTable, options checker.Options) *goals {
	gs := new(goals)
	for _, p := range monitor.Properties() {
		g := &goal{name: p.Name, text: p.Text, builtIn: p, fatal: t.fatal.Has(p), demanded: slices.Contains(options.Demand, p.Name), status: checker.Failed}
		if !g.fatal && options.Known.Lists(p.Name) {
			g.status = checker.Waived
		} else if t.init.Rules().IsWeakness(p.Name) && !g.demanded {
			g.status = checker.KnownWeakness
		}
		gs.all = append(gs.all, g)
		gs.unmetBuiltIn.Add(p)
	}
	for _, p := range options.Properties {
		g := &goal{name: p.Name, text: p.Text, custom: p, demanded: true, status: checker.Failed}
		if p.Sometimes {
			g.status = checker.Seen
		} else if options.Known.Lists(p.Name) {
			g.status = checker.Waived
		}
		gs.all = append(gs.all, g)
		gs.unmetCustom = append(gs.unmetCustom, g)
	}
	if gs.unmetCustom != nil {
		gs.messages = t.addressAll()
	}
	return gs
}

// markMet records the finding, and ends the looking for it.
func (gs *goals) markMet(g *goal, finding *Finding) {
	g.finding = finding
	gs.unmetCustom = slices.DeleteFunc(gs.unmetCustom, func(open *goal) bool { return open == g })
	if g.builtIn != nil {
		var met monitor.Set
		met.Add(g.builtIn)
		gs.unmetBuiltIn &^= met
	}
}

// canStopEarly reports whether the model is broken, or else every property that the user named
// has a finding, and at least one of those is a failure.
func (gs *goals) canStopEarly() bool {
	var failed, open bool
	for _, g := range gs.all {
		switch {
		case g.finding == nil:
			open = open || g.demanded
		case g.fatal:
			return true
		case g.demanded && g.status == checker.Failed:
			failed = true
		}
	}
	return failed && !open
}

// met yields the open goals that transitions from the state meet, with those transitions.
func (gs *goals) met(sp *space, s worldState) iter.Seq2[*goal, transition] {
	return func(yield func(*goal, transition) bool) {
		var world *wholeWorld
		if len(gs.unmetCustom) > 0 {
			world = sp.wholeWorld(s)
		}
		for tr := range sp.transitionsFrom(s) {
			if newlyBroken := tr.broken & gs.unmetBuiltIn; newlyBroken != 0 {
				for _, g := range gs.all {
					if g.builtIn != nil && newlyBroken.Has(g.builtIn) && !yield(g, tr) {
						return
					}
				}
			}
			if world == nil {
				continue
			}
			step := world.step(gs.messages[address{tr.letter, tr.slot, tr.other}])
			for _, g := range gs.unmetCustom {
				if example, broken := g.custom.Judge(step); (example || broken != "") && !yield(g, tr) {
					return
				}
			}
		}
	}
}
