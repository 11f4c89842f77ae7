package finite

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComponents(t *testing.T) {
	c := components([][]uint32{{1}, {2, 3}, {1}, {4}, {5, 2}, {}})
	assert.Equal(t, []int{c[1], c[1], c[1], c[1]}, c[1:5])
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(c))), 3)
}

func TestKeysTellValuesApart(t *testing.T) {
	type value struct {
		a, b []string
		p    *int
		m    map[string]int64
	}
	values := []value{{}, {a: []string{""}}, {b: []string{""}}, {a: []string{"xy"}}, {a: []string{"x", "y"}}, {p: new(0)}, {p: new(1)}, {m: map[string]int64{"x": 0}}}
	keys := map[string]bool{}
	for _, v := range values {
		keys[Key(v)] = true
	}
	assert.Len(t, keys, len(values))
	assert.True(t, keys[Key(value{a: []string{}, p: new(1)})])
}
