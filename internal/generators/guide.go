package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Guide remembers what the runs of one version have reached in the model, so
// that later runs reach something else. Its memory is bounded. Any number of
// generators may read it at once, as long as none of its methods is running.
type Guide struct {
	corpus []*Run // starts of runs that reached something new
	kept   int
	walls  []wall
	seen   [1 << 16]bool // by feature
}

// CopyTo makes another guide the same as this one, so that one can learn while the other is read.
func (guide *Guide) CopyTo(other *Guide) {
	other.corpus, other.walls = append(other.corpus[:0], guide.corpus...), append(other.walls[:0], guide.walls...)
	other.kept, other.seen = guide.kept, guide.seen
}

const (
	corpusSize    = 256
	longestParent = 300
)

// Learn takes in a run of which the first judged messages were checked. Unless
// it is nil, waived is the known difference at which the last of them ended it.
func (guide *Guide) Learn(run *Run, judged int, waived *model.Rule) {
	if waived != nil {
		judged--
		guide.hit(run.Outcomes[judged], run.marks[judged], waived)
	}
	newest := -1
	for i, k := range run.marks[:judged] {
		deals := run.Outcomes[i].Deals
		for _, feature := range k.features {
			if !guide.seen[feature] && len(deals) > 0 && len(deals[0].Checklist) <= longChecklist {
				newest, guide.seen[feature] = i, true
			}
		}
		guide.pass(run.Outcomes[i], k)
	}
	if newest > 0 && len(run.Messages) < longestParent {
		guide.keep(run, newest)
	}
}

// keep saves the messages that led a deal to something new: those that changed it or the clock, and the one just before.
func (guide *Guide) keep(run *Run, novel int) {
	parent, id := &Run{Init: run.Init, style: run.style}, run.Outcomes[novel].Deals[0].ID
	for i := novel; i >= 0 && id != ""; i-- {
		m, o := run.Messages[i], run.Outcomes[i]
		changes := slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.ID == id })
		switch {
		case i == novel && o.Deals[0].State.Closed(): // what is worth exploring is the state before
			continue
		case !changes && i != novel-1 && (!o.Reply.OK || m.Type() != protocol.TypeTick):
			continue
		case changes && m.Type() == protocol.TypeOfferSupersede:
			id = m.OfferID()
		case changes && run.marks[i].phase == 0: // it made the deal
			id = ""
		}
		parent.Messages, parent.marks = append(parent.Messages, m), append(parent.marks, run.marks[i])
	}
	slices.Reverse(parent.Messages)
	slices.Reverse(parent.marks)
	if len(guide.corpus) < corpusSize {
		guide.corpus = append(guide.corpus, nil)
	}
	guide.corpus[guide.kept%corpusSize] = parent
	guide.kept++
}

// parent now and then picks a kept run to extend, mostly a recent one, since those reached the rarest states.
func (guide *Guide) parent(d dice) *Run {
	if guide == nil || len(guide.corpus) == 0 || !d.percent(25) {
		return nil
	}
	age := min(d.IntN(len(guide.corpus)), d.IntN(len(guide.corpus)))
	return guide.corpus[(guide.kept-1-age)%corpusSize]
}
