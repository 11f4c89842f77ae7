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

	canTimeOut           bool  // the deal is in a state with a time-out for some of the period
	canTimeOutThroughout bool  // it is in such states all the way from the starter to the ender
	ender                *call // takes the deal out of the period's last state with a time-out; nil if none does

	queried bool  // some Query may have seen this due
	due     int64 // the due, if a Query surely saw it; otherwise 0
}

func (p *period) constrain(k *clock) {
	if p.due != 0 {
		k.narrow(p.starter, p.due-p.untilDue, p.due-p.untilDue)
	}
	mostElapsed := max(p.untilClose-1, 0) // while the deal can time out and stays open
	if p.ender == nil {
		if p.canTimeOutThroughout && k.earliest == k.latest { // or else a Tick without a reply may have closed it
			k.narrow(p.starter, k.latest-mostElapsed, math.MaxInt64)
		}
		return
	}
	k.gaps = append(k.gaps, gap{p.starter, p.ender, 0}) // clock(ender) >= clock(starter)
	if p.canTimeOutThroughout {
		k.gaps = append(k.gaps, gap{p.ender, p.starter, -mostElapsed}) // clock(ender) <= clock(starter) + mostElapsed
	}
	if p.ender.ticks {
		k.gaps = append(k.gaps, gap{p.starter, p.ender, p.untilClose - p.ender.advance()}) // the Tick reaches the close
	}
}

// dueIsIrrelevant reports whether all the dues that the period can have lead to the same replies.
func (p *period) dueIsIrrelevant(k *clock) bool {
	earliestClose, latestClose := p.starter.earliest+p.untilClose, p.starter.latest+p.untilClose
	switch {
	case p.queried:
		return false
	case !p.canTimeOut:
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
		return l.closedBy
	}
	periodOf := make([]int, len(milestones))
	var hadNoTimeOut bool // earlier in this period
	for i, m := range milestones {
		if m.newDue {
			periods = append(periods, period{starter: m.call, untilDue: m.due, untilClose: m.closesAt})
			hadNoTimeOut = false
		}
		periodOf[i] = len(periods) - 1
		if !m.timesOut {
			hadNoTimeOut = true
			continue
		}
		p := &periods[periodOf[i]]
		p.canTimeOut = true
		p.canTimeOutThroughout = !hadNoTimeOut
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
