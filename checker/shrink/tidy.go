package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// fieldOrder is the order in which the docs write fields. Others go last.
var fieldOrder = []string{
	"type", "offer_id", "from", "new_offer_id", "protocol_version", "channel", "agent", "checker", "escrow",
	"obligation", "consideration", "expires_steps", "deadline_steps", "pool", "parties", "quorum",
	"id", "predicate", "name", "text", "sha256", "content", "claims", "artifacts",
	"payer", "result", "cash_sim", "mode", "stages", "items", "stage", "steps",
}

// tidy gives the fields their usual order, and Disclosure its usual spelling, unless the failure needs otherwise.
func (s *shrinker) tidy() {
	for _, rewrite := range []func(protocol.Message) protocol.Message{inOrder, usualType} {
		c := candidate{world: s.best.world}
		for _, m := range s.best.messages {
			c.messages = append(c.messages, rewrite(m))
		}
		if !slices.EqualFunc(c.messages, s.best.messages, protocol.Message.Equal) {
			s.tryAnyway(c)
		}
	}
}

func usualType(m protocol.Message) protocol.Message {
	if m.Type() == protocol.TypeDisclose {
		return m.With("type", protocol.String(protocol.TypeDisclosure))
	}
	return m
}

func inOrder(o protocol.Object) protocol.Object {
	o = slices.Clone(tree.Map(o, func(n tree.Node) (protocol.Value, bool) {
		inner, isObject := n.Value.AsObject()
		return inOrder(inner).Value(), isObject
	}))
	rank := func(f protocol.Field) int { return (slices.Index(fieldOrder, f.Key) + 100) % 100 }
	slices.SortStableFunc(o, func(a, b protocol.Field) int { return rank(a) - rank(b) })
	return o
}
