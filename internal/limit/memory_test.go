package limit

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemoryEndsAContextForWhatIsKeptAndNotForGarbage(t *testing.T) {
	const room = 64 << 20
	debug.FreeOSMemory()
	most := heldByRuntime() + room

	garbage := make([]byte, 2*room)
	runtime.KeepAlive(garbage)
	ctx, cancel := Memory(t.Context(), most)
	defer cancel()
	assert.Empty(t, WhyEnded(ctx))

	kept := make([]byte, 2*room)
	<-ctx.Done()
	runtime.KeepAlive(kept)
	assert.True(t, IsMemory(context.Cause(ctx)))
	assert.Contains(t, WhyEnded(ctx), "the memory limit of")
}
