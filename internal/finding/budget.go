package finding

import (
	"context"
	"time"

	"github.com/dealverify/dealverify/internal/limit"
)

// Grace is how long a run of the target that is under way may go on after the time is up.
const Grace = time.Second

// Budget is the time that the shrinking of each failure may take.
type Budget struct {
	Time time.Duration // 0 is no limit
	// Overrun, if set, is called when a shrinker is still waiting for its target after the time and the [Grace]. It should end the target.
	Overrun func()
}

type budgetKey struct{}

// Allow returns a context under which each shrinker keeps to the budget.
func Allow(ctx context.Context, budget Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, budget)
}

// Shrinking starts the clock of the context's budget or, if it has none, of the fallback, where 0 is no limit. Call done afterwards.
func Shrinking(ctx context.Context, fallback time.Duration) (_ context.Context, done func()) {
	budget, allowed := ctx.Value(budgetKey{}).(Budget)
	if !allowed {
		budget.Time = fallback
	}
	ctx, cancel := limit.Time(ctx, budget.Time)
	if budget.Overrun == nil || budget.Time == 0 {
		return ctx, cancel
	}
	overrun := time.AfterFunc(budget.Time+Grace, budget.Overrun)
	return ctx, func() { overrun.Stop(); cancel() }
}
