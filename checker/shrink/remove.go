// The passes in this file remove messages.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// dropUnrelated guesses that only the last message's deals matter, and only what changed them.
func (s *minimizer) dropUnrelated() bool {
	related := setOf(s.last().deals())
	for _, st := range slices.Backward(s.steps) {
		if st.is(protocol.TypeOfferSupersede) && related[st.message.Get("new_offer_id").Text()] {
			related[st.message.OfferID()] = true
		}
	}
	unrelated := func(st step) bool {
		return !st.is(protocol.TypeTick) && !related[st.message.OfferID()]
	}
	return s.tryExactly(s.steps[len(s.steps)-1:]) ||
		s.tryExactly(s.without(func(st step) bool { return unrelated(st) || st.idle() })) ||
		s.tryExactly(s.without(step.idle)) ||
		s.tryExactly(s.without(unrelated))
}

func (s *minimizer) dropDeals() (progress bool) {
	ids := s.dealIDs()
	if len(ids) < 2 {
		return false
	}
	for _, id := range slices.Backward(ids) {
		rest := s.without(func(st step) bool { return st.message.OfferID() == id && !st.is(protocol.TypeTick) })
		if s.tryExactly(rest) || s.tryRepaired(rest) {
			progress = true
		}
	}
	return progress
}

// Up to this length, dropRanges does better than chunks of several messages do.
const tooShortForChunks = 8

// A long transcript is cut into no more chunks than this, unless a sample shows that single messages can go.
const mostChunks = 4

// dropChunks removes halves, quarters and so on, down to each single message.
func (s *minimizer) dropChunks() bool {
	if s.isLong() {
		return s.dropChunksDownTo(len(s.steps) / mostChunks)
	}
	return s.dropChunksDownTo(1)
}

func (s *minimizer) dropChunksDownTo(least int) (progress bool) {
	for size := len(s.steps) / 2; size >= least && s.err == nil; size /= 2 {
		if size > 1 && len(s.steps) <= tooShortForChunks {
			continue
		}
		// Each success shortens the transcript, perhaps to before the next chunk.
		for end := len(s.steps) - 1; end > 0 && s.err == nil; end = min(end-size, len(s.steps)-1) {
			if s.tryExactly(s.withoutRange(max(0, end-size), end)) {
				progress = true
			}
		}
	}
	return progress
}

// longestRange bounds the ranges that are tried in a transcript of more than shortTranscript messages.
const longestRange = 3

// dropRanges removes any range of messages, and repairs the rest. A retry or a whole stage can be removed only as a range.
func (s *minimizer) dropRanges() bool {
	n := len(s.steps)
	longest := n - 1
	if n > shortTranscript {
		longest = longestRange
	}
	for size := longest; size >= 1; size-- {
		for start := n - 1 - size; start >= 0; start-- {
			if s.tryRepaired(s.withoutRange(start, start+size)) {
				return true
			}
		}
	}
	return false
}

func (s *minimizer) dropPairs() bool {
	if len(s.steps) > PairLimit {
		return false
	}
	for j := len(s.steps) - 2; j > 0; j-- {
		for i := range j {
			if s.tryExactly(slices.Delete(s.withoutRange(j, j+1), i, i+1)) {
				return true
			}
		}
	}
	return false
}
