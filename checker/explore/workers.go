package explore

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/dealverify/dealverify/internal/limit"
)

// workers share out work among goroutines, until their context ends.
type workers struct {
	ctx   context.Context
	count int
}

// each calls work for every index below n, unless the context ends first.
func (w *workers) each(n int, work func(worker, index int)) error {
	var taken atomic.Int64
	nextIndex := func() int { return int(taken.Add(1)) - 1 }
	var group errgroup.Group
	for worker := range min(w.count, n) {
		group.Go(func() error {
			for i := nextIndex(); i < n; i = nextIndex() {
				if err := w.stopped(); err != nil {
					return err
				}
				work(worker, i)
			}
			return nil
		})
	}
	return group.Wait()
}

// stopped says why the context has ended, or is nil.
func (w *workers) stopped() error {
	cause := context.Cause(w.ctx)
	if limit.IsMemory(cause) {
		return ErrMemory
	}
	return cause
}
