package main

import (
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// A mutant that loops for ever can't be stopped from within its process, so the trial ends instead.
const (
	stuckAfter = 3 * time.Second
	mostHeap   = 512 << 20
)

// watchdog counts the messages that engines take.
type watchdog struct{ sent, answered atomic.Int64 }

type watched struct {
	protocol.Engine
	*watchdog
}

func (w watched) Handle(m protocol.Message) protocol.Reply {
	w.sent.Add(1)
	defer w.answered.Add(1)
	return w.Engine.Handle(m)
}

// guard runs a search. A hang is a fault found, as it is behind the process adapter.
func guard(engine newEngine, search func(newEngine) (attempt, error)) (attempt, error) {
	var w watchdog
	var result attempt
	done := make(chan error)
	go func() {
		var err error
		result, err = search(func(world protocol.Init) protocol.Engine { return watched{engine(world), &w} })
		done <- err
	}()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	start, lastSent, lastMoved := time.Now(), int64(0), time.Now()
	for {
		select {
		case err := <-done:
			return result, err
		case <-time.After(50 * time.Millisecond):
		}
		isIdle := w.answered.Load() == w.sent.Load() // as while a graph is explored
		if sent := w.sent.Load(); sent != lastSent || isIdle {
			lastSent, lastMoved = sent, time.Now()
		}
		if metrics.Read(heap); time.Since(lastMoved) > stuckAfter || heap[0].Value.Uint64() > mostHeap {
			return attempt{Found: true, Seconds: lastMoved.Sub(start).Seconds(), Messages: int(lastSent)}, nil
		}
	}
}
