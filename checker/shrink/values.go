// The passes in this file drop single fields, and make numbers and texts smaller.

package shrink

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// tryValues tries new values in the same messages. It skips those that spoil a
// well-formed message, which would waste a run or muddy the counterexample.
func (s *minimizer) tryValues(steps []step) bool {
	c := s.candidateOf(steps)
	if s.err != nil || len(steps) != len(s.steps) || !costOf(c).less(s.cost) {
		return false
	}
	for i, st := range stepsOf(c) {
		if field := st.malformedField(); field != "" && field != s.steps[i].malformedField() {
			return false
		}
	}
	return s.try(c) || s.tryRepaired(steps)
}

func (s *minimizer) tryReplacing(i int, m protocol.Message) bool {
	steps := slices.Clone(s.steps)
	steps[i].message = m
	return s.tryValues(steps)
}

// location is a node of one message.
type location struct {
	tree.Node
	step  int // the index of the message
	index int // of the node, as [tree.MapNth] counts
}

// Of a large message, only the start and the outer levels are simplified node by node.
const (
	mostNodes   = 60
	outerLevels = 2
)

// locations are in every message or, in a long transcript, in the latest of each kind.
func (s *minimizer) locations() (all []location) {
	chosen := map[int]bool{len(s.steps) - 1: true}
	for _, group := range s.stepsByKind() {
		chosen[group[len(group)-1]] = true
	}
	for i := range s.steps {
		if s.isLong() && !chosen[i] {
			continue
		}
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

// replacer returns a function that tries a value in place of a node as it is now: for all equal nodes,
// so that values that must match still do, and then for that one.
func (s *minimizer) replacer(at location) func(protocol.Value) bool {
	steps := s.steps
	return func(v protocol.Value) bool {
		m := steps[at.step].message
		same := func(n tree.Node) (protocol.Value, bool) {
			return v, n.Key == at.Key && n.Element == at.Element && n.Value.Equal(at.Value)
		}
		if !s.spoils(steps[at.step], tree.Map(m, same)) && s.tryValues(mapSteps(steps, same)) {
			return true
		}
		alone := slices.Clone(steps)
		alone[at.step].message = tree.MapNth(m, at.index, func(tree.Node) protocol.Value { return v })
		standsForMany := s.isLong() && at.step < len(steps)-1 // it was picked for all of its kind
		return !standsForMany && !s.spoils(steps[at.step], alone[at.step].message) && s.tryValues(alone)
	}
}

func mapSteps(steps []step, rewrite tree.Rewrite) []step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].message = tree.Map(steps[i].message, rewrite)
	}
	return steps
}

// spoils reports whether a message in place of the step's is malformed in a new way. It spares replaying the rest.
func (s *minimizer) spoils(st step, m protocol.Message) bool {
	field := model.New(s.best.init).Try(m).Field
	return field != "" && field != st.malformedField()
}

// simplifyNodes offers each node to simpler, and tries what it proposes.
func (s *minimizer) simplifyNodes(simpler func(tree.Node) []protocol.Value) bool {
	return slices.ContainsFunc(s.locations(), func(at location) bool {
		return s.err == nil && slices.ContainsFunc(simpler(at.Node), s.replacer(at))
	})
}

func (s *minimizer) dropFields() bool {
	for _, party := range s.limitsToTry() {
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
func (s *minimizer) tryFunds(party string, cash int64) bool {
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

// lower tries the least few numbers, and then looks for a threshold between those and n.
func (s *minimizer) lower(least, n int64, try func(int64) bool) bool {
	for small := least; small < min(n, least+smallestTried); small++ {
		if try(small) {
			return true
		}
	}
	if s.isLong() {
		return bisectThreshold(least+smallestTried, n, try)
	}
	return bisect(least+smallestTried, n, try)
}

func (s *minimizer) lowerNumbers() bool {
	for _, party := range s.limitsToTry() {
		if s.lower(0, s.best.init.Funds[party], func(cash int64) bool { return s.tryFunds(party, cash) }) {
			return true
		}
	}
	return s.simplifyNodes(plainerNumbers) || slices.ContainsFunc(s.locations(), func(at location) bool {
		replace := s.replacer(at)
		return s.err == nil && s.lower(1, at.Value.IntOr(0), func(n int64) bool { return replace(protocol.Int(n)) })
	})
}

// plainerNumbers are for a number that is negative, or no plain integer.
func plainerNumbers(node tree.Node) []protocol.Value {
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
	return nil
}

func spelled(number string) protocol.Value {
	v, _ := protocol.ParseValue([]byte(number)) // a number is JSON
	return v
}

// longestTextTrimmed is the longest text that is also cut one character at a time.
const longestTextTrimmed = 32

// shortenTexts cuts down claims, contents and whatever else is no name.
func (s *minimizer) shortenTexts() bool {
	return s.simplifyNodes(func(n tree.Node) []protocol.Value {
		text := []rune(n.Value.Text())
		if len(text) == 0 || kindOfName(n.Key) != notAName || isKeyword(n) {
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

func isKeyword(n tree.Node) bool { return slices.Contains(keywordFields, n.Key) }

// keywordFields hold texts that any cut would spoil.
var keywordFields = []string{"type", "protocol_version", "channel", "predicate", "sha256", "mode", "result"}
