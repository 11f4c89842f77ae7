package limit

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	memoryCheckEvery = 10 * time.Millisecond
	// After a collection, a process that is any nearer to its limit would do little but collect garbage.
	usablePercent = 90
)

// Memory returns a context that ends once the Go runtime holds the limit, in bytes, and
// collecting garbage does not help. It says so to [WhyEnded]. 0 is no limit.
func Memory(ctx context.Context, most int64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	check := func() {
		if reached(most) {
			cancel(memoryLimit(most))
		}
	}
	if most != 0 {
		check()
		go repeat(ctx, check)
	}
	return ctx, func() { cancel(nil) }
}

func repeat(ctx context.Context, check func()) {
	ticker := time.NewTicker(memoryCheckEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			check()
		}
	}
}

func reached(most int64) bool {
	if heldByRuntime() < most {
		return false
	}
	debug.FreeOSMemory()
	return heldByRuntime() > most/100*usablePercent
}

// heldByRuntime is the measure that [debug.SetMemoryLimit] uses too.
func heldByRuntime() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	mapped, released := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	return int64(mapped - released)
}

type memoryLimit int64

func (m memoryLimit) Error() string {
	return fmt.Sprintf("the memory limit of %d MiB was reached", m>>20)
}

// IsMemory reports whether a context's cause is the limit of [Memory].
func IsMemory(cause error) bool { return errors.As(cause, new(memoryLimit)) }
