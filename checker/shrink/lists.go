// This file says which parts of a list are worth trying to drop.

package shrink

// span is the elements of a list from start up to, but without, end.
type span struct{ start, end int }

const (
	longestListNotHalved = 4
	longestListTriedEach = 12 // of a longer list, only the first and the last element are tried alone
)

// spansToDrop lists the halves, quarters and so on at both ends of a list of n, and then its single elements.
func spansToDrop(n int) (spans []span) {
	if n > longestListNotHalved {
		for size := n / 2; size > 1; size /= 2 {
			spans = append(spans, span{n - size, n}, span{0, size})
		}
	}
	for i := n - 1; i >= 0; i-- {
		if n <= longestListTriedEach || i == 0 || i == n-1 {
			spans = append(spans, span{i, i + 1})
		}
	}
	return spans
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }
