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
	longestParent = 80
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
		for _, feature := range k.features {
			if i < longestParent && !guide.seen[feature] && len(run.Outcomes[i].Deals) > 0 {
				newest, guide.seen[feature] = i, true
			}
		}
		guide.pass(run.Outcomes[i], k)
	}
	if newest > 0 {
		guide.keep(run, newest)
	}
}

// keep saves a run up to its novel message, without the messages that changed nothing but the one just before.
func (guide *Guide) keep(run *Run, novel int) {
	parent := &Run{Init: run.Init, style: run.style}
	for i, o := range run.Outcomes[:novel+1] {
		closes := slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.State.Closed() })
		if i == novel && closes {
			break // what is worth exploring is the state before
		}
		if len(o.Deals) > 0 || i == novel-1 || o.Reply.OK && run.Messages[i].Type() == protocol.TypeTick {
			parent.Messages, parent.marks = append(parent.Messages, run.Messages[i]), append(parent.marks, run.marks[i])
		}
	}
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
