// The pass in this file searches the model, breadth first, for shorter routes to the rule that the last message meets.

package shrink

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// The limits on the search.
const (
	mostRoutedDeals = 2
	mostStates      = 300 // that it visits in the model
	mostRoutes      = 30  // that it runs on the target
)

func (s *minimizer) takeShortestRoute() bool {
	ids := firstOf(s.dealIDs(), mostRoutedDeals)
	if len(s.steps) > PairLimit || len(ids) == 0 {
		return false
	}
	endings := []step{s.last(), s.last()}
	endings[1].message = withDealsSwapped(s.last().message, ids)
	routes, seen, runsBefore := [][]step{nil}, map[string]bool{}, len(s.tried)
	for i := 0; i < min(len(routes), mostStates) && len(s.tried) < runsBefore+mostRoutes && s.err == nil; i++ {
		route := routes[i]
		if len(route)+1 >= len(s.steps) {
			break
		}
		world := s.worldAfter(route)
		for _, ending := range endings {
			m := ending.repair(world)
			if world.Try(m).Decision == ending.outcome.Decision && s.tryExactly(slices.Concat(route, newSteps(m))) {
				return true
			}
		}
		for _, m := range s.moves(world, ids) {
			if state := stateAfter(world, m, ids); !seen[state] {
				seen[state] = true
				routes = append(routes, slices.Concat(route, newSteps(m)))
			}
		}
	}
	return false
}

// moves are the transcript's own messages, and for each open deal the honest next one and those that close it.
func (s *minimizer) moves(world *model.World, ids []string) []protocol.Message {
	moves := slices.Clone(s.best.messages)
	for _, id := range ids {
		if d := world.Deal(id); d != nil && !d.State.Closed() {
			moves = append(moves, generators.NextIn(world.Dialect(), d))
			moves = append(moves, closingMessages(world, d)...)
		}
	}
	return slices.DeleteFunc(moves, func(m protocol.Message) bool { return len(world.Try(m).Deals) == 0 })
}

// stateAfter tells apart the worlds to which a route may lead, by their deals' progress.
func stateAfter(world *model.World, m protocol.Message, ids []string) string {
	changed := world.Try(m).Deals
	var state strings.Builder
	for _, id := range ids {
		d := world.Deal(id)
		if i := slices.IndexFunc(changed, func(d *model.Deal) bool { return d.ID == id }); i >= 0 {
			d = changed[i]
		}
		if d == nil {
			continue
		}
		fmt.Fprintln(&state, id, d.State, d.Stage, d.Tries, d.Audit)
		for _, member := range d.Members {
			fmt.Fprintln(&state, member.Terms != nil, member.Held, member.Settled)
		}
	}
	return state.String()
}

func withDealsSwapped(m protocol.Message, ids []string) protocol.Message {
	return tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
		i := slices.Index(ids, n.Value.Text())
		if i < 0 || kindOfName(n.Key) != dealName {
			return tree.Keep()
		}
		return protocol.String(ids[len(ids)-1-i]), true
	})
}
