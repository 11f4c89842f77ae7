// This file keeps the starts of runs that covered something new, for later runs to extend.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Guide remembers what the runs of one version or dialect have reached in the model, so
// that later runs reach something else. Its memory is bounded. Any number of
// generators may read it at once, as long as none of its methods is running.
type Guide struct {
	prefixes []*Run // a ring of the latest
	kept     int    // how many prefixes there have been
	waivers  []waiverSite
	covered  [coveragePoints]bool
}

const (
	mostPrefixes     = 256
	longestRunToKeep = 300
)

// CopyTo makes another guide the same as this one, so that one can learn while the other is read.
func (guide *Guide) CopyTo(other *Guide) {
	other.prefixes = append(other.prefixes[:0], guide.prefixes...)
	other.kept = guide.kept
	other.waivers = append(other.waivers[:0], guide.waivers...)
	other.covered = guide.covered
}

// Learn takes in a run of which the first judged messages were checked. Unless
// it is nil, waived is the known difference at which the last of them ended it.
func (guide *Guide) Learn(run *Run, judged int, waived *model.Rule) {
	if run.drilled {
		return
	}
	if waived != nil {
		judged--
		guide.noteEnded(run.Outcomes[judged], run.labels[judged], waived)
	}
	lastNovel := -1
	for i, l := range run.labels[:judged] {
		novel := guide.cover(run.Outcomes[i], l)
		if novel {
			lastNovel = i
		}
		guide.noteWentOn(run.Outcomes[i], l)
	}
	if lastNovel > 0 && len(run.Messages) < longestRunToKeep {
		guide.keep(prefixLeadingTo(run, lastNovel))
	}
}

// cover records what a message covers, and reports whether any of it is new. Only a change to a deal is worth extending.
func (guide *Guide) cover(o *model.Outcome, l label) (novel bool) {
	if len(o.Deals) == 0 || len(o.Deals[0].Checklist) > longChecklist {
		return false
	}
	for _, point := range l.covers {
		novel = novel || !guide.covered[point]
		guide.covered[point] = true
	}
	return novel
}

// prefixLeadingTo has the messages that led a deal to something new: those
// that changed it or the clock, and the one just before the novel one.
func prefixLeadingTo(run *Run, novel int) *Run {
	prefix := &Run{Init: run.Init, style: run.style}
	deal := run.Outcomes[novel].Deals[0]
	id, last := deal.ID, novel
	if deal.State.Closed() {
		last-- // what is worth exploring is the state before
	}
	for i := last; i >= 0; i-- {
		m, o := run.Messages[i], run.Outcomes[i]
		changesDeal := slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.ID == id })
		movesClock := o.Accepted() && m.Type() == protocol.TypeTick
		if !changesDeal && !movesClock && i != novel-1 {
			continue
		}
		prefix.Messages = append(prefix.Messages, m)
		prefix.labels = append(prefix.labels, run.labels[i])
		if changesDeal && m.Type() == protocol.TypeOfferSupersede {
			id = m.OfferID() // follow the deal that it replaced
		} else if changesDeal && run.labels[i].state == noDeal {
			break // this message made the deal
		}
	}
	slices.Reverse(prefix.Messages)
	slices.Reverse(prefix.labels)
	return prefix
}

func (guide *Guide) keep(prefix *Run) {
	if len(guide.prefixes) < mostPrefixes {
		guide.prefixes = append(guide.prefixes, nil)
	}
	guide.prefixes[guide.kept%mostPrefixes] = prefix
	guide.kept++
}

// pickPrefix now and then returns a prefix to extend, mostly a recent one, since those reached the rarest states.
func (guide *Guide) pickPrefix(d dice) *Run {
	if guide == nil || len(guide.prefixes) == 0 || !d.chance(chanceOfExtendingPrefix) {
		return nil
	}
	age := min(d.IntN(len(guide.prefixes)), d.IntN(len(guide.prefixes)))
	return guide.prefixes[(guide.kept-1-age)%mostPrefixes]
}
