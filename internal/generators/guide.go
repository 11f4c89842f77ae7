// This file keeps the starts of runs that covered something new, for later runs to extend.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Guide is the corpus and the coverage map of coverage-guided fuzzing, with coverage measured
// in the model of one version or dialect. Its memory is bounded. Any number of
// generators may read it at once, as long as none of its methods is running.
type Guide struct {
	prefixes []*Run // the corpus, a ring buffer: runs cut down to the messages that reached something new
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

// Learn takes in a run whose first n messages were checked. If a known
// difference ended it at the n-th, waived is that rule, and otherwise nil.
func (guide *Guide) Learn(run *Run, n int, waived *model.Rule) {
	if run.drilled {
		return
	}
	if waived != nil {
		n--
		guide.noteEnded(run.Outcomes[n], run.coverage[n], waived)
	}
	lastNovel := -1
	for i, info := range run.coverage[:n] {
		novel := guide.cover(run.Outcomes[i], info)
		if novel {
			lastNovel = i
		}
		guide.noteWentOn(run.Outcomes[i], info)
	}
	if lastNovel > 0 && len(run.Messages) < longestRunToKeep {
		guide.keep(prefixLeadingTo(run, lastNovel))
	}
}

// cover records what a message covers, and reports whether any of it is new. Only a change to a deal is worth extending.
func (guide *Guide) cover(o *model.Outcome, info coverageInfo) (novel bool) {
	if len(o.Deals) == 0 || len(o.Deals[0].Checklist) > hugeChecklist {
		return false
	}
	for _, point := range info.covers {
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
		prefix.coverage = append(prefix.coverage, run.coverage[i])
		if changesDeal && m.Type() == protocol.TypeOfferSupersede {
			id = m.OfferID() // follow the deal that it replaced
		} else if changesDeal && run.coverage[i].state == noDeal {
			break // this message made the deal
		}
	}
	slices.Reverse(prefix.Messages)
	slices.Reverse(prefix.coverage)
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
	age := min(d.IntN(len(guide.prefixes)), d.IntN(len(guide.prefixes))) // the lesser of two draws leans towards 0
	return guide.prefixes[(guide.kept-1-age)%mostPrefixes]
}
