// This file judges a transcript in which some outcomes are unknown. Each of those messages
// takes effect once, at its place or any later one, or not at all.

package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// mostPossibilities is where the judging of a transcript is given up.
const mostPossibilities = 512

// possibility is one way in which the unknown outcomes may have gone so far.
type possibility struct {
	world   *model.World
	pending []int // the steps that may yet take effect
	order   []int // those that have, answered or not
}

// judgeUncertain finds an order that explains as many replies as any does, and judges that.
func judgeUncertain(t traces.Transcript, options Options) *Result {
	order, reached := likeliestOrder(t, options)
	certain := t
	certain.Steps = make([]traces.Step, len(order))
	for k, i := range order {
		certain.Steps[k] = t.Steps[i]
	}
	options.Expected = nil
	r := judgeInOrder(certain, options)
	upTo := func(count int) int { return slices.Max(append(order[:count:count], -1)) + 1 }
	r.whole = t.Steps
	if r.Failure != nil {
		r.Failure.Step = order[r.Failure.Step]
	}
	for k := range r.Excused {
		r.Excused[k].Step = upTo(r.Excused[k].Step+1) - 1
	}
	for k := range r.own {
		r.own[k].example = upTo(r.own[k].example)
	}
	answered, ranOut := r.Judged-r.Unanswered, r.Judged == len(order) && r.Failure == nil && r.EndedBy() == nil
	r.Judged = upTo(r.Judged)
	if ranOut {
		r.Judged, r.Undecided = reached, reached < len(t.Steps)
	}
	r.Unanswered = r.Judged - answered
	return r
}

// likeliestOrder lists the steps that took effect, and says how far into the transcript that goes.
func likeliestOrder(t traces.Transcript, options Options) (order []int, reached int) {
	u := uncertainty{Transcript: t, known: slices.Clone(options.Known), numbers: map[*model.Deal]int{}, byContent: map[string]int{}}
	for i := range u.known {
		u.known[i].When = "" // it is evaluated when the order is judged
	}
	alive := []possibility{{world: model.New(t.Init)}}
	for i := range t.Steps {
		if t.Steps[i].Unknown() && options.PropertiesOnly { // only the model can tell what became of it
			return alive[0].order, i
		}
		if t.Steps[i].Unknown() {
			for k := range alive {
				alive[k].pending = append(slices.Clip(alive[k].pending), i)
			}
			continue
		}
		all := u.withLateEffects(alive)
		if len(all) > mostPossibilities {
			return alive[0].order, i
		}
		var nearest []int
		alive, nearest = u.explaining(all, i, options.PropertiesOnly)
		if len(alive) == 0 {
			return u.deadEnd(nearest), i + 1
		}
	}
	return alive[0].order, len(t.Steps)
}

type uncertainty struct {
	traces.Transcript
	known   Known
	excused []int // the longest order that ends at a known difference or an omitted feature

	// Deals that are alike have one number.
	numbers   map[*model.Deal]int
	byContent map[string]int
}

func (u *uncertainty) deadEnd(nearest []int) []int {
	if u.excused != nil {
		return u.excused
	}
	return nearest
}

// withLateEffects adds what each possibility becomes if pending messages take effect now.
func (u *uncertainty) withLateEffects(alive []possibility) (all []possibility) {
	if len(alive) == 1 && len(alive[0].pending) == 0 {
		return alive
	}
	seen := map[string]bool{}
	add := func(p possibility) {
		if key := u.key(p); !seen[key] {
			seen[key] = true
			all = append(all, p)
		}
	}
	for _, p := range alive {
		add(p)
	}
	for next := 0; next < len(all) && len(all) <= mostPossibilities; next++ {
		p := all[next]
		for k, i := range p.pending {
			m := u.Steps[i].Message
			if o := p.world.Try(m); len(o.Deals) == 0 && o.Now == p.world.Now() {
				continue
			}
			world := model.Resume(u.Init, p.world.Now(), p.world.Net(), p.world.Deals()...)
			world.Apply(m)
			add(possibility{world, slices.Concat(p.pending[:k], p.pending[k+1:]), slices.Concat(p.order, []int{i})})
		}
	}
	return all
}

// key is equal for possibilities with the same future. The ledger follows from the deals.
func (u *uncertainty) key(p possibility) string {
	var deals []int
	for _, d := range p.world.Deals() {
		if u.numbers[d] == 0 {
			content, _ := json.Marshal(d) // plain data, whose text was valid in a message
			u.numbers[d] = cmp.Or(u.byContent[string(content)], len(u.byContent)+1)
			u.byContent[string(content)] = u.numbers[d]
		}
		deals = append(deals, u.numbers[d])
	}
	return fmt.Sprint(p.world.Now(), p.pending, deals)
}

// explaining takes a step in each possibility, and keeps those that get its reply.
// Of the others, nearest is the order with the fewest differences.
func (u *uncertainty) explaining(all []possibility, i int, anyReply bool) (alive []possibility, nearest []int) {
	step, fewest := &u.Steps[i], 0
	for _, p := range all {
		o := p.world.Apply(step.Message)
		p.order = append(p.order, i)
		var differences []Difference
		if step.Reply != nil && !anyReply {
			differences = Compare(step.Message, o, step.Reply, u.Profile)
		}
		unwaived := slices.ContainsFunc(differences, func(d Difference) bool { return u.known.Waives(d) == nil })
		lasting := slices.ContainsFunc(differences, func(d Difference) bool { return !d.Cosmetic() })
		switch {
		case o.Omitted(step.Message, u.Profile) != "", !unwaived && lasting:
			u.excused = p.order
		case !unwaived:
			alive = append(alive, p)
			if u.known.Silences(o.Rules) != nil {
				u.excused = slices.Clone(p.order)
			}
		case nearest == nil || len(differences) < fewest:
			nearest, fewest = p.order, len(differences)
		}
	}
	return alive, nearest
}
