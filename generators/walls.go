package generators

import "github.com/dealverify/dealverify/model"

// wall is where a known difference ends transcripts: a rule that applies in one phase of a deal.
type wall struct {
	rule  *model.Rule
	phase phases
}

type wallCount struct{ hit, passed int }

func (guide *Guide) hit(o *model.Outcome, k mark, waived *model.Rule) {
	if !o.Rules.Has(waived) {
		waived = o.Decision // the target failed a check that the model passed
	}
	if guide.walls == nil {
		guide.walls = map[wall]*wallCount{}
	}
	at := wall{waived, k.phase}
	if guide.walls[at] == nil {
		guide.walls[at] = &wallCount{}
	}
	guide.walls[at].hit++
}

func (guide *Guide) pass(o *model.Outcome, k mark) {
	for at, n := range guide.walls {
		if at.matches(o, k) {
			n.passed++
		}
	}
}

func (w wall) matches(o *model.Outcome, k mark) bool {
	return w.phase == k.phase && o.Rules.Has(w.rule)
}

// avoids reports whether the message is more likely than not to end the transcript at a known difference.
func (guide *Guide) avoids(c *candidate) bool {
	if guide == nil {
		return false
	}
	for at, n := range guide.walls {
		if n.hit > n.passed && at.matches(c.outcome, c.mark) {
			return true
		}
	}
	return false
}
