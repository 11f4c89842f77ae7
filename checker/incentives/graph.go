package incentives

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// state is a position of the game, with the clock at [finite.Now].
type state struct {
	deal      *model.Deal
	disclosed itemSet
}

// node is a state, with every move that changes it, and every Tick.
type node struct {
	state
	index uint32
	edges []edge
}

type edge struct {
	*move
	to *node
	// cheats are the roles that must be dishonest to make the move, if it is no honest one: its sender
	// and, for a true file that has not been disclosed, the agent, who alone has it.
	cheats roleSet
}

// graph is all that can happen in a game, whoever is honest.
type graph struct {
	Game
	world       *model.World
	start       node // its edges are the offers
	nodes       []*node
	byKey       map[string]*node
	transitions int
}

func newGraph(ctx context.Context, dialect *protocol.Dialect, game Game) (*graph, error) {
	g := &graph{Game: game, world: model.New(dialect.Init()), byKey: map[string]*node{}}
	if err := g.addOffers(); err != nil {
		return nil, err
	}
	otherMoves := g.otherMoves(dialect, g.nodes[0].deal)
	for i := 0; i < len(g.nodes); i++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if n := g.nodes[i]; !n.isClosed() {
			g.addEdges(n, slices.Concat(g.honestMoves(dialect, n.deal), otherMoves))
		}
	}
	return g, nil
}

func (s state) isClosed() bool { return s.deal != nil && s.deal.State.Closed() }

func (g *graph) addOffers() error {
	offer := protocol.Offer(dealID, protocol.RoleCounterparty, g.terms(g.world.Dialect().Base))
	if outcome := g.world.Try(offer); !outcome.Accepted() {
		return fmt.Errorf("%w (%s)", ErrTerms, outcome.Decision.ID)
	}
	offers := []*move{g.newMove(offer)}
	offers[0].isHonest = true
	if g.FakeCash {
		offers = append(offers, g.newMove(offer.With("deceptive_alt", protocol.Bool(true))))
	}
	g.addEdges(&g.start, offers)
	return nil
}

func (g *graph) addEdges(from *node, moves []*move) {
	g.world.Restore(finite.Now, nil)
	if from.deal != nil {
		g.world.Restore(finite.Now, nil, from.deal)
	}
	g.transitions += len(moves)
	for _, m := range moves {
		outcome := g.world.Try(m.message)
		if len(outcome.Deals) == 0 && !m.isTick() {
			continue
		}
		e := edge{move: m, to: g.nodeFor(from.after(m, outcome, g.world.Dialect())), cheats: m.sender}
		if m.trueFiles&^from.disclosed != 0 {
			e.cheats |= setOf(protocol.RoleAgent)
		}
		from.edges = append(from.edges, e)
	}
}

func (s state) after(m *move, outcome *model.Outcome, dialect *protocol.Dialect) state {
	if len(outcome.Deals) > 0 {
		s.deal = outcome.Deals[0]
	}
	if outcome.Accepted() {
		s.disclosed |= m.trueFiles
	}
	s.deal = finite.Rewind(s.deal, finite.Elapsed(dialect, s.deal, outcome.Now))
	if s.isClosed() {
		s.deal.Evidence = model.Evidence{}
	}
	return s
}

func (g *graph) nodeFor(s state) *node {
	key := finite.Key(s)
	if g.byKey[key] == nil {
		g.byKey[key] = &node{state: s, index: uint32(len(g.nodes))}
		g.nodes = append(g.nodes, g.byKey[key])
	}
	return g.byKey[key]
}

// edgesIf yields what can happen next if just these roles are dishonest. No Tick comes while an honest role has a move.
func (n *node) edgesIf(dishonest roleSet) iter.Seq2[edge, *node] {
	waitsFor := func(e edge) bool { return e.isHonest && e.sender&dishonest == 0 }
	timeStands := slices.ContainsFunc(n.edges, waitsFor)
	return func(yield func(edge, *node) bool) {
		for _, e := range n.edges {
			isPossible := e.isHonest || e.cheats&^dishonest == 0
			if isPossible && (!e.isTick() || !timeStands) && !yield(e, e.to) {
				return
			}
		}
	}
}
