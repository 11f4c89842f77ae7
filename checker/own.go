package checker

import (
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/traces"
)

// ownProperty is one of the user's own, in one transcript.
type ownProperty struct {
	*custom.Property
	example int // how many messages its first example takes; 0 if there is none
}

func (j *judge) watchOwn() {
	for i := range j.options.Properties {
		j.own = append(j.own, ownProperty{Property: &j.options.Properties[i]})
	}
}

// judgeOwn takes in a step, and returns the user's properties that it breaks. One without a reply breaks none.
func (j *judge) judgeOwn(i int) (violations []monitor.Violation) {
	if j.own == nil {
		return nil
	}
	reply := j.Transcript.Steps[i].Reply
	step := j.view(i)
	for k := range j.own {
		p := &j.own[k]
		if reply == nil || p.example > 0 {
			continue
		}
		if example, broken := p.Judge(step); example {
			p.example = i + 1
		} else if broken != "" {
			violations = append(violations, monitor.Violation{Property: &monitor.Property{Name: p.Name, Text: p.Text}, Detail: broken})
		}
	}
	return violations
}

// Example is a transcript whose last step meets a user's property that asks for one.
type Example struct {
	custom.Property
	Transcript traces.Transcript
}

func (t *Tally) addOwn(r *Result) {
	for _, p := range r.own {
		i := slices.IndexFunc(t.own, func(known Example) bool { return known.Name == p.Name })
		if i < 0 {
			i, t.own = len(t.own), append(t.own, Example{Property: *p.Property})
		}
		if best := &t.own[i].Transcript; p.example > 0 && (best.Steps == nil || p.example < len(best.Steps)) {
			*best = r.Transcript
			best.Steps = slices.Clone(best.Steps[:p.example])
		}
	}
}

// Examples lists the shortest example of each property that has had one.
func (t *Tally) Examples() []Example {
	return slices.DeleteFunc(slices.Clone(t.own), func(e Example) bool { return e.Transcript.Steps == nil })
}

func (t *Tally) ownStatus(p Example) string {
	switch {
	case slices.Contains(t.failed, p.Name):
		return Failed
	case t.excused[p.Name] > 0:
		return Waived
	case p.Transcript.Steps != nil:
		return Seen
	case p.Sometimes:
		return NeverSeen
	case t.Messages == t.Unanswered:
		return NeverExercised
	}
	return Held
}

func (j *judge) stops() bool {
	select {
	case <-j.options.Stop:
		j.Stopped = true
	default:
	}
	return j.Stopped
}
