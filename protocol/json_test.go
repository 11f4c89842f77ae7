package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongListKeepsItsOrder(t *testing.T) {
	for _, length := range []int{listChunk, listChunk + 1, 2 * listChunk, 3*listChunk + 7} {
		items := make([]Value, length)
		for i := range items {
			items[i] = Int(int64(i))
		}
		read, err := ParseValue(List(items...).AppendJSON(nil))
		require.NoError(t, err)
		assert.Equal(t, items, read.Items())
	}
}
