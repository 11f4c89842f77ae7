// Package stats gives 95% intervals for rates, and for their differences.
package stats

import "math"

// z leaves 2.5% of a normal distribution on each side.
const z = 1.959963984540054

// Wilson is the score interval for a rate.
func Wilson(count, of int) (low, high float64) {
	n, p := float64(of), float64(count)/float64(of)
	centre, spread := (p+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))/(1+z*z/n)
	return round(centre - spread), round(centre + spread)
}

// Paired is Bonett and Price's interval for the difference of two rates that were measured on the same pairs:
// in gained of them only the second had the outcome, and in lost only the first.
func Paired(gained, lost, pairs int) (low, high float64) {
	n := float64(pairs + 2)
	up, down := float64(gained+1)/n, float64(lost+1)/n
	spread := z * math.Sqrt((up+down-(up-down)*(up-down))/n)
	return round(max(-1, up-down-spread)), round(min(1, up-down+spread))
}

func round(x float64) float64 {
	const places = 1e6
	if x = math.Round(x*places) / places; x == 0 {
		return 0 // and not -0
	}
	return x
}
