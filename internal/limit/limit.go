// Package limit ends a context at a limit of time or memory, and says which it was.
package limit

import (
	"context"
	"errors"
	"fmt"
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

// TimedOut reports whether a context ended at a deadline or a limit of time.
func TimedOut(ctx context.Context) bool {
	return errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(context.Cause(ctx), context.DeadlineExceeded)
}

// WhyEnded names the limit that ended a context, or else says "interrupted". It is "" for one that has not ended.
func WhyEnded(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return ""
	case errors.As(cause, new(timeLimit)), IsMemory(cause):
		return cause.Error()
	}
	return "interrupted"
}
