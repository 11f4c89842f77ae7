package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWilson(t *testing.T) {
	low, high := Wilson(60, 200)
	assert.InDelta(t, 0.2407, low, 1e-4)
	assert.InDelta(t, 0.3668, high, 1e-4)
}

func TestThePairedIntervalHoldsTheTrueDifference(t *testing.T) {
	const studies = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		up, down float64
		pairs    int
	}{{0.2, 0.2, 200}, {0.3, 0.05, 200}, {0.4, 0.1, 20}, {0.25, 0, 50}} {
		held := 0
		for range studies {
			gained, lost := 0, 0
			for range c.pairs {
				if x := random.Float64(); x < c.up {
					gained++
				} else if x < c.up+c.down {
					lost++
				}
			}
			if low, high := Paired(gained, lost, c.pairs); low <= c.up-c.down && c.up-c.down <= high {
				held++
			}
		}
		assert.InDelta(t, 0.955, float64(held)/studies, 0.02, "%+v", c)
	}
}
