package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// idle reports whether, by the rules, the message changes nothing.
func (st step) idle() bool {
	return len(st.outcome.Deals) == 0 && (!st.outcome.Reply.OK || st.message.Type() != protocol.TypeTick)
}

// deals lists the deals that the message names or changes.
func (st step) deals() []string {
	var ids []string
	if id := st.message.OfferID(); id != "" {
		ids = append(ids, id)
	}
	for _, d := range st.outcome.Deals {
		if !slices.Contains(ids, d.ID) {
			ids = append(ids, d.ID)
		}
	}
	return ids
}

// dealIDs lists the deals, the latest to be touched first.
func (s *shrinker) dealIDs() []string {
	var ids []string
	seen := map[string]bool{}
	for _, st := range slices.Backward(s.steps) {
		for _, d := range st.outcome.Deals {
			if !seen[d.ID] {
				seen[d.ID], ids = true, append(ids, d.ID)
			}
		}
	}
	return ids
}

// without leaves out the steps that match, but never the last.
func (s *shrinker) without(match func(step) bool) []step {
	return append(slices.DeleteFunc(slices.Clone(s.steps[:len(s.steps)-1]), match), s.last())
}

func (s *shrinker) withoutRange(start, end int) []step {
	return slices.Concat(s.steps[:start], s.steps[end:])
}

// dropUnrelated guesses that only the last message's deals matter, and only what changed them.
func (s *shrinker) dropUnrelated() bool {
	related := s.last().deals()
	for _, st := range slices.Backward(s.steps) {
		if st.message.Type() == protocol.TypeOfferSupersede && slices.Contains(related, st.message.Get("new_offer_id").Text()) {
			related = append(related, st.message.OfferID())
		}
	}
	unrelated := func(st step) bool {
		return st.message.Type() != protocol.TypeTick && !slices.Contains(related, st.message.OfferID())
	}
	return s.tryExactly(s.steps[len(s.steps)-1:]) ||
		s.tryExactly(s.without(func(st step) bool { return unrelated(st) || st.idle() })) ||
		s.tryExactly(s.without(step.idle)) ||
		s.tryExactly(s.without(unrelated))
}

func (s *shrinker) dropDeals() (progress bool) {
	ids := s.dealIDs()
	if len(ids) < 2 {
		return false
	}
	for _, id := range slices.Backward(ids) {
		rest := s.without(func(st step) bool { return st.message.OfferID() == id && st.message.Type() != protocol.TypeTick })
		progress = s.tryExactly(rest) || s.tryRefitted(rest) || progress
	}
	return progress
}

// mergeDeals drops a deal's messages, and lets another deal stand in where it is still named.
func (s *shrinker) mergeDeals() bool {
	ids := s.dealIDs()
	if len(ids) > 3 {
		return false
	}
	for _, gone := range ids {
		for _, heir := range ids {
			steps := s.without(func(st step) bool { return st.message.OfferID() == gone })
			for i := range steps {
				steps[i].message = tree.Map(steps[i].message, func(n tree.Node) (protocol.Value, bool) {
					return protocol.String(heir), kindOfName(n.Key) == dealName && n.Value.Text() == gone
				})
			}
			if heir != gone && s.tryRefitted(steps) {
				return true
			}
		}
	}
	return false
}

// dropChunks removes halves, quarters and so on, down to each single message.
func (s *shrinker) dropChunks() (progress bool) {
	for size := len(s.steps) / 2; size >= 1 && s.err == nil; size /= 2 {
		if size > 1 && len(s.steps) <= 8 {
			continue // dropRanges does better
		}
		for end := len(s.steps) - 1; end > 0; end = min(end-size, len(s.steps)-1) {
			progress = s.tryExactly(s.withoutRange(max(0, end-size), end)) || progress
		}
	}
	return progress
}

// dropRanges removes any run of messages, and refits the rest. A try that failed, or a whole stage, goes only so.
func (s *shrinker) dropRanges() bool {
	n := len(s.steps)
	longest := n - 1
	if n > 2*PairLimit {
		longest = min(3, 1000/n)
	}
	for size := longest; size >= 1; size-- {
		for start := n - 1 - size; start >= 0; start-- {
			if s.tryRefitted(s.withoutRange(start, start+size)) {
				return true
			}
		}
	}
	return false
}

func (s *shrinker) dropPairs() bool {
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

// mergeNeighbours joins a Tick with the next Tick, or a disclosure with its deal's next.
func (s *shrinker) mergeNeighbours() bool {
	for i, first := range s.steps {
		k := slices.IndexFunc(s.steps[i+1:], func(next step) bool { return mergeable(first, next) })
		if k < 0 {
			continue
		}
		j := i + 1 + k
		merged := merge(first.message, s.steps[j].message)
		if merged == nil {
			continue
		}
		late, early := s.withoutRange(i, i+1), s.withoutRange(j, j+1)
		late[j-1].message, early[i].message = merged, merged
		if s.tryExactly(late) || s.tryExactly(early) || s.tryRefitted(late) {
			return true
		}
	}
	return false
}

func mergeable(a, b step) bool {
	if !a.outcome.Reply.OK || !b.outcome.Reply.OK {
		return false
	}
	if a.message.Type() == protocol.TypeTick {
		return b.message.Type() == protocol.TypeTick
	}
	return isDisclosure(a.message) && isDisclosure(b.message) && a.message.OfferID() == b.message.OfferID()
}

func isDisclosure(m protocol.Message) bool {
	return m.Type() == protocol.TypeDisclosure || m.Type() == protocol.TypeDisclose
}

func merge(a, b protocol.Message) protocol.Message {
	if a.Type() == protocol.TypeTick {
		if steps := a.Get("steps").IntOr(1) + b.Get("steps").IntOr(1); steps <= maxSteps {
			return b.With("steps", protocol.Int(steps))
		}
		return nil
	}
	for _, key := range [...]string{"claims", "artifacts"} {
		if both := slices.Concat(a.Get(key).Items(), b.Get(key).Items()); len(both) > 0 {
			b = b.With(key, protocol.List(both...))
		}
	}
	return b
}
