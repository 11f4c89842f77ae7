// Package engines has small engines around the model. Each subtest of TestEngines races one.
package engines

import (
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

// engine has its guard run each step of the model, which it takes in two halves.
type engine struct {
	world *model.World
	guard guard
}

type guard func(m protocol.Message, step func())

func (e *engine) Handle(m protocol.Message) (reply protocol.Reply) {
	e.guard(m, func() {
		outcome := e.world.Try(m)
		e.world.Commit(outcome)
		reply = outcome.Reply
	})
	return reply
}

func holding(l sync.Locker, step func()) {
	l.Lock()
	defer l.Unlock()
	step()
}

// locked is a correct guard that first does something else.
func locked(first func(protocol.Message)) guard {
	var mu sync.Mutex
	return func(m protocol.Message, step func()) {
		first(m)
		holding(&mu, step)
	}
}

type counter struct{ atomic.Int64 }

func (c *counter) Write(text []byte) (int, error) {
	c.Add(1)
	return len(text), nil
}

var (
	shared [2]sync.Mutex
	actor  = make(chan func())
	calls  atomic.Int64
)

func init() {
	go func() {
		for step := range actor {
			step()
		}
	}()
}

var guards = map[string]func() guard{
	// These are correct.
	"mutex": func() guard { return locked(func(protocol.Message) {}) },
	"semaphore": func() guard {
		slots := make(chan struct{}, 1)
		return func(_ protocol.Message, step func()) {
			slots <- struct{}{}
			step()
			<-slots
		}
	},
	"spinlock": func() guard {
		var busy atomic.Bool
		return func(_ protocol.Message, step func()) {
			for !busy.CompareAndSwap(false, true) {
				runtime.Gosched()
			}
			defer busy.Store(false)
			step()
		}
	},
	"cond": func() guard {
		free, busy := sync.NewCond(&sync.Mutex{}), false
		return func(_ protocol.Message, step func()) {
			holding(free.L, func() {
				for busy {
					free.Wait()
				}
				busy = true
			})
			step()
			holding(free.L, func() { busy = false })
			free.Signal()
		}
	},
	"handoff": func() guard {
		var inside atomic.Int32
		baton := make(chan struct{})
		return func(_ protocol.Message, step func()) {
			if inside.Add(1) > 1 {
				<-baton
			}
			step()
			if inside.Add(-1) > 0 {
				select {
				case baton <- struct{}{}:
				case <-make(chan int):
				}
			}
		}
	},

	// These have a race.
	"unguarded": func() guard { return func(_ protocol.Message, step func()) { step() } },
	"test_then_set": func() guard {
		var busy atomic.Bool
		return func(_ protocol.Message, step func()) {
			for busy.Load() {
			}
			busy.Store(true)
			step()
			busy.Store(false)
		}
	},
	"try_lock": func() guard {
		var mu sync.Mutex
		return locked(func(protocol.Message) {
			if !mu.TryLock() {
				panic("busy")
			}
			mu.Unlock()
		})
	},
	"lost_count": func() guard {
		plain, exact, open := 0, 0, atomic.Int32{}
		var mu sync.Mutex
		return func(_ protocol.Message, step func()) {
			open.Add(1)
			plain++ // the lost count
			holding(&mu, func() {
				step()
				exact++
				if open.Add(-1) == 0 && plain != exact {
					panic("a count is lost")
				}
			})
		}
	},

	// These get stuck.
	"lock_order": func() guard {
		return func(m protocol.Message, step func()) {
			first, second := &shared[0], &shared[1]
			if m.Type() == protocol.TypeTick {
				first, second = second, first
			}
			first.Lock()  // the first lock
			second.Lock() // the second lock
			step()
			second.Unlock()
			first.Unlock()
		}
	},
	"read_twice": func() guard {
		var rw sync.RWMutex
		return locked(func(m protocol.Message) {
			if m.Type() == protocol.TypeTick {
				holding(&rw, func() {})
			} else {
				holding(rw.RLocker(), func() { holding(rw.RLocker(), func() {}) })
			}
		})
	},
	"lost_wakeup": func() guard {
		var inside atomic.Int32
		baton := make(chan struct{})
		return func(_ protocol.Message, step func()) {
			if inside.Add(1) > 1 {
				<-baton
			}
			step()
			if inside.Add(-1) > 0 {
				select {
				case baton <- struct{}{}:
				default:
				}
			}
		}
	},
	"lock_left": func() guard {
		var mu sync.Mutex
		return func(m protocol.Message, step func()) {
			mu.Lock()
			step()
			if m.Type() != protocol.TypeAccept {
				mu.Unlock()
			}
		}
	},
	"livelock": func() guard {
		var wanting atomic.Int32
		return locked(func(protocol.Message) {
			for wanting.Add(1); wanting.Load() > 1; {
				time.Sleep(time.Millisecond)
			}
			wanting.Add(-1)
		})
	},

	// These are beyond the scheduler.
	"goroutine": func() guard {
		return locked(func(protocol.Message) {
			done := make(chan bool)
			go close(done)
			<-done
		})
	},
	"racy_goroutine": func() guard {
		var inside atomic.Int32
		return locked(func(protocol.Message) {
			go func() {}()
			defer inside.Add(-1)
			if inside.Add(1) > 1 {
				panic("two at once")
			}
			time.Sleep(100 * time.Microsecond)
		})
	},
	"library": func() guard {
		return locked(func(protocol.Message) {
			var group errgroup.Group
			group.Go(func() error { return nil })
			_ = group.Wait()
		})
	},
	"file":  func() guard { return locked(func(protocol.Message) { _, _ = os.Stat(".") }) },
	"timer": func() guard { return locked(func(protocol.Message) { <-time.After(0) }) },
	"actor": func() guard {
		return func(_ protocol.Message, step func()) {
			done := make(chan bool)
			actor <- func() { step(); close(done) }
			<-done
		}
	},
	"hidden_lock": func() guard {
		logger := log.New(new(counter), "", 0) // it holds a lock while it writes
		return locked(func(protocol.Message) { logger.Print() })
	},
	"unrepeatable": func() guard {
		var other sync.Mutex
		wanders := calls.Add(1)%3 == 0
		return locked(func(protocol.Message) {
			if wanders {
				holding(&other, func() {})
			}
		})
	},
}

func TestEngines(t *testing.T) {
	for name, newGuard := range guards {
		t.Run(name, func(t *testing.T) {
			props.Concurrent(t, func(world protocol.Init) *engine { return &engine{model.New(world), newGuard()} })
		})
	}
}

// TestForeign has an engine whose package lies in another module.
func TestForeign(t *testing.T) { props.Concurrent(t, impl.New) }
