package finding_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/finding"
)

func TestOnlyALimitedBudgetIsOverrun(t *testing.T) {
	for budget, limited := range map[time.Duration]bool{time.Minute: true, 0: false} {
		synctest.Test(t, func(t *testing.T) {
			var overrun atomic.Bool
			ctx, done := finding.Shrinking(finding.Allow(t.Context(), finding.Budget{Time: budget, Overrun: func() { overrun.Store(true) }}), 0)
			defer done()
			time.Sleep(time.Hour)
			assert.Equal(t, limited, overrun.Load(), budget)
			assert.Equal(t, limited, ctx.Err() != nil, budget)
		})
	}
}
