package linearize

import (
	"math"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// windowSize is how many calls porcupine gets at a time. It copies a bit for each
// call at every step, which for 100,000 calls at once would take gigabytes.
const windowSize = 128

// search looks for an order of the calls in which the model gives every recorded reply.
type search struct {
	world
	history    traces.Transcript
	calls      []*call
	known      checker.Known
	foresight  *foresight // nil to do without
	everyOrder bool       // do without the partitioning too
	goOn       func() bool

	root    *state
	seen    map[uint64]bool // across windows, which porcupine's own memory is not
	steps   int
	stopped bool

	found   *state // an order of all the calls
	excused *stuck // an order that ends at a known difference or an omitted feature
	stuck   stuck  // the order that got furthest
}

// stuck is a state, and a call that can't come next.
type stuck struct {
	state   *state
	call    *call
	outcome *model.Outcome
	// If the reply was right, deal is what foresight ruled out, because of the witness.
	deal    *model.Deal
	witness *call
}

func newSearch(history traces.Transcript, calls []*call, known checker.Known) *search {
	s := &search{history: history, calls: calls, known: known, root: new(state), seen: map[uint64]bool{}}
	for _, c := range calls {
		c.footprint = footprintOf(c, history.Init, history.Profile)
	}
	s.world = world{init: history.Init, at: s.root, deals: map[string]hashedDeal{}, net: map[string]int64{}}
	s.admit(s.root)
	return s
}

// run searches until it has an answer, or goOn says no.
func (s *search) run(goOn func() bool) {
	if s.goOn = goOn; len(s.calls) == 0 {
		s.found = s.root
		return
	}
	s.window(s.root)
}

// stops counts a step of work, and reports whether the search must give up.
func (s *search) stops() bool {
	s.steps++
	s.stopped = s.stopped || !s.goOn()
	return s.stopped
}

// window has porcupine order the next calls. The last operation of a window is to
// check the next window from the state reached, so a dead end backs up across windows.
func (s *search) window(from *state) bool {
	limit := min(from.next+windowSize, len(s.calls))
	operations := operationsOf(slices.Concat(from.open, s.calls[from.next:limit]))
	if limit < len(s.calls) {
		at := int64(s.calls[limit].start)
		operations = append(operations, porcupine.Operation{Input: (*call)(nil), Call: at, Return: at})
	}
	return porcupine.CheckOperations(modelOf(from, func(at *state, c *call) *state {
		switch beyond := at.next > limit; {
		case s.found != nil:
			return at // the calls that were still open have been placed by later windows
		case s.stopped || beyond != (c == nil):
			return nil
		case beyond && s.window(at):
			return at
		case beyond:
			return nil
		}
		return s.step(at, c)
	}), operations)
}

func operationsOf(calls []*call) []porcupine.Operation {
	operations := make([]porcupine.Operation, len(calls), len(calls)+1)
	for i, c := range calls {
		operations[i] = porcupine.Operation{Input: c, Call: int64(c.start), Return: int64(c.end)}
	}
	return operations
}

// modelOf makes a model for porcupine from a step that returns nil where a call can't come next.
func modelOf(from *state, step func(*state, *call) *state) porcupine.Model {
	return porcupine.Model{
		Init:  func() any { return from },
		Equal: func(a, b any) bool { return a.(*state).hash == b.(*state).hash },
		Hash:  func(s any) uint64 { return s.(*state).hash },
		Step: func(at, input, _ any) (bool, any) {
			next := step(at.(*state), input.(*call))
			return next != nil, next
		},
	}
}

// step hands out each of a state's successors once.
func (s *search) step(from *state, c *call) *state {
	if !from.expanded {
		from.successors, from.expanded = s.successors(from), true
	}
	i := slices.IndexFunc(from.successors, func(next successor) bool { return next.call == c })
	if i < 0 {
		return nil
	}
	next := from.successors[i].state
	if from.successors = slices.Delete(from.successors, i, i+1); len(from.successors) == 0 {
		from.successors = nil
	}
	if s.seen[next.hash] {
		return nil
	}
	if s.seen[next.hash] = true; len(next.open) == 0 {
		s.found = next
	}
	return next
}

// child is the state in which the call is out of the way, and has changed nothing.
func (s *search) child(from *state, c *call) *state {
	h := digest(0)
	h.number(int64(c.start))
	next := &state{parent: from, depth: from.depth + 1, next: from.next, now: from.now, hash: from.hash ^ uint64(h)}
	next.open = slices.DeleteFunc(slices.Clone(from.open), func(open *call) bool { return open == c })
	s.admit(next)
	return next
}

// admit opens the calls that started before any open one returned.
func (s *search) admit(to *state) {
	firstReturn := math.MaxInt
	if len(to.open) > 0 {
		firstReturn = to.urgent().end
	}
	for ; to.next < len(s.calls) && s.calls[to.next].start < firstReturn; to.next++ {
		to.open, firstReturn = append(to.open, s.calls[to.next]), min(firstReturn, s.calls[to.next].end)
	}
}

// take returns the state after a call, or nil if it would get another reply.
// See [successor] for timeless.
func (s *search) take(from *state, c *call) (next *state, timeless bool) {
	if c.kind == lapse {
		return s.child(from, c), false
	}
	o := s.try(from, c.Message)
	if c.kind == uncertain && len(o.Deals) == 0 && o.Now == from.now || !s.accepts(from, c, o) {
		return nil, false
	}
	next, timeless = s.child(from, c), s.foresight != nil && c.Reply != nil && len(o.Deals) > 0
	next.call, next.now, next.credits, next.changes = c, o.Now, creditsOf(o), make([]change, len(o.Deals))
	next.hash ^= hashClock(from.now) ^ hashClock(o.Now)
	for i, d := range o.Deals {
		before, due := s.deals[d.ID], d.Due
		if d.State.Closed() {
			due = neverReached
		} else if s.foresight != nil {
			var possible bool
			var witness *call
			if due, possible, witness = s.foresight.judge(next, d); !possible {
				s.note(stuck{from, c, o, d, witness})
				return nil, false
			}
		}
		sameDue := before.Deal != nil && before.Due == d.Due && turnOf(before.State) == turnOf(d.State) && before.Stage == d.Stage
		timeless = timeless && (before.Deal == nil || before.Due > c.latest) && (sameDue || due == neverReached)
		next.changes[i] = change{before, hashedDeal{d, hashDeal(d, due)}}
		next.hash ^= before.hash ^ next.changes[i].after.hash
	}
	return next, timeless
}

func hashClock(now int64) uint64 {
	h := digest(1)
	h.number(now)
	return uint64(h)
}

// accepts reports whether the order goes on with the call's recorded reply.
func (s *search) accepts(from *state, c *call, o *model.Outcome) bool {
	profile, here := s.history.Profile, stuck{state: from, call: c, outcome: o}
	agrees := c.Reply == nil || checker.Agree(&o.Reply, c.Reply, profile)
	ends := s.known.Silences(o.Rules) != nil || profile.Excludes(c.Message, o.Reply.Error) != ""
	if !agrees && len(s.known) > 0 {
		differences := checker.Compare(c.Message, o, c.Reply, profile)
		agrees = !slices.ContainsFunc(differences, func(d checker.Difference) bool { return s.known.Waives(d) == nil })
		ends = ends || agrees && slices.ContainsFunc(differences, func(d checker.Difference) bool { return !d.Cosmetic() })
	}
	switch {
	case ends && (agrees || profile.Excludes(c.Message, o.Reply.Error) != ""):
		if s.excused == nil || from.depth > s.excused.state.depth {
			s.excused = new(here)
		}
	case !agrees:
		s.note(here)
	}
	return agrees && !ends
}

// note keeps the dead end that is furthest on.
func (s *search) note(here stuck) {
	if old := s.stuck; here.call == here.state.urgent() &&
		(old.call == nil || here.call.end > old.call.end || here.call == old.call && here.state.depth > old.state.depth) {
		s.stuck = here
	}
}

// transcript writes calls down as if they had come one at a time.
func (s *search) transcript(order []*call) traces.Transcript {
	t := s.history
	t.Steps = make([]traces.Step, len(order))
	for i, c := range order {
		t.Steps[i] = traces.Step{Message: c.Message, Reply: c.Reply, Line: c.Line}
	}
	return t
}
