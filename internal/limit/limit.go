// Package limit ends a context at a limit of time or memory, and says which it was.
package limit

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"
)

// Time returns a context that ends after the limit, and says so to [WhyEnded]. 0 is no limit.
func Time(ctx context.Context, most time.Duration) (context.Context, context.CancelFunc) {
	if most == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, most, timeLimit(most))
}

type timeLimit time.Duration

func (t timeLimit) Error() string {
	return fmt.Sprintf("the time limit of %v ran out", time.Duration(t))
}

// Memory returns a context that ends once the process's live heap is over the limit, in bytes.
func Memory(ctx context.Context, most int64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		sample, ticker := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, time.NewTicker(10*time.Millisecond)
		defer ticker.Stop()
		for metrics.Read(sample); int64(sample[0].Value.Uint64()) <= most; metrics.Read(sample) {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		cancel(memoryLimit(most))
	}()
	return ctx, func() { cancel(nil) }
}

type memoryLimit int64

func (m memoryLimit) Error() string {
	return fmt.Sprintf("the memory limit of %d MiB was reached", m>>20)
}

// WhyEnded names the limit that ended a context, or else says "interrupted". It is "" for one that has not ended.
func WhyEnded(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return ""
	case errors.As(cause, new(timeLimit)), errors.As(cause, new(memoryLimit)):
		return cause.Error()
	}
	return "interrupted"
}
