package explore

import (
	"context"
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ErrMemory ends a search that has reached [Config.MaxMemory].
var ErrMemory = errors.New("the memory limit was reached")

// workers shares out work, and watches the limits.
type workers struct {
	ctx       context.Context
	count     int
	maxMemory int64
	measuring sync.Mutex
}

// each calls work for every index below n, unless a limit ends it first.
func (c *workers) each(n int, work func(worker, index int)) error {
	var taken atomic.Int64
	var group errgroup.Group
	for worker := range min(c.count, n) {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				if err := c.stopped(); err != nil {
					return err
				}
				work(worker, i)
			}
			return nil
		})
	}
	return group.Wait()
}

// stopped returns the limit that has been reached, if any has.
func (c *workers) stopped() error {
	if c.ctx.Err() == nil && c.outOfMemory() {
		return ErrMemory
	}
	return context.Cause(c.ctx)
}

func (c *workers) outOfMemory() bool {
	if c.maxMemory == 0 {
		return false
	}
	c.measuring.Lock()
	defer c.measuring.Unlock()
	if memoryInUse() < c.maxMemory {
		return false
	}
	debug.FreeOSMemory()
	return memoryInUse() > c.maxMemory/10*9 // any nearer, and it would do little but collect garbage
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
