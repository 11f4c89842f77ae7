package schedule

import (
	"slices"

	"github.com/dealverify/dealverify/traces"
)

const (
	// A turn of so many accesses is taken to spin, and gives way. Asking for others to run counts as many.
	spinEffort  = 5000
	yieldEffort = 1000
	mostSpins   = 200 // in one wave
	mostVisits  = 16  // to one site in a turn; later ones get no preemption
)

// fork is a choice that a run did not take: another call at a place in a turn or, without a place, for the whole turn.
type fork struct {
	turn int
	place
	other int
}

// wait is what keeps a call from going on.
type wait struct {
	site  string
	ready func() bool
	what  func() string

	lock     *RWMutex // if it waits to hold one alone
	cases    []Case   // if it waits for channels
	outsider bool     // a goroutine that isn't scheduled might end it
}

// scheduling reports whether the wanted turns apply to the current wave.
func (r *run) scheduling() bool {
	return len(r.wave) > 1 && (r.focus == nil || r.focus[0] == r.wave[0])
}

// reach is a switch point: the current call is about to make an access.
func (r *run) reach(name string, a access) {
	c := r.current
	c.site = name
	c.accesses++
	r.effort++
	if a.kind == yields {
		r.effort += yieldEffort
	}
	if r.effort > spinEffort {
		r.giveWay(name)
		return
	}
	if !r.scheduling() {
		return
	}
	s, this := r.sites.named(name), len(r.taken)-1
	if s.run != r || s.turn != this {
		s.run, s.turn, s.visits = r, this, 0
	}
	s.visits++
	r.steps++
	if s.visits > mostVisits {
		return
	}
	here := place{name, s.visits}
	a.call, a.site, a.held, a.seen = c, s, r.held, c.seen
	r.accesses = append(r.accesses, a)
	if s.switches && c.hasConflicted { // before its first conflict, the call might as well not have started
		r.noteForks(this, here, c)
	}
	c.hasConflicted = c.hasConflicted || s.switches
	isWanted := this < len(r.wanted) && r.wanted[this].place == here
	if (isWanted || slices.Contains(r.preemptAt, r.steps-1)) && len(r.others(c)) > 0 {
		r.taken[this].place = here
		r.stop(here, true)
	}
}

func (r *run) noteForks(turn int, at place, taken *call) {
	for _, other := range r.others(taken) {
		r.forks = append(r.forks, fork{turn, at, other.index})
	}
}

// giveWay lets the next call run, without a choice, since a spinning call would offer choices for ever.
func (r *run) giveWay(site string) {
	r.spins++
	if r.spins > mostSpins {
		r.getStuck(site)
		return
	}
	r.effort = 0
	if len(r.others(r.current)) > 0 {
		r.stop(place{site: site}, false)
	}
}

// await returns once the current call can go on, or the run is released.
func (r *run) await(w *wait) {
	c := r.current
	for !r.isFree.Load() && !w.ready() {
		c.waiting = w
		r.stop(place{site: w.site}, true)
	}
	if !r.isFree.Load() {
		c.waiting = nil
	}
}

// stop ends the current call's turn, and returns at the start of its next.
func (r *run) stop(at place, isChoice bool) {
	c := r.current
	r.locked(func() { c.step.Stops = append(c.step.Stops, traces.Stop{At: at.site, Visit: at.visit}) })
	r.passOn(c, isChoice)
	r.park(c)
}

func (r *run) park(c *call) {
	select {
	case <-c.resume:
	case <-r.released:
	case <-r.done:
		r.vanish()
	}
}

// passOn starts the next turn. Unless it is told otherwise, it takes the calls in a circle.
func (r *run) passOn(from *call, isChoice bool) {
	ready := r.others(from)
	if r.canRun(from) {
		ready = append(ready, from)
	}
	if len(ready) == 0 {
		r.getStuck("")
		return
	}
	next := ready[0]
	if r.scheduling() {
		next = r.choose(ready, from, isChoice)
	}
	r.locked(func() {
		if stops := next.step.Stops; len(stops) > 0 {
			stops[len(stops)-1].Until = r.tick()
		}
	})
	r.current, r.effort = next, 0
	next.resume <- struct{}{}
}

func (r *run) choose(ready []*call, from *call, isChoice bool) *call {
	next, this := ready[0], len(r.taken)
	switch {
	case this < len(r.wanted):
		i := slices.IndexFunc(ready, func(c *call) bool { return c.index == r.wanted[this].call })
		missedStop := this > 0 && r.taken[this-1] != r.wanted[this-1]
		r.strayed = r.strayed || i < 0 || missedStop
		next = ready[max(i, 0)]
	case r.preemptAt != nil && isChoice:
		next = ready[r.random.IntN(len(ready))]
		if next == from && from.number > 0 {
			next = ready[0] // it was just preempted
		}
	}
	if isChoice {
		r.noteForks(this, place{}, next)
	}
	r.taken = append(r.taken, turn{call: next.index})
	return next
}

// others lists the calls that could run in place of one, starting from the next after it.
func (r *run) others(c *call) (ready []*call) {
	at := slices.Index(r.wave, c.index)
	for k := 1; k < len(r.wave); k++ {
		if other := &r.calls[r.wave[(at+k)%len(r.wave)]]; r.canRun(other) {
			ready = append(ready, other)
		}
	}
	return ready
}

func (r *run) canRun(c *call) bool {
	switch {
	case c.waiting != nil:
		return c.waiting.ready()
	case c.number > 0:
		return !c.returned
	}
	// It starts after its client's earlier calls, and after those that returned before it in the plan.
	planned := r.planned(c)
	return !slices.ContainsFunc(r.wave[:slices.Index(r.wave, c.index)], func(i int) bool {
		earlier := r.planned(&r.calls[i])
		return !r.calls[i].returned && (earlier.Client == planned.Client || max(earlier.Start, earlier.Return) < planned.Start)
	})
}
