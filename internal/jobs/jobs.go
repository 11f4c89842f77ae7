// Package jobs does a list of slow, costly tasks several at a time, within a budget of tokens.
package jobs

import (
	"context"

	"github.com/dealverify/dealverify/internal/llm"
)

// Pool says how tasks that each give a T are done. Only Do is called from other goroutines.
type Pool[T any] struct {
	Workers int
	Budget  int   // of tokens; 0 for no limit
	Earlier []int // the tokens of each like task that was done before these

	Start func(task int) // may be nil
	// Do does a task. No two calls at a time have the same worker.
	Do func(ctx context.Context, worker, task int) (result T, tokens int, err error)
	// Done takes the result of each task that had no error.
	Done func(task int, result T) error
}

type ended[T any] struct {
	worker, task, tokens int
	result               T
	err                  error
}

// Run starts the tasks in order. The first error stops those in flight, and is returned.
//
// With a budget, a task starts only if there is room for it and those in flight to be as large as the largest so far,
// so the first runs alone. A task that was cut off would waste its tokens, and leave the short ones over-counted.
func (p Pool[T]) Run(ctx context.Context, tasks int) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	idle := make([]int, max(1, min(p.Workers, tasks)))
	for i := range idle {
		idle[i] = len(idle) - 1 - i
	}
	results := make(chan ended[T])
	next, inFlight := 0, 0
	var used spending
	for _, tokens := range p.Earlier {
		used.add(tokens)
	}
	for {
		for next < tasks && len(idle) > 0 && ctx.Err() == nil && used.leavesRoom(p.Budget, inFlight) {
			if p.Start != nil {
				p.Start(next)
			}
			go func(e ended[T]) {
				e.result, e.tokens, e.err = p.Do(ctx, e.worker, e.task)
				results <- e
			}(ended[T]{worker: idle[len(idle)-1], task: next})
			idle, next, inFlight = idle[:len(idle)-1], next+1, inFlight+1
		}
		if inFlight == 0 {
			break
		}
		e := <-results
		idle, inFlight = append(idle, e.worker), inFlight-1
		used.add(e.tokens)
		if e.err == nil {
			e.err = p.Done(e.task, e.result)
		}
		if e.err != nil {
			stop(e.err)
		}
	}
	if next < tasks {
		stop(llm.ErrBudget) // unless there is an earlier cause
	}
	return context.Cause(ctx)
}

// spending counts the tokens of the tasks that have ended.
type spending struct{ total, largest int }

func (s *spending) add(tokens int) { s.total, s.largest = s.total+tokens, max(s.largest, tokens) }

func (s spending) leavesRoom(budget, inFlight int) bool {
	switch {
	case budget == 0:
		return true
	case s.largest == 0:
		return inFlight == 0
	}
	return s.total+(inFlight+1)*s.largest <= budget
}
