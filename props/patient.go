package props

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
)

// patient is an engine as a target that gives up on a call which never returns. Nothing can end that call's goroutine.
type patient struct {
	*adapter.InProcess
	patience time.Duration
}

// Patience makes package linearize watch the calls of a race.
func (p patient) Patience() time.Duration { return p.patience }

// Isolated implements [protocol.Isolator], for its shorter time-out: each transcript has an engine of its own anyway.
func (p patient) Isolated(timeout time.Duration) protocol.Target {
	if timeout > 0 {
		p.patience = min(p.patience, timeout)
	}
	return p
}

// Play implements [protocol.Player].
func (p patient) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	engine := &adapter.InProcess{New: p.New, Profile: p.Profile}
	replies := make([]protocol.Reply, len(messages))
	var goroutine, steps atomic.Int64 // Init is the first step
	var err error
	done := make(chan struct{})
	go func() {
		goroutine.Store(goid.Get())
		_, err = engine.Init(world)
		for i := 0; err == nil; i++ {
			steps.Add(1)
			if i == len(messages) {
				break
			}
			replies[i], err = engine.Send(messages[i])
		}
		close(done)
	}()
	finished := limit.Await(done, p.patience, steps.Load)
	answered := max(0, steps.Load()-1)
	switch {
	case finished:
		return p.Profile, replies[:answered], err
	case steps.Load() == 0:
		return p.Profile, nil, fmt.Errorf("making an engine took more than %v\n%s", p.patience, limit.Stack(goroutine.Load()))
	}
	hang := &protocol.Fault{Kind: protocol.Hang, Detail: fmt.Sprint("no reply within ", p.patience), Log: limit.Stack(goroutine.Load())}
	return p.Profile, replies[:min(answered, int64(len(messages)-1))], hang
}
