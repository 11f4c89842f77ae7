package linearize

import (
	"context"

	"github.com/dealverify/dealverify/traces"
)

// A Scheduler is a target that decides for itself how calls interleave. [Search], [Rerun] and [Shrink] hand it whole plans.
type Scheduler interface {
	// Interleave runs the plan as often as it likes, and returns the judgement of a run that failed, or else of any.
	Interleave(ctx context.Context, plan traces.Transcript, judge func(history traces.Transcript) (*Result, error)) (*Result, error)
}
