package schedule

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// run is one plan under one schedule. Each racing call has a goroutine, and all but the current one
// are parked, so only that one touches the run.
type run struct {
	*Target
	plan  traces.Transcript
	waves [][]int
	calls []call

	// What it is to do.
	wanted    []turn
	preemptAt []int // or else the accesses at which to preempt, with every choice random
	focus     []int // the race to which those apply, and in which forks and accesses are noted; nil for all races
	sites     sites

	// Where it is.
	wave    []int
	current *call
	held    []hold           // never changed in place, since accesses share it
	closed  []unsafe.Pointer // channels
	handed  map[handover]clock
	effort  int // of the current turn
	steps   int // accesses in this wave
	spins   int // turns in this wave that gave way
	// What it did.
	taken    []turn
	forks    []fork
	accesses []access
	strayed  bool // from what was wanted
	inexact  string

	waveDone chan struct{}
	done     chan struct{} // every call has returned, or is given up
	released chan struct{} // the calls go on as real threads
	isFree   atomic.Bool   // released is closed
	ended    chan struct{} // either of the two
	end      func()

	mu      sync.Mutex // guards the rest, which calls on real threads write too
	now     int64
	started []*call
	profile protocol.Profile
	order   []rune // each call's index, at its start and at its return
	stuck   *protocol.Fault
	doubt   release
	err     error
}

type call struct {
	index, number int // in the plan; and in the history, from 1, or 0 until it starts
	step          traces.Step
	goroutine     int64
	resume        chan struct{}
	returned      bool
	site          string // the latest that it has come to
	accesses      int
	slot          int // in its wave
	seen          clock
	hasConflicted bool
	waiting       *wait
}

// worker is a goroutine, and the run that it works for.
type worker struct {
	*run
	goroutine int64
}

var (
	workers sync.Map               // by goroutine
	latest  atomic.Pointer[worker] // that was looked up
)

// controlling returns the run that schedules this goroutine, or nil.
func controlling() *run {
	w, id := latest.Load(), goid.Get()
	if w == nil || w.goroutine != id {
		found, ok := workers.Load(id)
		if !ok {
			return nil
		}
		w = found.(*worker)
		latest.Store(w)
	}
	if w.isFree.Load() {
		return nil
	}
	return w.run
}

func newRun(t *Target, plan traces.Transcript, waves [][]int) *run {
	r := &run{
		Target: t, plan: plan, waves: waves, calls: make([]call, len(plan.Steps)), sites: sites{}, handed: map[handover]clock{},
		waveDone: make(chan struct{}, 1), done: make(chan struct{}), released: make(chan struct{}), ended: make(chan struct{}),
	}
	r.end = sync.OnceFunc(func() { close(r.ended) })
	for i := range r.calls {
		r.calls[i].index = i
	}
	return r
}

func (r *run) spawn(work func()) {
	go func() {
		id := goid.Get()
		workers.Store(id, &worker{r, id})
		defer workers.Delete(id)
		work()
	}()
}

// drive makes the engine and sends it the plan.
func (r *run) drive() {
	target := r.fresh()
	r.current = &call{index: -1, resume: make(chan struct{}, 1)}
	profile, err := target.Init(r.plan.Init)
	r.locked(func() { r.profile, r.err = profile, errors.Join(r.err, err) })
	for _, wave := range r.waves {
		if err != nil || r.isFree.Load() {
			break
		}
		r.wave, r.steps, r.spins, r.effort = wave, 0, 0, 0
		if len(wave) == 1 {
			r.current = &r.calls[wave[0]]
			r.send(target, r.current)
		} else {
			r.race(target)
		}
	}
	if !r.isFree.Load() {
		r.unlockAll()
	}
	r.finish()
}

func (r *run) race(target protocol.Target) {
	var open atomic.Int32
	open.Store(int32(len(r.wave)))
	for slot, i := range r.wave {
		c := &r.calls[i]
		c.slot, c.resume = slot, make(chan struct{}, 1)
		r.spawn(func() {
			r.park(c)
			r.send(target, c)
			if open.Add(-1) == 0 {
				r.waveDone <- struct{}{}
			} else if !r.isFree.Load() {
				r.passOn(c, true)
			}
		})
	}
	r.passOn(&r.calls[r.wave[len(r.wave)-1]], true)
	select {
	case <-r.waveDone:
	case <-r.done:
		r.vanish()
	}
}

func (r *run) send(target protocol.Target, c *call) {
	planned := r.plan.Steps[c.index]
	r.locked(func() {
		r.started, r.order = append(r.started, c), append(r.order, rune(c.index))
		c.number, c.goroutine = len(r.started), goid.Get()
		c.step = traces.Step{Message: planned.Message, Line: planned.Line, Call: &traces.Call{Client: r.planned(c).Client, Start: r.tick()}}
	})
	reply, err := target.Send(planned.Message)
	r.locked(func() {
		c.returned, c.step.Call.Return = true, r.tick()
		r.order = append(r.order, rune(c.index))
		if err == nil {
			c.step.Reply = &reply
		} else if !errors.As(err, &c.step.Fault) {
			r.err = errors.Join(r.err, err)
		}
	})
	if err != nil && !r.isFree.Load() {
		r.abandon()
	}
}

func (r *run) planned(c *call) traces.Call {
	if planned := r.plan.Steps[c.index].Call; planned != nil {
		return *planned
	}
	return traces.Call{}
}

func (r *run) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// tick needs the lock.
func (r *run) tick() int64 {
	r.now++
	return r.now
}

// history is what has happened so far. A call that is still open gets no reply.
func (r *run) history() traces.Transcript {
	r.mu.Lock()
	defer r.mu.Unlock()
	history := r.plan
	history.Profile, history.Steps = r.profile, make([]traces.Step, len(r.started))
	stuck := r.stuck
	for i, c := range r.started {
		step := c.step
		step.Call, step.Stops = new(*step.Call), slices.Clone(step.Stops)
		if step.Reply == nil {
			step.Call.Return, step.Call.Over = r.now+1, true
		}
		if !c.returned {
			step.Fault, stuck = stuck, nil
		}
		history.Steps[i] = step
	}
	return history
}

func (r *run) accessesIn(race []int) (n int) {
	for _, i := range race {
		n += r.calls[i].accesses
	}
	return n
}
