// Package clock holds a command to --shrink-time, even if its target hangs, and times the target's replies.
package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/internal/render/report"
)

var errOutOfTime = errors.New("--duration and --shrink-time ran out")

// Clock is that of one command.
type Clock struct {
	ShrinkTime time.Duration
	Meter      pace.Meter

	ctx      context.Context
	end      context.CancelCauseFunc
	deadline *time.Timer
}

// Attach returns the context that the clock can end, for the command and all its targets.
// In a series of failures, the target must outlive the shrinking of each.
func (c *Clock) Attach(ctx context.Context, series bool) context.Context {
	budget := finding.Budget{Time: c.ShrinkTime}
	if !series {
		budget.Overrun = c.runOut
	}
	c.ctx, c.end = context.WithCancelCause(ctx)
	return pace.With(finding.Allow(c.ctx, budget), &c.Meter)
}

// Start ends the command once a search of this duration, and its shrinking, should be over. Only the first call counts, and 0 is no limit.
func (c *Clock) Start(duration time.Duration) {
	if duration > 0 && c.deadline == nil {
		c.deadline = time.AfterFunc(duration+c.ShrinkTime+finding.Grace, c.runOut)
	}
}

func (c *Clock) runOut() { c.end(fmt.Errorf("%w: %w", errOutOfTime, context.DeadlineExceeded)) }

// RanOut reports whether the clock has ended the command.
func (c *Clock) RanOut() bool { return errors.Is(context.Cause(c.ctx), errOutOfTime) }

// Unanswered says why a search that the clock ended is no pass, or is "".
func (c *Clock) Unanswered() string {
	wait := c.Meter.LongestAbandoned()
	if wait.Time < finding.Grace {
		return ""
	}
	return fmt.Sprintf("%v after %s without a reply to %s; to tell whether it hangs, make --shrink-time longer than --reply-timeout",
		errOutOfTime, report.Seconds(wait.Time.Seconds()), report.Phrase(wait.Message))
}

// Unfinished is [Clock.Unanswered] for a search of histories, of which none may go unjudged.
func (c *Clock) Unfinished() string {
	return cmp.Or(c.Unanswered(), errOutOfTime.Error()+" in the middle of a history")
}
