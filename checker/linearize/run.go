package linearize

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Run resets the target, sends it the plan's messages with the plan's overlap, and returns the
// history of what happened. A call waits for those that returned before it in the plan, and for
// its client's earlier ones, and goes to the replica that it names.
// The history ends with the wave in which the target fails to answer.
//
// The target's Send must be safe for concurrent callers. A plan with a restart needs a [*Server].
func Run(target protocol.Target, plan traces.Transcript) (traces.Transcript, error) {
	spans, err := spans(plan)
	if err != nil {
		return plan, err
	}
	r := runner{target: target, plan: plan.Steps, spans: spans, steps: make([]traces.Step, len(spans))}
	r.server, _ = target.(*Server)
	if r.server == nil && Restarts(plan) > 0 {
		return plan, errors.New("the history has a restart, which takes a command that starts the server")
	}
	history := plan
	history.Profile, err = target.Init(plan.Init)
	if err != nil {
		return history, err
	}
	r.began = time.Now()
	r.sending = make([]atomic.Pointer[sending], len(spans))
	history.Steps = slices.DeleteFunc(r.runWaves(), func(s traces.Step) bool { return s.Call == nil })
	slices.SortStableFunc(history.Steps, func(a, b traces.Step) int { return int(a.Call.Start - b.Call.Start) })
	if err := r.err.Load(); err != nil {
		return history, *err
	}
	return history, nil
}

// Restarts counts the times that the target is killed in a history.
func Restarts(t traces.Transcript) (n int) {
	for _, step := range t.Steps {
		if step.Call != nil && step.Call.Restart {
			n++
		}
	}
	return n
}

// runner sends one plan.
type runner struct {
	target   protocol.Target
	server   *Server
	plan     []traces.Step
	spans    []span
	began    time.Time
	callTime time.Duration // how long a call takes by itself

	steps   []traces.Step
	sending []atomic.Pointer[sending]
	failed  atomic.Bool
	err     atomic.Pointer[error]
}

// now reads the monotonic clock. A shared counter would order the clients, and hide their races from -race.
func (r *runner) now() int64 { return int64(time.Since(r.began)) }

func (r *runner) planned(i int) traces.Call {
	if c := r.plan[i].Call; c != nil {
		return *c
	}
	return traces.Call{}
}

func (r *runner) runWave(w wave) {
	if len(w) == 1 {
		r.send(w[0])
		r.noteCallTime(r.steps[w[0]].Call)
		return
	}
	byEnd := slices.SortedStableFunc(slices.Values(w), func(a, b int) int { return r.spans[a].knownEnd().compare(r.spans[b].knownEnd()) })
	waitsFor := func(i, earlier int) bool { return r.spans[earlier].knownEnd().before(r.spans[i].start) }
	startsAtOnce := func(i int) bool { return !waitsFor(i, byEnd[0]) }

	byClient := map[int][]int{}
	done := map[int]chan struct{}{}
	start := newBarrier(r.callTime)
	for _, i := range w {
		client := r.planned(i).Client
		if len(byClient[client]) == 0 && startsAtOnce(i) {
			start.clients++
		}
		byClient[client] = append(byClient[client], i)
		done[i] = make(chan struct{})
	}
	var clients sync.WaitGroup
	for _, calls := range byClient {
		clients.Go(func() {
			if startsAtOnce(calls[0]) {
				start.wait()
			}
			awaited := byEnd
			for _, i := range calls {
				for ; waitsFor(i, awaited[0]); awaited = awaited[1:] {
					<-done[awaited[0]]
				}
				if !r.failed.Load() {
					r.jitter()
					r.send(i)
				}
				close(done[i])
			}
		})
	}
	clients.Wait()
}

// noteCallTime ignores a call that took twice as long as the last, which was most likely interrupted.
func (r *runner) noteCallTime(c *traces.Call) {
	took := time.Duration(c.Return - c.Start)
	if !c.Restart && (r.callTime == 0 || took < 2*r.callTime) {
		r.callTime = took
	}
}

func (r *runner) send(i int) {
	step := traces.Step{Message: r.plan[i].Message, Line: r.plan[i].Line}
	call := &traces.Call{Client: r.planned(i).Client, Restart: r.planned(i).Restart}
	var reply protocol.Reply
	var err error
	r.noteSending(i, false)
	call.Start = r.now()
	if call.Restart {
		err = r.server.restart()
	}
	if err == nil {
		reply, err = protocol.SendTo(r.target, r.plan[i].Replica(), step.Message)
	}
	call.Return = r.now()
	err = step.Record(reply, err)
	switch {
	case errors.Is(err, errKilled):
		call.Over = true
	case err != nil:
		r.err.CompareAndSwap(nil, &err)
		r.failed.Store(true)
	case step.Fault != nil:
		call.Over = true // the history ends here, and a rerun needs to know what it overlapped
		r.failed.Store(true)
	}
	step.Call = call
	r.steps[i] = step
	r.noteSending(i, true)
	for r.now() == call.Return { //nolint:revive // on a coarse clock, the next call would seem to overlap this one
	}
}
