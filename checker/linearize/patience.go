package linearize

import (
	"fmt"
	"time"

	"github.com/petermattis/goid"

	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// patient is a target in this process whose Send may never return. A timer for each call would spoil their overlap.
type patient interface{ Patience() time.Duration }

// sending is a call that has begun. Each has its own, so that the clients share nothing.
type sending struct {
	goroutine, start int64
	returned         bool
}

func (r *runner) noteSending(i int, returned bool) {
	r.sending[i].Store(&sending{goid.Get(), r.now(), returned})
}

// runWaves returns the steps, of which those that were not sent are empty.
func (r *runner) runWaves() []traces.Step {
	done := make(chan struct{})
	run := func() {
		for _, w := range waves(r.spans) {
			if !r.failed.Load() {
				r.runWave(w)
			}
		}
		close(done)
	}
	target, isPatient := r.target.(patient)
	if !isPatient {
		run()
		return r.steps
	}
	go run()
	if limit.Await(done, target.Patience(), r.latestActivity) {
		return r.steps
	}
	r.failed.Store(true)
	return r.stuckSteps(target.Patience())
}

func (r *runner) latestActivity() (latest int64) {
	for i := range r.sending {
		if s := r.sending[i].Load(); s != nil {
			latest = max(latest, s.start)
		}
	}
	return latest
}

// stuckSteps gives each open call a fault, whose log shows where they all are.
func (r *runner) stuckSteps(patience time.Duration) []traces.Step {
	steps := make([]traces.Step, len(r.plan))
	hang := &protocol.Fault{Kind: protocol.Hang, Detail: fmt.Sprint("no reply within ", patience)}
	for i := range steps {
		switch s := r.sending[i].Load(); {
		case s == nil:
		case s.returned:
			steps[i] = r.steps[i]
		default:
			call := &traces.Call{Client: r.planned(i).Client, Start: s.start, Return: r.now(), Over: true}
			steps[i] = traces.Step{Message: r.plan[i].Message, Line: r.plan[i].Line, Call: call, Fault: hang}
			hang.Log += limit.Stack(s.goroutine)
		}
	}
	return steps
}
