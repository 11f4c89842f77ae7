package schedule

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/petermattis/goid"

	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// This file is how a run ends. One that may be waiting for something beyond the scheduler is released:
// its calls go on as real threads. If they then return, the fault was not the engine's.

// An outside goroutine gets this share of the patience to answer on a channel.
const outsiderShare = 10

// execute returns the run's history, which ends at a fault, or else an error.
func (r *run) execute() (traces.Transcript, error) {
	r.spawn(r.drive)
	if !limit.Await(r.ended, r.patience, r.progress) {
		r.hang()
	}
	if r.isFree.Load() {
		return r.afterRelease()
	}
	return r.verdict(r.history())
}

func (r *run) progress() (now int64) {
	r.locked(func() { now = r.now })
	return now
}

// verdict tells a failure to make the engine from a fault of a call.
func (r *run) verdict(history traces.Transcript) (traces.Transcript, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stuck != nil && len(history.Steps) == 0 {
		return history, errors.New("making an engine never ended: " + r.stuck.Detail)
	}
	return history, r.err
}

func (r *run) afterRelease() (traces.Transcript, error) {
	var doubt release
	r.locked(func() { doubt = r.doubt })
	believed := doubt.history != nil && r.reallyStuck
	if !believed && (limit.Await(r.done, doubt.patience, r.progress) || doubt.history == nil) {
		return traces.Transcript{}, doubt.cause
	}
	r.reallyStuck = true
	return r.verdict(*doubt.history)
}

// release is why a run's calls go on as real threads.
type release struct {
	cause    Uncontrolled       // if they return
	history  *traces.Transcript // that stands if they don't
	patience time.Duration
}

func (r *run) release(why release) {
	r.locked(func() {
		if !r.isFree.Swap(true) {
			r.doubt = why
			close(r.released)
			r.end()
		}
	})
}

// hang is for a call that neither returns nor comes to a wait. It may be blocked in a library, by a call that is parked.
func (r *run) hang() {
	r.locked(func() {
		r.stuck = &protocol.Fault{Kind: protocol.Hang, Detail: fmt.Sprint("no reply within ", r.patience)}
		for _, c := range r.started {
			if stops := c.step.Stops; !c.returned && (len(stops) == 0 || stops[len(stops)-1].Until != 0) {
				r.stuck.Log += limit.Stack(c.goroutine)
			}
		}
	})
	r.release(release{"a call was blocked in code that is not rewritten", new(r.history()), r.patience})
}

// getStuck ends a run in which every open call waits or, given the current call's site, spins.
func (r *run) getStuck(spinsAt string) {
	var waits []string
	patience := time.Duration(0)
	for _, c := range r.open() {
		if c.waiting == nil {
			continue
		}
		waits = append(waits, fmt.Sprintf("%s waits at %s for %s", c, c.waiting.site, c.waiting.what()))
		if c.waiting.outsider {
			patience = r.patience / outsiderShare
		}
	}
	name := "deadlock: "
	if spinsAt != "" {
		name, patience = "livelock: ", r.patience
		waits = append(waits, fmt.Sprintf("%s spins at %s", r.current, spinsAt))
	}
	detail := strings.Join(waits, "; ")
	r.locked(func() { r.stuck = &protocol.Fault{Kind: protocol.Hang, Detail: name + detail} })
	asSaved := slices.ContainsFunc(r.plan.Steps, func(s traces.Step) bool { return s.Fault != nil && s.Fault.Detail == name+detail })
	if patience == 0 || r.reallyStuck || asSaved {
		r.abandon()
	}
	r.release(release{Uncontrolled("something that is not scheduled ended a wait: " + detail), new(r.history()), patience})
}

func (r *run) open() []*call {
	if len(r.started) == 0 {
		return []*call{r.current}
	}
	return slices.DeleteFunc(slices.Clone(r.started), func(c *call) bool { return c.returned })
}

func (c *call) String() string {
	if c.number == 0 {
		return "the engine's constructor"
	}
	return fmt.Sprint("call ", c.number)
}

// abandon ends the run with its calls still open. It does not return.
func (r *run) abandon() {
	r.unlockAll()
	r.finish()
	r.vanish()
}

// unlockAll frees the locks that are left, since one in a package's variable outlives the engine.
func (r *run) unlockAll() {
	for _, h := range r.held {
		h.lock.free(h.exclusive)
	}
	r.held = nil
}

func (r *run) finish() {
	close(r.done)
	r.end()
}

// vanish takes a goroutine out of a run that is over. One within a call is parked for good, since its deferred calls would run on a broken engine.
func (r *run) vanish() {
	id, withinCall := goid.Get(), false
	workers.Delete(id)
	r.locked(func() {
		withinCall = len(r.started) == 0 || slices.ContainsFunc(r.started, func(c *call) bool { return c.goroutine == id && !c.returned })
	})
	if withinCall {
		select {}
	}
	runtime.Goexit()
}
