// Package memory tunes the garbage collector, which a command may do to its process and a library may not.
package memory

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/dealverify/dealverify/internal/limit"
)

const (
	// rareCollection is a GOGC so high that the soft limit, and not the growth of the heap, starts most collections.
	rareCollection = 2000
	// The soft limit has room for each core's garbage, and is never so low that the collector runs all the time.
	leastSoftLimit   = 144 << 20
	softLimitPerCore = 4 << 20
)

// CollectLessOften trades memory for speed: a search keeps little and allocates much.
func CollectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(rareCollection)
		debug.SetMemoryLimit(max(leastSoftLimit, int64(runtime.GOMAXPROCS(0))*softLimitPerCore))
	}
}

// A heap that is nearly all in use may grow to roomyHeap between collections, and past that by leastGrowth percent.
const (
	roomyHeap   = 256 << 20
	leastGrowth = 7
	usualGrowth = 100
)

// KeepTight trades speed for memory, for a heap that only grows. Call it again as that does.
func KeepTight() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(1, int64(sample[0].Value.Uint64()))
	debug.SetGCPercent(int(min(max(100*(roomyHeap-live)/live, leastGrowth), usualGrowth)))
}

// CollectBefore has the collector work harder near so many bytes, unless it has a lower limit already.
func CollectBefore(bytes int64) {
	current := debug.SetMemoryLimit(-1) // a negative limit only asks
	debug.SetMemoryLimit(min(bytes, current))
}

// Limit returns a context that ends once the process holds so many bytes, though the collector has done its best.
func Limit(ctx context.Context, bytes int64) (context.Context, context.CancelFunc) {
	CollectBefore(bytes)
	return limit.Memory(ctx, bytes)
}
