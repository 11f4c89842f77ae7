// This file turns choices into chances, ranges and picks.

package generators

// dice draw from a source of choices. With every choice 0, nothing happens by chance, and each pick is the first.
type dice struct{ Choices }

// percent is a chance, out of 100.
type percent int

// chance reports whether something happens.
func (d dice) chance(p percent) bool { return p > 0 && percent(d.IntN(100)) >= 100-p }

// oneIn is a chance too small for a percentage.
func (d dice) oneIn(n int) bool { return d.IntN(n) == n-1 }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// pick takes each option equally often, so one that is listed twice is twice as likely.
func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// weightedIndex returns an index of weights, each as often as its weight says.
func (d dice) weightedIndex(weights []int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	n := d.IntN(total)
	for i, weight := range weights {
		if n < weight {
			return i
		}
		n -= weight
	}
	return 0
}

// weighted is a table of values, each of which is drawn as often as its weight says.
type weighted[T any] []struct {
	weight int
	value  T
}

func (table weighted[T]) draw(d dice) T {
	total := 0
	for i := range table {
		total += table[i].weight
	}
	row := 0
	for n := d.IntN(total); n >= table[row].weight; row++ {
		n -= table[row].weight
	}
	return table[row].value
}

// zeroOrOne is added to a limit, to land on it or just past it.
func (d dice) zeroOrOne() int { return d.IntN(2) }

// otherIndex is any index below n but i.
func (d dice) otherIndex(i, n int) int { return (i + 1 + d.IntN(n-1)) % n }
