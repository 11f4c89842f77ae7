package incentives

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Report holds the answers for one game.
type Report struct {
	Honest     Run         // in which everybody is honest
	Risks      []Risk      // of A and of C
	Coalitions []Coalition // every set of one to three roles, the smaller first

	States, Transitions int
}

// Run is a shortest run with its payoffs. It ends as the deal closes, unless it has a loop.
type Run struct {
	Transcript traces.Transcript // with the model's replies
	Payoffs    Payoffs
	Loop       int // how many of its last messages can be repeated for ever, while time passes
}

// Risk is what a side stands to lose while it is honest and nobody else is.
type Risk struct {
	Role          string
	Honest, Worst int64 // its payoff if all are honest, and its lowest
	Run           Run   // to the lowest
	// Endless is a run in which the deal never closes, or nil. Of those it leaves the side worst off, with Standing.
	Endless  *Run
	Standing int64
}

// Coalition is some roles that cheat together, while the others are honest.
type Coalition struct {
	Members []string
	Gain    int64 // the most by which their summed payoff can exceed the honest one
	Run     Run
}

// Smallest lists the coalitions that gain, and of which no part does.
func (r *Report) Smallest() (smallest []Coalition) {
	for _, c := range r.Coalitions {
		isPart := func(other Coalition) bool {
			return !slices.ContainsFunc(other.Members, func(role string) bool { return !slices.Contains(c.Members, role) })
		}
		if c.Gain > 0 && !slices.ContainsFunc(smallest, isPart) {
			smallest = append(smallest, c)
		}
	}
	return smallest
}

// The errors of a game that can't be played in a dialect.
var (
	ErrTerms    = errors.New("these rules don't allow the deal's terms")
	ErrNoPayoff = errors.New("the deal never closes even if everybody is honest, so there is no payoff to compare with")
)

// Solve plays the game in every way that the dialect allows. It fails on a bad game, or with the cause of the context's end.
func Solve(ctx context.Context, dialect *protocol.Dialect, game Game) (*Report, error) {
	if err := game.Validate(); err != nil {
		return nil, err
	}
	g, err := newGraph(ctx, dialect, game)
	if err != nil {
		return nil, err
	}
	allHonest := g.search(0)
	end := allHonest.best((*node).isClosed, func(Payoffs) int64 { return 0 })
	if end == nil {
		return nil, ErrNoPayoff
	}
	r := &Report{Honest: allHonest.runTo(end, nil), States: len(g.nodes), Transitions: g.transitions}
	for _, role := range []string{protocol.RoleAgent, protocol.RoleCounterparty} {
		r.Risks = append(r.Risks, g.risk(role, r.Honest.Payoffs))
	}
	for _, members := range coalitions() {
		s := g.search(members)
		run := s.runTo(s.best((*node).isClosed, func(p Payoffs) int64 { return p.sum(members) }), nil)
		r.Coalitions = append(r.Coalitions, Coalition{members.names(), run.Payoffs.sum(members) - r.Honest.Payoffs.sum(members), run})
	}
	return r, nil
}

func coalitions() (all []roleSet) {
	for members := roleSet(1); members < everyRole; members++ {
		all = append(all, members)
	}
	slices.SortFunc(all, func(a, b roleSet) int {
		return cmp.Or(len(a.names())-len(b.names()), slices.Compare(a.names(), b.names()))
	})
	return all
}

func (g *graph) risk(role string, honest Payoffs) Risk {
	own := setOf(role)
	loss := func(p Payoffs) int64 { return -p.sum(own) }
	s := g.search(everyRole &^ own)
	r := Risk{Role: role, Honest: honest.sum(own), Run: s.runTo(s.best((*node).isClosed, loss), nil)}
	r.Worst = r.Run.Payoffs.sum(own)
	component := finite.TickingComponents(len(g.nodes), s.arcs)
	if stuck := s.best(func(n *node) bool { return component[n.index] != 0 }, loss); stuck != nil {
		edges := func(n *node) iter.Seq2[edge, *node] { return n.edgesIf(s.dishonest) }
		r.Endless = new(s.runTo(stuck, finite.Loop(stuck, edges, edge.isTick)))
		r.Standing = r.Endless.Payoffs.sum(own)
	}
	return r
}

// search is the part of a graph that can be reached if just some roles are dishonest.
type search struct {
	*graph
	dishonest roleSet
	reached   []*node // the nearest first
	arrivals  map[*node]arrival
}

// arrival is the last step of a shortest run to a node.
type arrival struct {
	from *node
	by   edge
}

func (g *graph) search(dishonest roleSet) *search {
	s := &search{graph: g, dishonest: dishonest, arrivals: map[*node]arrival{}}
	visit := func(from *node) {
		for e, to := range from.edgesIf(dishonest) {
			if _, known := s.arrivals[to]; !known {
				s.arrivals[to] = arrival{from, e}
				s.reached = append(s.reached, to)
			}
		}
	}
	visit(&g.start)
	for i := 0; i < len(s.reached); i++ {
		visit(s.reached[i])
	}
	return s
}

func (s *search) arcs(yield func(finite.Arc) bool) {
	for _, from := range s.reached {
		for e, to := range from.edgesIf(s.dishonest) {
			if !yield(finite.Arc{From: from.index, To: to.index, IsTick: e.isTick()}) {
				return
			}
		}
	}
}

// best is the nearest of the wanted nodes whose payoffs score highest, or nil.
func (s *search) best(isWanted func(*node) bool, score func(Payoffs) int64) (best *node) {
	for _, n := range s.reached {
		if isWanted(n) && (best == nil || score(s.payoffs(n.state)) > score(s.payoffs(best.state))) {
			best = n
		}
	}
	return best
}

// runTo plays a shortest run to the node on the whole model, and then one turn of a loop, if there is one.
func (s *search) runTo(end *node, loop []edge) Run {
	var path []edge
	for n := end; n != &s.start; n = s.arrivals[n].from {
		path = append(path, s.arrivals[n].by)
	}
	slices.Reverse(path)
	var messages []protocol.Message
	for _, e := range append(path, loop...) {
		messages = append(messages, e.message)
	}
	t := whatif.Check(s.world.Dialect().Init(), messages, whatif.RepliesOnly()).Transcript
	return Run{Transcript: t, Payoffs: s.payoffs(end.state), Loop: len(loop)}
}
