package linearize

import (
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// windowSize is how many calls porcupine gets at a time. It copies a bit for each
// call at every step, which for 100,000 calls at once would take gigabytes.
const windowSize = 128

// orderSearch looks for an order of the calls in which the model gives every recorded reply.
type orderSearch struct {
	world
	history    traces.Transcript
	calls      []*call
	known      checker.Known
	narrowed   bool // its calls have bounds on the clock
	everyOrder bool // do without the partitioning
	keepGoing  func() bool

	root    *state
	seen    map[uint64]bool // across windows, which porcupine's own memory is not
	scratch []candidate
	steps   int
	stopped bool

	found    *state   // an order of all the calls
	excused  *impasse // an order that ends at a known difference or an omitted feature
	furthest impasse  // the order that got furthest
}

// impasse is a state, and a call that can't come next.
type impasse struct {
	state *state
	call  *call
}

func newOrderSearch(history traces.Transcript, calls []*call, known checker.Known) *orderSearch {
	s := &orderSearch{history: history, calls: calls, known: known, root: new(state), seen: map[uint64]bool{}}
	setFootprints(calls, history)
	s.world = world{init: history.Init, model: model.New(history.Init), at: s.root, deals: map[string]hashedDeal{}, net: map[string]int64{}}
	s.admit(s.root)
	return s
}

// run searches until it has an answer, or keepGoing says no.
func (s *orderSearch) run(keepGoing func() bool) {
	s.keepGoing = keepGoing
	if len(s.calls) == 0 {
		s.found = s.root
		return
	}
	s.window(s.root)
}

// stops counts a step of work, and reports whether the search must give up.
func (s *orderSearch) stops() bool {
	s.steps++
	s.stopped = s.stopped || !s.keepGoing()
	return s.stopped
}

// nextWindow is the last operation of a window, and stands for no call.
var nextWindow = new(call)

// window has porcupine order the next calls. The last operation of a window is to
// check the next window from the state reached, so a dead end backs up across windows.
func (s *orderSearch) window(from *state) bool {
	limit := min(from.next+windowSize, len(s.calls))
	operations := operationsOf(slices.Concat(from.open, s.calls[from.next:limit]))
	if limit < len(s.calls) {
		at := int64(s.calls[limit].start)
		operations = append(operations, porcupine.Operation{Input: nextWindow, Call: at, Return: at})
	}
	return porcupine.CheckOperations(modelOf(from, func(at *state, c *call) *state {
		windowDone := at.next > limit
		switch {
		case s.found != nil:
			return at // the calls that were still open have been placed by later windows
		case s.stopped:
			return nil
		case !windowDone && c != nextWindow:
			return s.step(at, c)
		case windowDone && c == nextWindow && s.window(at):
			return at
		}
		return nil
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
func (s *orderSearch) step(from *state, c *call) *state {
	if !from.expanded {
		from.successors = s.successors(from)
		from.expanded = true
	}
	i := slices.IndexFunc(from.successors, func(next *state) bool { return next.call == c })
	if i < 0 {
		return nil
	}
	next := from.successors[i]
	from.successors = slices.Delete(from.successors, i, i+1)
	if len(from.successors) == 0 {
		from.successors = nil // frees the array
	}
	if s.seen[next.hash] {
		return nil
	}
	s.seen[next.hash] = true
	if len(next.open) == 0 {
		s.found = next
	}
	return next
}

// transcript writes calls down as if they had come one at a time.
func (s *orderSearch) transcript(order []*call) traces.Transcript {
	t := s.history
	t.Steps = make([]traces.Step, len(order))
	for i, c := range order {
		t.Steps[i] = traces.Step{Message: c.Message, Reply: c.Reply, Line: c.Line}
		if c.Reply != nil { // the order has settled any other outcome
			t.Steps[i].Delivery = c.Delivery
		}
	}
	return t
}
