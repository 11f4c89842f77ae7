// The passes in this file make one deal of two, or one message of two.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// mostDealsToMerge bounds a pass that tries every pair of deals.
const mostDealsToMerge = 3

// mergeDeals drops a deal's messages, and lets another deal stand in where it is still named.
func (s *minimizer) mergeDeals() bool {
	ids := s.dealIDs()
	if len(ids) > mostDealsToMerge {
		return false
	}
	for _, gone := range ids {
		for _, survivor := range ids {
			if survivor == gone {
				continue
			}
			steps := s.without(func(st step) bool { return st.message.OfferID() == gone })
			for i := range steps {
				steps[i].message = tree.Map(steps[i].message, func(n tree.Node) (protocol.Value, bool) {
					return protocol.String(survivor), kindOfName(n.Key) == dealName && n.Value.Text() == gone
				})
			}
			if s.tryRepaired(steps) {
				return true
			}
		}
	}
	return false
}

const mergesTriedIfLong = 2

// mergeNeighbours joins a Tick with the next Tick, or a disclosure with its deal's next.
func (s *minimizer) mergeNeighbours() bool {
	attempts := 0
	for i, first := range s.steps {
		if !mergeable(first, first) {
			continue
		}
		attempts++
		if s.isLong() && attempts > mergesTriedIfLong {
			break
		}
		distance := slices.IndexFunc(s.steps[i+1:], func(next step) bool { return mergeable(first, next) })
		if distance < 0 {
			continue
		}
		j := i + 1 + distance
		merged := merge(first.message, s.steps[j].message)
		if merged == nil {
			continue
		}
		atSecond := s.withoutRange(i, i+1)
		atSecond[j-1].message = merged
		atFirst := s.withoutRange(j, j+1)
		atFirst[i].message = merged
		if s.tryExactly(atSecond) || s.tryExactly(atFirst) || s.tryRepaired(atSecond) {
			return true
		}
	}
	return false
}

func mergeable(a, b step) bool {
	if !a.outcome.Accepted() || !b.outcome.Accepted() {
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

// merge is nil if one message can't say it all.
func merge(a, b protocol.Message) protocol.Message {
	if a.Type() == protocol.TypeTick {
		if tickSteps := a.Get("steps").IntOr(1) + b.Get("steps").IntOr(1); tickSteps <= model.MaxCount {
			return b.With("steps", protocol.Int(tickSteps))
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
