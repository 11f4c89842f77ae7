// The passes in this file drop single fields, and make numbers and texts smaller.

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
	c := s.candidateOf(steps)
	if !costOf(c).less(s.cost) {
		return false
	}
	for i, st := range stepsOf(c) {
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

// location is a node of one message.
type location struct {
	tree.Node
	step  int // the index of the message
	index int // of the node, as [tree.MapNth] counts
}

// Only the end of a long transcript is simplified node by node. Of a large message, only the start and the outer levels are.
const (
	mostSteps   = 60
	mostNodes   = 60
	outerLevels = 2
)

func (s *shrinker) locations() (all []location) {
	for i := max(0, len(s.steps)-mostSteps); i < len(s.steps); i++ {
		index := 0
		tree.Walk(s.steps[i].message, func(n tree.Node) {
			if index < mostNodes || n.Depth < outerLevels {
				all = append(all, location{n, i, index})
			}
			index++
		})
	}
	return all
}

// simplifyNodes offers each node to simpler, and tries what it proposes: for all equal nodes, then for that one.
func (s *shrinker) simplifyNodes(simpler func(tree.Node) []protocol.Value) bool {
	for _, at := range s.locations() {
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
	for _, party := range s.best.limitedParties() {
		if s.tryFunds(party, noLimit) {
			return true
		}
	}
	return s.simplifyNodes(func(n tree.Node) (simpler []protocol.Value) {
		if !n.Element && n.Key != "type" {
			simpler = append(simpler, tree.Removed())
		}
		items := n.Value.Items()
		for _, gone := range spansToDrop(len(items)) {
			simpler = append(simpler, protocol.List(slices.Concat(items[:gone.start], items[gone.end:])...))
		}
		return simpler
	})
}

const noLimit = -1

// tryFunds gives a party other funds, or noLimit.
func (s *shrinker) tryFunds(party string, cash int64) bool {
	c := s.best
	c.init.Funds = maps.Clone(c.init.Funds)
	if cash == noLimit {
		delete(c.init.Funds, party)
	} else {
		c.init.Funds[party] = cash
	}
	return s.try(c)
}

// smallestTried is how many numbers, from the least, are tried one by one.
const smallestTried = 3

// smaller lists numbers below n: the least few, and then ever closer to n, so that repeating it finds a threshold.
func smaller(n, least int64) []int64 {
	var numbers []int64
	for small := least; small < min(n, least+smallestTried); small++ {
		numbers = append(numbers, small)
	}
	for gap := n / 2; gap > 0 && n-gap >= least+smallestTried; gap /= 2 {
		numbers = append(numbers, n-gap)
	}
	return numbers
}

func (s *shrinker) lowerNumbers() bool {
	for _, party := range s.best.limitedParties() {
		if slices.ContainsFunc(smaller(s.best.init.Funds[party], 0), func(cash int64) bool { return s.tryFunds(party, cash) }) {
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
		case !isPlainInteger(node.Value):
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

// longestTextTrimmed is the longest text that is also cut one character at a time.
const longestTextTrimmed = 32

// shortenTexts cuts down claims, contents and whatever else is no name.
func (s *shrinker) shortenTexts() bool {
	return s.simplifyNodes(func(n tree.Node) []protocol.Value {
		text := []rune(n.Value.Text())
		if len(text) == 0 || kindOfName(n.Key) != notAName || slices.Contains(keywordFields, n.Key) {
			return nil
		}
		shorter := []string{plainText}
		if len(text) > 1 {
			shorter = append(shorter, string(text[:len(text)/2]), string(text[len(text)/2:]))
		}
		if len(text) > 1 && len(text) <= longestTextTrimmed {
			shorter = append(shorter, string(text[1:]), string(text[:len(text)-1]))
		}
		return protocol.Strings(shorter...).Items()
	})
}

// keywordFields hold texts that any cut would spoil.
var keywordFields = []string{"type", "protocol_version", "channel", "predicate", "sha256", "mode", "result"}
