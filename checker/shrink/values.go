package shrink

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// tryValues tries new values in the same messages. It skips those that spoil a
// well-formed message, which would waste a run or muddy the counterexample.
func (s *shrinker) tryValues(steps []step) bool {
	c := candidate{world: s.best.world}
	for _, st := range steps {
		c.messages = append(c.messages, st.message)
	}
	if !costOf(c).less(s.cost) {
		return false
	}
	for i, st := range annotate(c) {
		if st.outcome.Field != "" && st.outcome.Field != s.steps[i].outcome.Field {
			return false
		}
	}
	return s.try(c) || s.tryRefitted(steps)
}

func (s *shrinker) tryReplacing(i int, m protocol.Message) bool {
	steps := slices.Clone(s.steps)
	steps[i].message = m
	return s.tryValues(steps)
}

// tryEverywhere rewrites every message, so that values that must match still do.
func (s *shrinker) tryEverywhere(rewrite tree.Rewrite) bool {
	steps := slices.Clone(s.steps)
	for i := range steps {
		steps[i].message = tree.Map(steps[i].message, rewrite)
	}
	return s.tryValues(steps)
}

// site is a node of one message.
type site struct {
	tree.Node
	step, index int
}

// Past these sizes, only the start of a message and the end of a transcript are simplified node by node.
const (
	mostNodes = 60
	mostSteps = 60
)

// simplifyNodes offers each node to simpler, and tries what it proposes: for all equal nodes, then for that one.
func (s *shrinker) simplifyNodes(simpler func(tree.Node) []protocol.Value) bool {
	var sites []site
	for i := max(0, len(s.steps)-mostSteps); i < len(s.steps); i++ {
		index := 0
		tree.Walk(s.steps[i].message, func(n tree.Node) {
			if index++; index <= mostNodes || n.Depth < 2 {
				sites = append(sites, site{n, i, index - 1})
			}
		})
	}
	for _, at := range sites {
		for _, v := range simpler(at.Node) {
			same := func(n tree.Node) (protocol.Value, bool) {
				return v, n.Key == at.Key && n.Element == at.Element && n.Value.Equal(at.Value)
			}
			alone := tree.MapNth(s.steps[at.step].message, at.index, func(tree.Node) protocol.Value { return v })
			if s.tryEverywhere(same) || s.tryReplacing(at.step, alone) {
				return true
			}
		}
	}
	return false
}

func (s *shrinker) dropFields() bool {
	for _, party := range slices.Sorted(maps.Keys(s.best.world.Funds)) {
		if s.tryFunds(party, -1) {
			return true
		}
	}
	return s.simplifyNodes(func(n tree.Node) (simpler []protocol.Value) {
		if !n.Element && n.Key != "type" {
			simpler = append(simpler, protocol.Value{})
		}
		items := n.Value.Items()
		for _, r := range groups(len(items)) {
			simpler = append(simpler, protocol.List(slices.Concat(items[:r[0]], items[r[1]:])...))
		}
		return simpler
	})
}

// tryFunds gives a party other funds, or with -1 no limit.
func (s *shrinker) tryFunds(party string, cash int64) bool {
	c := s.best
	c.world.Funds = maps.Clone(c.world.Funds)
	if c.world.Funds[party] = cash; cash < 0 {
		delete(c.world.Funds, party)
	}
	return s.try(c)
}

// smaller lists numbers below n: the least, and then ever closer to n, so that repeating it finds a threshold.
func smaller(n, least int64) []int64 {
	var numbers []int64
	for candidate := least; candidate < min(n, least+3); candidate++ {
		numbers = append(numbers, candidate)
	}
	for gap := n / 2; gap > 0 && n-gap >= least+3; gap /= 2 {
		numbers = append(numbers, n-gap)
	}
	return numbers
}

func (s *shrinker) lowerNumbers() bool {
	for _, party := range slices.Sorted(maps.Keys(s.best.world.Funds)) {
		if slices.ContainsFunc(smaller(s.best.world.Funds[party], 0), func(cash int64) bool { return s.tryFunds(party, cash) }) {
			return true
		}
	}
	return s.simplifyNodes(func(node tree.Node) (simpler []protocol.Value) {
		number, isNumber := node.Value.AsNumber()
		n, whole := node.Value.AsInt()
		switch {
		case !isNumber:
			return nil
		case !whole:
			return []protocol.Value{protocol.Int(1), protocol.Int(0), spelled("1.5"), spelled("0.5")}
		case !node.Value.Equal(protocol.Int(n)):
			return []protocol.Value{protocol.Int(n), spelled("1.0"), spelled(protocol.Int(n).String() + ".0")}
		case number < 0:
			return []protocol.Value{protocol.Int(1), protocol.Int(0), protocol.Int(-1)}
		}
		for _, lower := range smaller(n, 1) {
			simpler = append(simpler, protocol.Int(lower))
		}
		return simpler
	})
}

func spelled(number string) protocol.Value {
	v, _ := protocol.ParseValue([]byte(number)) // a number is JSON
	return v
}

// shortenTexts cuts down claims, contents and whatever else is no name.
func (s *shrinker) shortenTexts() bool {
	return s.simplifyNodes(func(n tree.Node) []protocol.Value {
		text := []rune(n.Value.Text())
		if len(text) < 1 || kindOfName(n.Key) != notAName || slices.Contains(keywords, n.Key) {
			return nil
		}
		cuts := [][]rune{{'x'}, text[:len(text)/2], text[len(text)/2:], text[1:], text[:len(text)-1]}
		if len(text) == 1 {
			cuts = cuts[:1]
		} else if len(text) > 32 {
			cuts = cuts[:3]
		}
		var simpler []protocol.Value
		for _, cut := range cuts {
			simpler = append(simpler, protocol.String(string(cut)))
		}
		return simpler
	})
}

var keywords = []string{"type", "protocol_version", "channel", "predicate", "sha256", "mode", "result"}
