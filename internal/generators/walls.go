package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
)

// wall is where a known difference ends transcripts: a rule that applies in one phase of a deal.
type wall struct {
	rule        *model.Rule
	phase       phases
	hit, passed int
}

func (guide *Guide) hit(o *model.Outcome, k mark, waived *model.Rule) {
	if !o.Rules.Has(waived) {
		waived = o.Decision // the target failed a check that the model passed
	}
	i := slices.IndexFunc(guide.walls, func(w wall) bool { return w.rule == waived && w.phase == k.phase })
	if i < 0 {
		i, guide.walls = len(guide.walls), append(guide.walls, wall{rule: waived, phase: k.phase})
	}
	guide.walls[i].hit++
}

func (guide *Guide) pass(o *model.Outcome, k mark) {
	for i := range guide.walls {
		if w := &guide.walls[i]; w.matches(o, k) {
			w.passed++
		}
	}
}

func (w wall) matches(o *model.Outcome, k mark) bool {
	return w.phase == k.phase && o.Rules.Has(w.rule)
}

// avoids reports whether the message is more likely than not to end the transcript at a known difference.
func (guide *Guide) avoids(c candidate) bool {
	return guide != nil && slices.ContainsFunc(guide.walls, func(w wall) bool { return w.hit > w.passed && w.matches(c.outcome, c.mark) })
}
