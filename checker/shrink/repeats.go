// The passes in this file are for a long transcript, which mostly repeats itself. Each treats
// deals or messages of one kind as a group, so that its runs don't grow with their number.

package shrink

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// longTranscript is the length above which no pass may try a candidate for every deal or message.
const longTranscript = 2 * shortTranscript

// mostKinds bounds the kinds of deal or of message that a pass tries. The commonest come first.
const mostKinds = 8

func (s *minimizer) isLong() bool { return len(s.steps) > longTranscript }

// kind is a message's type, and the rule that decided it.
func (st step) kind() string { return st.message.Type() + " " + st.outcome.Decision.ID }

// groupBy keeps the order within each group, and puts the largest groups first.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	place := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := place[k]; !seen {
			place[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[k]] = append(groups[place[k]], item)
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return len(b) - len(a) })
	return groups
}

// stepsByKind groups the indexes of the steps before the last by their kind.
func (s *minimizer) stepsByKind() [][]int {
	indexes := make([]int, len(s.steps)-1)
	for i := range indexes {
		indexes[i] = i
	}
	return firstOf(groupBy(indexes, func(i int) string { return s.steps[i].kind() }), mostKinds)
}

// otherDeals lists the deals but the last message's own, and for each the kinds of its messages.
func (s *minimizer) otherDeals() (ids []string, kinds map[string][]string) {
	kinds = map[string][]string{}
	own := s.last().message.OfferID()
	for _, st := range s.steps {
		id := st.message.OfferID()
		if id == "" || id == own {
			continue
		}
		if kinds[id] == nil {
			ids = append(ids, id)
		}
		kinds[id] = append(kinds[id], st.kind())
	}
	return ids, kinds
}

// keepFewerDeals searches for how many deals it takes: of them all, and then of each kind.
func (s *minimizer) keepFewerDeals() bool {
	ids, kinds := s.otherDeals()
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(len(kinds[a]), len(kinds[b])) })
	alike := groupBy(ids, func(id string) string { return strings.Join(kinds[id], ",") })
	steps := s.steps
	for _, group := range append([][]string{ids}, firstOf(alike, mostKinds)...) {
		keep := func(n int) bool { return s.tryExactly(withoutDeals(steps, group[n:])) }
		if bisectThreshold(0, len(group), keep) {
			return true
		}
	}
	return false
}

func withoutDeals(steps []step, ids []string) []step {
	gone := setOf(ids)
	return withoutMatching(steps, func(_ int, st step) bool { return gone[st.message.OfferID()] })
}

// keepFewerMessages searches for how many messages of each kind it takes.
func (s *minimizer) keepFewerMessages() bool {
	steps := s.steps
	for _, group := range s.stepsByKind() {
		keeping := func(n int) []step {
			gone := setOf(group[n:])
			return withoutMatching(steps, func(i int, _ step) bool { return gone[i] })
		}
		if s.tryRepaired(keeping(0)) || bisectThreshold(0, len(group), func(n int) bool { return s.tryExactly(keeping(n)) }) {
			return true
		}
	}
	return false
}

// keepFewerRounds searches for how many repeats it takes of a block in the transcript's middle, such as a retry or a stage.
func (s *minimizer) keepFewerRounds() bool {
	const longestBlock = 8
	steps := s.steps
	middle := len(steps) / 2
	for size := 2; size <= longestBlock; size++ {
		repeats := func(i int) bool { return i >= 0 && i+size < len(steps)-1 && steps[i].kind() == steps[i+size].kind() }
		start, end := middle, middle
		for repeats(start - 1) {
			start--
		}
		for repeats(end) {
			end++
		}
		if rounds := (end - start) / size; rounds > 1 {
			return bisectThreshold(0, rounds, func(n int) bool {
				return s.tryExactly(slices.Concat(steps[:start+n*size], steps[start+rounds*size:]))
			})
		}
	}
	return false
}

// withoutMatching leaves out the steps that match, but never the last.
func withoutMatching(steps []step, match func(int, step) bool) (rest []step) {
	for i, st := range steps {
		if i == len(steps)-1 || !match(i, st) {
			rest = append(rest, st)
		}
	}
	return rest
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// expireTogether keeps only the offer of each deal that closes, and lets one Tick close them all.
func (s *minimizer) expireTogether() bool {
	world := s.worldAfter(s.steps[:len(s.steps)-1])
	var offers, others []step
	for _, st := range s.steps[:len(s.steps)-1] {
		switch d := world.Deal(st.message.OfferID()); {
		case d == nil || !d.State.Closed():
			others = append(others, st)
		case st.before == nil && st.is(protocol.TypeOffer):
			offers = append(offers, st)
		}
	}
	if len(offers) < 2 {
		return false
	}
	var longest int64
	for _, d := range s.worldAfter(offers).Deals() {
		closesAt, _ := model.ClosesAt(world.Dialect(), d)
		longest = max(longest, closesAt)
	}
	closed := slices.Concat(offers, newSteps(protocol.Tick(min(longest, model.MaxCount))))
	noTicks := slices.DeleteFunc(slices.Clone(others), func(st step) bool { return st.is(protocol.TypeTick) })
	last := []step{s.last()}
	return s.tryExactly(slices.Concat(closed, noTicks, last)) || s.tryExactly(slices.Concat(closed, others, last))
}

// sampledMessages bounds the messages that one round of dropSingles sends for its sample.
const sampledMessages = SingleLimit * SingleLimit

// dropSingles tries a long transcript without one message: each in turn or, past [SingleLimit], a
// sample that has every common kind. If one can go, others probably can, wherever they are.
func (s *minimizer) dropSingles() bool {
	if !s.isLong() {
		return false // dropChunks has tried each
	}
	var sample []int
	for _, group := range s.stepsByKind() {
		sample = append(sample, group[0], group[len(group)-1])
	}
	n := len(s.steps)
	stride := (n*n + sampledMessages - 1) / sampledMessages // n/stride candidates, each of about n messages
	for i := stride / 2; i < n-1; i += stride {
		sample = append(sample, i)
	}
	if !slices.ContainsFunc(sample, func(i int) bool { return s.err == nil && s.tryExactly(s.withoutRange(i, i+1)) }) {
		return false
	}
	s.dropChunksDownTo(1)
	return true
}
