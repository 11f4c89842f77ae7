package explore

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Diagram is the state machine of one deal.
type Diagram struct {
	Version protocol.Version  `json:"protocol_version"`
	Dialect *protocol.Dialect `json:"dialect,omitempty"` // nil for a preset
	Arrows  []Arrow           `json:"arrows"`
}

// Arrow leads from one state of a deal to another, or to the same with something else changed.
type Arrow struct {
	From   protocol.State `json:"from"` // "" for an unused id
	To     protocol.State `json:"to"`
	Causes []string       `json:"causes"`
}

// Draw explores a version, and gathers every transition that changes a deal by the states at its ends.
func Draw(ctx context.Context, version protocol.Version) (*Diagram, error) {
	return draw(ctx, Config{Versions: []protocol.Version{version}})
}

// DrawDialect is [Draw] for a dialect. States that it spells alike are drawn as one.
func DrawDialect(ctx context.Context, dialect *protocol.Dialect) (*Diagram, error) {
	return draw(ctx, Config{Dialect: dialect})
}

func draw(ctx context.Context, config Config) (*Diagram, error) {
	config.Bounds = smallBounds()
	config.Bounds[0].Items = 1 // more would add no arrow
	r := newRunner(ctx, config)
	plan, err := r.plan()
	if err != nil {
		return nil, err
	}
	d := &Diagram{Version: plan[0].Version, Dialect: plan[0].Dialect}
	for _, graph := range plan {
		x := r.start(graph)
		if err := x.levelByLevel(func() {}); err != nil {
			return nil, err
		}
		x.eachReached(func(from *tableEntry, spentElsewhere int, set *edgeSet) {
			for _, e := range set.edges {
				d.addEdge(x.dealTable, from, spentElsewhere, e)
			}
		})
	}
	slices.SortFunc(d.Arrows, func(a, b Arrow) int { return cmp.Or(d.compareStates(a.From, b.From), d.compareStates(a.To, b.To)) })
	return d, nil
}

func (d *Diagram) rules() *protocol.Dialect {
	return Graph{Version: d.Version, Dialect: d.Dialect}.Rules()
}

func (e *tableEntry) state() protocol.State {
	if e.model == nil {
		return ""
	}
	return e.model.State
}

func (e *tableEntry) isOpen() bool { return e.model != nil && !e.model.State.Closed() }

func (d *Diagram) addEdge(t *dealTable, from *tableEntry, spentElsewhere int, e dealEdge) {
	if e.to == dead || t.entries[e.to] == from {
		return
	}
	message := t.letters[e.letter].message
	to := t.entries[e.to].state()
	cause := message.Type()
	switch outcome := t.newTrial().step(from.dealState, int64(spentElsewhere), message).outcome; {
	case cause == protocol.TypeTick && to == from.state():
		return // only time has passed
	case cause == protocol.TypeTick:
		cause = "deadline"
	case !outcome.Accepted() && outcome.Decision.Error.Code == protocol.CodeTermMutation:
		cause = "changed terms"
	case !outcome.Accepted():
		cause = "rejected message"
	case cause == protocol.TypeVerdict:
		cause += " " + message.Get("result").Text()
	}
	d.add(from.state(), to, cause)
	if e.created != unused {
		d.add("", t.entries[e.created].state(), cause)
	}
}

// compareStates orders the open states as a deal meets them, and then the closed ones.
func (d *Diagram) compareStates(a, b protocol.State) int {
	return cmp.Or(d.rank(a)-d.rank(b), cmp.Compare(a, b))
}

// closedRank comes after that of every open state.
const closedRank = math.MaxInt32

// rank says where a deal meets a state, given in the dialect's spelling.
func (d *Diagram) rank(spelled protocol.State) int {
	unusedThenOpen := append([]protocol.State{""}, protocol.OpenStates()...)
	for i, state := range unusedThenOpen {
		if d.rules().Spell(state) == spelled {
			return i
		}
	}
	return closedRank
}

func (d *Diagram) add(from, to protocol.State, cause string) {
	from, to = d.rules().Spell(from), d.rules().Spell(to)
	i := slices.IndexFunc(d.Arrows, func(a Arrow) bool { return a.From == from && a.To == to })
	if i < 0 {
		i = len(d.Arrows)
		d.Arrows = append(d.Arrows, Arrow{From: from, To: to})
	}
	if at, known := slices.BinarySearch(d.Arrows[i].Causes, cause); !known {
		d.Arrows[i].Causes = slices.Insert(d.Arrows[i].Causes, at, cause)
	}
}
