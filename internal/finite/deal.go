// Package finite has what an exhaustive search of the model needs: deals with the clock taken out,
// exact keys for them, and the cycles of a graph.
package finite

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Now is what the clock reads before every step. Any time will do that keeps an overdue
// deal's due above 0, which in a view means that there is none.
const Now = 16

// Elapsed is how far to turn the clock back for it to read [Now] again. A deal that is overdue stays
// just that, since no rule asks by how much. The deal may be nil.
func Elapsed(dialect *protocol.Dialect, d *model.Deal, now int64) int64 {
	if d != nil {
		closesAt, _ := model.ClosesAt(dialect, d)
		now = min(now, closesAt)
	}
	return now - Now
}

// Rewind returns a copy of the deal with the clock turned back. It forgets the order of the evidence and,
// in a closed deal, the deadline, the tries and the audit.
func Rewind(d *model.Deal, elapsed int64) *model.Deal {
	c := *d
	c.Due -= elapsed
	c.Evidence.Claims = sortedOnce(c.Evidence.Claims, strings.Compare)
	c.Evidence.Artifacts = sortedOnce(c.Evidence.Artifacts, func(a, b protocol.Artifact) int { return strings.Compare(a.Name, b.Name) })
	if c.State.Closed() {
		c.Due = 0
		c.Tries = 0
		c.Audit = ""
	}
	return &c
}

func sortedOnce[T comparable](list []T, compare func(a, b T) int) []T {
	list = slices.Clone(list)
	slices.SortFunc(list, compare)
	return slices.Compact(list)
}
