package jobs

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/llm"
)

func TestAllWorkersAreBusyAtOnce(t *testing.T) {
	const workers = 16
	var together sync.WaitGroup
	together.Add(workers)
	var first []int
	err := Pool[int]{
		Workers: workers,
		Do: func(_ context.Context, worker, task int) (int, int, error) {
			if task < workers {
				together.Done()
				together.Wait()
			}
			return worker, 0, nil
		},
		Done: func(task, worker int) error {
			if task < workers {
				first = append(first, worker)
			}
			return nil
		},
	}.Run(t.Context(), 40)
	require.NoError(t, err)
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, first)
}

func TestAnErrorStopsTheOthersAndKeepsWhatEnded(t *testing.T) {
	failure := errors.New("no key")
	var kept []int
	err := Pool[int]{
		Workers: 3,
		Do: func(ctx context.Context, _, task int) (int, int, error) {
			if task == 0 {
				return 0, 0, failure
			}
			if <-ctx.Done(); task == 1 {
				return 0, 0, ctx.Err()
			}
			return task, 0, nil
		},
		Done: func(task, _ int) error { kept = append(kept, task); return nil },
	}.Run(t.Context(), 100)
	assert.Equal(t, failure, err)
	assert.Equal(t, []int{2}, kept)
}

func TestNoTaskStartsThatTheBudgetCannotFinish(t *testing.T) {
	done := 0
	err := Pool[int]{
		Workers: 16, Budget: 100, Earlier: []int{10, 10, 5},
		Do:   func(context.Context, int, int) (int, int, error) { return 0, 10, nil },
		Done: func(int, int) error { done++; return nil },
	}.Run(t.Context(), 100)
	require.ErrorIs(t, err, llm.ErrBudget)
	assert.Equal(t, 7, done)
}
