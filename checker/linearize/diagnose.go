package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/tenancy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// Diagnosis is a broken promise that would explain every reply of a failing transcript. It lists
// as few steps as it takes, by their indexes. At most one of its lists is set.
type Diagnosis struct {
	Lost    []int // were acknowledged before a kill, and are gone after it
	Applied []int // took effect in a try that was refused as not applied
	Twice   []int // have an unknown outcome, and took effect twice
}

// mostStepsToDiagnose bounds all the searches of one diagnosis, which is only a hint.
const mostStepsToDiagnose = 500_000

// Diagnose looks for a [Diagnosis] of a history's conflict.
func (r *Result) Diagnose() Diagnosis {
	if r.Conflict == nil {
		return Diagnosis{}
	}
	return diagnose(r.History, r.Conflict.Step, r.search.known)
}

// Diagnose looks for a [Diagnosis] of a plain transcript that fails at its last step.
func Diagnose(t traces.Transcript) Diagnosis { return diagnose(t, len(t.Steps)-1, nil) }

func diagnose(t traces.Transcript, failing int, known checker.Known) (found Diagnosis) {
	all, err := spans(t)
	if err != nil || len(all) > mostPlainCalls {
		return found
	}
	d := &diagnosis{history: tenancy.OwnPart(t), spans: all, end: all[failing].knownEnd(), known: known}
	refused := d.where(func(s traces.Step) bool { return s.Delivery != nil && s.Delivery.Refused != nil })
	if found.Applied = d.fewest(refused, d.withEchoes); found.Applied != nil {
		return found
	}
	if found.Twice = d.fewest(d.where(traces.Step.Unknown), d.withEchoes); found.Twice != nil {
		return found
	}
	// A reply that only showed what was lost is in doubt too, but is no loss.
	found.Lost = slices.DeleteFunc(d.fewest(d.answeredBeforeKill(), d.withDoubts), func(i int) bool {
		step := t.Steps[i]
		return model.TypeNamed(t.Init.Rules(), step.Message.Type()).ReadOnly || !step.Reply.OK && len(step.Reply.Events) == 0
	})
	return found
}

type diagnosis struct {
	history traces.Transcript
	spans   []span
	end     moment // of the call that fails; what starts later is left out
	known   checker.Known
	steps   int
}

func (d *diagnosis) where(suspect func(traces.Step) bool) (indexes []int) {
	for i, step := range d.history.Steps {
		if suspect(step) && d.spans[i].start.before(d.end) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (d *diagnosis) answeredBeforeKill() []int {
	kills := d.where(func(s traces.Step) bool { return s.Call != nil && s.Call.Restart })
	if kills == nil {
		return nil
	}
	last := d.spans[slices.MaxFunc(kills, func(a, b int) int { return d.spans[a].start.compare(d.spans[b].start) })].start
	answered := d.where(func(s traces.Step) bool { return s.Reply != nil })
	return slices.DeleteFunc(answered, func(i int) bool { return !d.spans[i].start.before(last) })
}

// A supposition is the history, had something gone wrong with the suspects.
type supposition func(suspects []int) ([]traces.Step, []span)

// fewest clears the suspects one by one, the earliest first. It is nil unless some explain the history, and are needed to.
func (d *diagnosis) fewest(suspects []int, suppose supposition) []int {
	if suspects == nil || !d.explains(suppose(suspects)) || d.explains(suppose(nil)) {
		return nil
	}
	for _, cleared := range slices.Clone(suspects) {
		rest := slices.DeleteFunc(slices.Clone(suspects), func(i int) bool { return i == cleared })
		if d.explains(suppose(rest)) {
			suspects = rest
		}
	}
	if d.steps >= mostStepsToDiagnose {
		return nil
	}
	return suspects
}

// withEchoes lets each suspect take effect once more: for each refusal, or else just once.
func (d *diagnosis) withEchoes(suspects []int) ([]traces.Step, []span) {
	steps, spans := slices.Clone(d.history.Steps), slices.Clone(d.spans)
	for _, i := range suspects {
		for range max(1, len(steps[i].Delivery.Refused)) {
			steps = append(steps, traces.Step{Message: steps[i].Message})
			spans = append(spans, spans[i].inDoubt())
		}
	}
	return steps, spans
}

// withDoubts lets each suspect have no effect.
func (d *diagnosis) withDoubts(suspects []int) ([]traces.Step, []span) {
	steps, spans := slices.Clone(d.history.Steps), slices.Clone(d.spans)
	for _, i := range suspects {
		steps[i].Reply, spans[i] = nil, spans[i].inDoubt()
	}
	return steps, spans
}

func (s span) inDoubt() span {
	s.end.edge = lapses
	return s
}

func (d *diagnosis) explains(steps []traces.Step, spans []span) bool {
	history := d.history
	history.Steps = nil
	var kept []span
	for i, s := range spans {
		if s.start.before(d.end) {
			history.Steps, kept = append(history.Steps, steps[i]), append(kept, s)
		}
	}
	return findOrder(history, kept, d.known, func() bool {
		d.steps++
		return d.steps < mostStepsToDiagnose
	}).found != nil
}
