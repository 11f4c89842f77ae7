package linearize

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// period is a stretch of a deal's life with one due.
type period struct {
	starter    *call // sets the due
	untilDue   int64 // from the clock at the starter
	untilClose int64 // from then until a Tick closes the deal, in a state with a time-out

	timed           bool  // the deal is in such a state for some of the period
	timedThroughout bool  // and is so from the starter to the ender
	ender           *call // ends the last of that time; nil if the deal stays in it

	queried bool  // a Query may be of this period
	due     int64 // if a Query that can only be of this period shows it
}

func (p *period) constrain(k *clock) {
	if p.due != 0 {
		k.narrow(p.starter, p.due-p.untilDue, p.due-p.untilDue)
	}
	mostElapsed := max(p.untilClose-1, 0) // while the deal is timed and stays open
	if p.ender == nil {
		if p.timedThroughout && k.earliest == k.latest { // or else a Tick without a reply may have closed it
			k.narrow(p.starter, k.latest-mostElapsed, math.MaxInt64)
		}
		return
	}
	k.gaps = append(k.gaps, gap{p.starter, p.ender, 0})
	if p.timedThroughout {
		k.gaps = append(k.gaps, gap{p.ender, p.starter, -mostElapsed})
	}
	if p.ender.ticks {
		k.gaps = append(k.gaps, gap{p.starter, p.ender, p.untilClose - p.ender.advance()})
	}
}

// dueIsIrrelevant reports whether all the dues that the period can have lead to the same replies.
func (p *period) dueIsIrrelevant(k *clock) bool {
	earliestClose, latestClose := p.starter.earliest+p.untilClose, p.starter.latest+p.untilClose
	switch {
	case p.queried:
		return false
	case !p.timed:
		return true
	case p.ender == nil:
		return earliestClose > k.latest
	case p.ender.ticks:
		return earliestClose > p.ender.latest && latestClose <= p.ender.earliest+p.ender.advance()
	}
	return earliestClose > p.ender.latest
}

// milestone is a call that gives a deal another state or a new due.
type milestone struct {
	call   *call
	state  protocol.State // as replies spell it
	newDue bool
	due    int64 // with the clock at 0
	timeOut
}

// periodsBetween lists a deal's periods, given one order of its milestones.
func (l *dealCalls) periodsBetween(milestones []milestone) (periods []period) {
	endOf := func(i int) *call {
		if i+1 < len(milestones) {
			return milestones[i+1].call
		}
		return l.closer
	}
	periodOf := make([]int, len(milestones))
	var wasUntimed bool // earlier in this period
	for i, m := range milestones {
		if m.newDue {
			periods = append(periods, period{starter: m.call, untilDue: m.due, untilClose: m.closesAt})
			wasUntimed = false
		}
		periodOf[i] = len(periods) - 1
		if !m.timesOut {
			wasUntimed = true
			continue
		}
		p := &periods[periodOf[i]]
		p.timed = true
		p.timedThroughout = !wasUntimed
		p.ender = endOf(i)
	}
	for _, q := range l.queries {
		var fits []int
		for i, m := range milestones {
			if end := endOf(i); m.state == q.Reply.State && m.call.start < q.end && (end == nil || q.start < end.end) {
				periods[periodOf[i]].queried = true
				fits = append(fits, periodOf[i])
			}
		}
		if len(slices.Compact(fits)) == 1 {
			periods[fits[0]].due = q.Reply.View.Due
		}
	}
	return periods
}
