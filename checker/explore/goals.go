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

	// A property that the user has listed on a condition has two goals: to break it where that is met, and elsewhere.
	conditions checker.Known
	isExcused  bool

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
		g := goal{name: p.Name, text: p.Text, builtIn: p, fatal: t.fatal.Has(p), demanded: slices.Contains(options.Demand, p.Name), status: checker.Failed}
		if t.init.Rules().IsWeakness(p.Name) && !g.demanded {
			g.status = checker.KnownWeakness
		}
		gs.add(g, options.Known)
	}
	for _, p := range options.Properties {
		g := goal{name: p.Name, text: p.Text, custom: p, demanded: true, status: checker.Failed}
		if p.Sometimes {
			g.status = checker.Seen
		}
		gs.add(g, options.Known)
	}
	gs.listUnmet()
	if readsWorlds(options) {
		gs.messages = t.addressAll()
	}
	return gs
}

// add adds a goal as the known differences would have it.
func (gs *goals) add(g goal, known checker.Known) {
	gs.all = append(gs.all, &g)
	conditions := slices.DeleteFunc(slices.Clone(known), func(w checker.Waiver) bool { return w.Property != g.name })
	switch {
	case g.custom.Sometimes || len(conditions) == 0:
	case known.Lists(g.name):
		g.status = checker.Waived
	case g.status == checker.Failed:
		g.conditions = conditions
		excused := g
		excused.isExcused, excused.demanded, excused.status = true, false, checker.Waived
		gs.all = append(gs.all, &excused)
	}
}

// markMet records the finding, and ends the looking for it.
func (gs *goals) markMet(g *goal, finding *Finding) {
	g.finding = finding
	gs.listUnmet()
}

func (gs *goals) listUnmet() {
	gs.unmetBuiltIn, gs.unmetCustom = 0, nil
	for _, g := range gs.all {
		switch {
		case g.finding != nil:
		case g.builtIn != nil:
			gs.unmetBuiltIn.Add(g.builtIn)
		default:
			gs.unmetCustom = append(gs.unmetCustom, g)
		}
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
		if gs.messages != nil {
			world = sp.wholeWorld(s)
		}
		for tr := range sp.transitionsFrom(s) {
			if tr.broken&gs.unmetBuiltIn == 0 && len(gs.unmetCustom) == 0 {
				continue
			}
			var step *custom.Step
			if world != nil {
				step = world.step(gs.messages[address{tr.letter, tr.slot, tr.other}])
			}
			for _, g := range gs.all {
				if g.finding == nil && g.isMetBy(tr, step) && !yield(g, tr) {
					return
				}
			}
		}
	}
}

func (g *goal) isMetBy(tr transition, step *custom.Step) bool {
	if g.builtIn != nil && !tr.broken.Has(g.builtIn) {
		return false
	}
	if g.builtIn == nil {
		if example, broken := g.custom.Judge(step); !example && broken == "" {
			return false
		}
	}
	if g.conditions == nil {
		return true
	}
	isExcused, _ := g.conditions.Excuses(g.name, func() *custom.Step { return step }) // a condition that fails waives nothing
	return isExcused == g.isExcused
}
