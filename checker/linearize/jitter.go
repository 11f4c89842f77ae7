package linearize

import (
	"math/rand/v2"
	"time"
)

const (
	longestJitter = 500 * time.Microsecond
	// jitterScales is how many ranges a jitter is drawn from, each half the last, since races have windows of all widths.
	jitterScales = 4
)

// jitter delays half of the calls by up to twice their length, to vary which part of one meets which part of another.
func (r *runner) jitter() {
	longest := int64(min(2*r.callTime, longestJitter)) >> rand.IntN(jitterScales)
	if longest == 0 || rand.IntN(2) == 0 {
		return
	}
	until := r.now() + rand.Int64N(longest)
	for r.now() < until { //nolint:revive // sleeping is far too coarse
	}
}
