package linearize

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"
)

// WithTimeLimit returns a context that ends after the limit, and says so to [WhyEnded]. 0 is no limit.
func WithTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, timeLimit(limit))
}

type timeLimit time.Duration

func (t timeLimit) Error() string {
	return fmt.Sprintf("the time limit of %v ran out", time.Duration(t))
}

// WithMemoryLimit returns a context that ends once the process's live heap is over the limit, in bytes.
func WithMemoryLimit(ctx context.Context, limit int64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		sample, ticker := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, time.NewTicker(10*time.Millisecond)
		defer ticker.Stop()
		for metrics.Read(sample); int64(sample[0].Value.Uint64()) <= limit; metrics.Read(sample) {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		cancel(memoryLimit(limit))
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
