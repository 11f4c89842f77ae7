// This file writes the shrunk messages as the docs would.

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
func (s *minimizer) tidy() {
	for _, rewrite := range []func(protocol.Message) protocol.Message{inOrder, usualType} {
		s.tryIfChanged(s.best.mapMessages(rewrite))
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
	slices.SortStableFunc(o, func(a, b protocol.Field) int { return rank(a.Key) - rank(b.Key) })
	return o
}

func rank(key string) int {
	if i := slices.Index(fieldOrder, key); i >= 0 {
		return i
	}
	return len(fieldOrder)
}
