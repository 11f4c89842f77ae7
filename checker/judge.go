package checker

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/tenancy"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Judge judges the replies that a sequential transcript holds. A counterexample
// that was saved for a weakness of v0.2 fails, as if [Options].Demand listed it.
func Judge(t traces.Transcript, options Options) *Result {
	judge := judgeInOrder
	if t.HasUnknown() {
		judge = judgeUncertain
	}
	r := judge(tenancy.OwnPart(t), options)
	r.Transcript = t
	if step, detail := tenancy.ClockGoesBack(t); detail != "" && r.Failure == nil {
		r.Failure = &Failure{Step: step, Violations: []Violation{{tenancy.ClockProperty, tenancy.ClockText, detail}}}
	}
	return r
}

func judgeInOrder(t traces.Transcript, options Options) *Result {
	j := newJudge(t, options)
	if j.Omitted == "" {
		j.steps()
	}
	j.exercised |= j.book.Exercised
	return j.Result
}

func newJudge(t traces.Transcript, options Options) *judge {
	j := &judge{
		Result: &Result{Transcript: t, options: options, referenced: t.HasReference()},
		world:  model.New(t.Init), book: monitor.New(t.Init, t.Profile),
	}
	if len(t.Init.Funds) > 0 && t.Profile.Lacks(protocol.FeatureFunds) {
		j.Omitted = protocol.FeatureFunds
	} else {
		j.watchOwn()
	}
	return j
}

// steps judges each message, and reports whether the transcript could go on after the last.
func (j *judge) steps() bool {
	for i := range j.Transcript.Steps {
		if j.stops() || !j.step(i) {
			return false
		}
	}
	return true
}

type judge struct {
	*Result
	world *model.World
	book  *monitor.Book

	// Users' conditions read these. They follow the transcript only as far as one has asked.
	watch   *watch.Run
	watched int
	latest  *custom.Step
}

// step judges one message, and reports whether the transcript goes on.
func (j *judge) step(i int) bool {
	step, profile := &j.Transcript.Steps[i], j.Transcript.Profile
	want := j.expect(i)
	if j.Omitted = want.Omitted(step.Message, profile); j.Omitted != "" {
		return false
	}
	j.Judged++
	if j.referenced && (step.Fault == nil || step.ReferenceFault != nil) {
		return j.stepAgainstReference(i, want)
	}
	if step.Fault != nil {
		j.Failure = &Failure{Step: i, Fault: step.Fault}
		if j.options.Known.Lists(j.Failure.Name()) {
			// A search that keeps going has found this already.
			j.Failure, j.Excused = nil, append(j.Excused, Excused{Step: i, Rule: want.Decision, Ends: true})
		}
		return false
	}
	if step.Reply == nil {
		j.Unanswered++
		// The monitors need a reply to follow the later ones, but the model's shows nothing of the target.
		exercised := j.book.Exercised
		j.book.Observe(step.Message, &want.Reply)
		j.book.Exercised = exercised
		j.judgeOwn(i)
		return true
	}
	j.noteActs(step, want)
	failure, goesOn := Failure{Step: i}, true
	if !j.options.PropertiesOnly {
		failure.Differences = Compare(step.Message, want, step.Reply, profile)
		goesOn = j.waive(&failure, want)
	}
	waivedEnd := !goesOn && failure.Rule == nil
	for _, v := range append(j.observe(step), j.judgeOwn(i)...) {
		// What a waived difference breaks is shown, and is part of that difference.
		if j.excuses(&failure, v.Property) || waivedEnd && len(failure.Differences) > 0 {
			j.Excused = append(j.Excused, Excused{Step: i, Property: v.Property.Name})
		} else {
			failure.Violations = append(failure.Violations, violation(v))
		}
	}
	if !waivedEnd {
		j.due.rules.Merge(want.Rules)
	}
	if failure.Rule != nil || failure.Violations != nil {
		j.Failure = new(failure)
		return false
	}
	if goesOn && (!j.options.PropertiesOnly || Agree(want.Nearest(step.Reply, profile), step.Reply, profile)) {
		j.cover(want)
	}
	return goesOn
}

func (j *judge) expect(i int) *model.Outcome {
	if j.options.Expected != nil {
		return j.options.Expected[i]
	}
	return j.world.Apply(j.Transcript.Steps[i].Message)
}

// view is a step as users' conditions read it.
func (j *judge) view(i int) *custom.Step {
	if j.watch == nil {
		readers := slices.Clip(j.options.Properties)
		if j.options.Known.haveConditions() {
			readers = append(readers, custom.Property{}) // it may read any deal
		}
		j.watch = watch.Start(j.Transcript.Init, readers...)
	}
	for ; j.watched <= i; j.watched++ {
		step := &j.Transcript.Steps[j.watched]
		j.latest = j.watch.Step(step.Message, step.Reply)
	}
	return j.latest
}

func (k Known) haveConditions() bool {
	return slices.ContainsFunc(k, func(w Waiver) bool { return w.When != "" })
}

// waive gives the failure the rule of its first difference that is not known, and reports whether the transcript goes on.
func (j *judge) waive(f *Failure, want *model.Outcome) (goesOn bool) {
	if len(j.options.Known)+len(f.Differences) == 0 {
		return true
	}
	i := f.Step
	known, err := j.options.Known.At(f.Differences, want.Rules, func() *custom.Step { return j.view(i) })
	f.BrokenWaiver = err
	var waived []*model.Rule
	goesOn = true
	for _, d := range f.Differences {
		rule := known.Waives(d)
		if rule == nil {
			f.unwaived = append(f.unwaived, d)
			continue
		}
		if goesOn = goesOn && d.Cosmetic(); !slices.Contains(waived, rule) {
			waived = append(waived, rule)
		}
	}
	if f.unwaived != nil {
		f.Rule = f.unwaived[0].Rules[0]
		return false
	}
	if silent := known.Silences(want.Rules); silent != nil {
		if goesOn = false; !slices.Contains(waived, silent) {
			waived = append(waived, silent)
		}
	}
	for _, rule := range waived {
		j.Excused = append(j.Excused, Excused{Step: i, Rule: rule, Ends: !goesOn})
	}
	return goesOn
}

func (j *judge) observe(step *traces.Step) []monitor.Violation {
	violations := j.book.Observe(step.Message, step.Reply)
	if step.Twin == nil {
		return violations
	}
	j.resent++
	j.exercised.Add(monitor.Secrecy)
	first, second := monitor.WithoutReveals(*step.Reply), monitor.WithoutReveals(*step.Twin)
	if Agree(&first, &second, j.Transcript.Profile) {
		return violations
	}
	detail := "the reply is " + first.Object().String() + ", and without deceptive_alt it is " + second.Object().String()
	return append(violations, monitor.Violation{Property: monitor.Secrecy, Detail: detail})
}

func (j *judge) excuses(f *Failure, p *monitor.Property) bool {
	i := f.Step
	isListed, err := j.options.Known.Excuses(p.Name, func() *custom.Step { return j.view(i) })
	f.BrokenWaiver = cmp.Or(f.BrokenWaiver, err)
	demanded := slices.Contains(j.options.Demand, p.Name) || j.Transcript.Meta.Property == p.Name
	return isListed || j.Transcript.Init.Rules().IsWeakness(p.Name) && !demanded
}

func (j *judge) cover(want *model.Outcome) {
	j.seen.rules.Merge(want.Rules)
	for i := range want.Reply.Events {
		if e := &want.Reply.Events[i]; e.Type == protocol.EventClosed {
			j.closings = append(j.closings, e.State)
		}
	}
}
