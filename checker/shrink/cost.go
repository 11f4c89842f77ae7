// This file says which of two candidates is the simpler.

package shrink

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// cost is compared field by field, in this order.
type cost struct {
	messages  int
	values    int     // at any depth, and the parties with limited funds
	text      float64 // the length of the strings, and of the numbers that are not plain integers
	magnitude float64 // the sum of the numbers
}

const (
	// largestMagnitude keeps one huge number, even an infinite one, from hiding a change to the others.
	largestMagnitude = 1e15
	// plainContentBonus lets plainText win against any other content of its length.
	plainContentBonus = 0.5
)

func costOf(c candidate) cost {
	total := cost{messages: len(c.messages), values: len(c.init.Funds)}
	for _, party := range c.limitedParties() {
		total.magnitude += float64(c.init.Funds[party])
	}
	for _, m := range c.messages {
		tree.Walk(m, total.add)
	}
	return total
}

// limitedParties lists the parties with limited funds, in order.
func (c candidate) limitedParties() []string { return slices.Sorted(maps.Keys(c.init.Funds)) }

func (k *cost) add(n tree.Node) {
	k.values++
	number, isNumber := n.Value.AsNumber()
	switch {
	case isNumber:
		k.magnitude += min(math.Abs(number), largestMagnitude)
		if !isPlainInteger(n.Value) {
			k.text += float64(len(n.Value.String()))
		}
	case n.Key == "predicate" || n.Key == "type" || n.Key == "result":
		// A shorter keyword is no simpler.
	case n.Key == "content" && n.Value.Text() == plainText:
		k.text += float64(len(plainText)) - plainContentBonus
	default:
		k.text += float64(len(n.Value.Text()))
	}
}

// isPlainInteger is true of 1, but not of 1.0 or 1.5.
func isPlainInteger(v protocol.Value) bool {
	n, whole := v.AsInt()
	return whole && v.Equal(protocol.Int(n))
}

func (k cost) less(other cost) bool {
	return cmp.Or(
		cmp.Compare(k.messages, other.messages),
		cmp.Compare(k.values, other.values),
		cmp.Compare(k.text, other.text),
		cmp.Compare(k.magnitude, other.magnitude),
	) < 0
}
