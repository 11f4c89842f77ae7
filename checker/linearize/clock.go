package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// No reply shows whether an Offer came before or after the Tick that it overlaps. That shows in
// the deal's due, thousands of calls later or never, and meanwhile each such guess would double
// the states. So before a long search, the replies are used to narrow down what the clock can
// read at each call, and to find the calls for which it makes no difference.

// The limits on the narrowing. Stopping early only leaves the bounds wider.
const (
	mostRounds    = 8
	mostOpenCalls = 64 // that are paired with a Tick
)

// clock works out each call's earliest and latest. Every order that explains the replies stays within them.
type clock struct {
	calls, byEnd []*call
	gaps         []gap
	crossings    []gap // from a Tick to a call that overlaps it
	// The least and the most that the clock can read in the end.
	earliest, latest int64
	narrowed         bool
}

// gap says that the clock at one call is at least so much more than at another.
type gap struct {
	from, to *call
	least    int64
}

// narrowClock needs replies with all that bears on deadlines, and otherwise does nothing.
func (s *orderSearch) narrowClock() {
	s.narrowed = true
	calls := s.calls
	profile := s.history.Profile
	if profile.Shared || !profile.Compares(protocol.FieldEvents) || !profile.Compares(protocol.FieldState) || !profile.Compares(protocol.FieldView) {
		return
	}
	k := &clock{calls: calls, byEnd: slices.SortedFunc(slices.Values(calls), func(a, b *call) int { return a.end - b.end })}
	k.countTicks()
	k.findCrossings()
	periods := periodsOf(calls, s.init)
	for _, p := range periods {
		p.constrain(k)
	}
	for _, c := range calls {
		if c.readsLedger && c.Reply != nil && c.Reply.View != nil {
			k.narrow(c, c.Reply.View.Now, c.Reply.View.Now)
		}
	}
	for range mostRounds {
		k.narrowed = false
		k.propagate()
		if !k.narrowed {
			break
		}
	}
	for _, p := range periods {
		p.starter.dueIrrelevant = p.dueIsIrrelevant(k)
	}
}

// advance is how far the call moves the clock if it takes effect.
func (c *call) advance() int64 {
	if !c.ticks {
		return 0
	}
	return model.TickSteps(c.Message)
}

// countTicks starts from the Ticks that returned before a call began, and those that began before it returned.
func (k *clock) countTicks() {
	started := 0
	for _, c := range k.byEnd {
		for ; started < len(k.calls) && k.calls[started].start < c.end; started++ {
			k.calls[started].earliest = k.earliest
			k.latest += k.calls[started].advance()
		}
		c.latest = k.latest - c.advance()
		if c.Reply != nil {
			k.earliest += c.advance()
		}
	}
}

func (k *clock) findCrossings() {
	var open []*call
	for _, c := range k.calls {
		if c.Reply == nil {
			continue
		}
		open = slices.DeleteFunc(open, func(earlier *call) bool { return earlier.end < c.start })
		for _, earlier := range open {
			if earlier.ticks {
				k.crossings = append(k.crossings, gap{earlier, c, earlier.advance()})
			} else if c.ticks {
				k.crossings = append(k.crossings, gap{c, earlier, c.advance()})
			}
		}
		open = append(open[max(0, len(open)-mostOpenCalls):], c)
	}
}

// narrow leaves out a bound that contradicts the others: the search finds that fault, and can explain it.
func (k *clock) narrow(c *call, earliest, latest int64) {
	if earliest > c.earliest && earliest <= c.latest {
		c.earliest = earliest
		k.narrowed = true
	}
	if latest < c.latest && latest >= c.earliest {
		c.latest = latest
		k.narrowed = true
	}
}

func (k *clock) enforce(g gap) {
	k.narrow(g.to, g.from.earliest+g.least, math.MaxInt64)
	k.narrow(g.from, 0, g.to.latest-g.least)
}

func (k *clock) propagate() {
	for _, g := range k.gaps {
		k.enforce(g)
	}
	for _, g := range k.crossings { // a call comes before the Tick or after it
		if tick, c := g.from, g.to; c.earliest+c.advance() > tick.latest {
			k.enforce(g)
		} else if c.latest < tick.earliest+g.least {
			k.enforce(gap{c, tick, c.advance()})
		}
	}
	k.keepMonotonic()
}

// keepMonotonic uses that the clock never goes back. Calls without a reply may not have happened, so they prove nothing.
func (k *clock) keepMonotonic() {
	floor := int64(0)
	returned := k.byEnd
	for _, c := range k.calls {
		for ; returned[0].end < c.start; returned = returned[1:] {
			if r := returned[0]; r.Reply != nil {
				floor = max(floor, r.earliest+r.advance())
			}
		}
		k.narrow(c, floor, math.MaxInt64)
	}
	ceiling := k.latest
	later := len(k.calls) - 1
	for _, c := range slices.Backward(k.byEnd) {
		for ; k.calls[later].start > c.end; later-- {
			if l := k.calls[later]; l.Reply != nil {
				ceiling = min(ceiling, l.latest)
			}
		}
		k.narrow(c, 0, ceiling-c.advance())
	}
}
