// Package linearize finds races and bad recoveries. It judges concurrent histories with
// porcupine against the model, generates races, shrinks them, and kills servers under load.
//
// A history is linearizable if some order of its calls, which keeps each call after those
// that returned before it began, gets every recorded reply from the model.
//
// Porcupine backtracks through the orders of a window of calls (order.go). This package tells it
// which calls are worth trying in each state (commute.go) and what the model makes of them
// (effect.go). A planner writes the races, [Run] sends them, and a shrinker makes scripts of them.
package linearize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/internal/tenancy"
	"github.com/dealverify/dealverify/traces"
)

// Result is the judgement of one history.
type Result struct {
	History traces.Transcript
	// Ordered judges the calls as if they had come one at a time, in the order that was found,
	// or as far as any order goes. Its Failure is one that takes no race to explain.
	Ordered *checker.Result
	// Conflict is set if no order explains the replies.
	Conflict *Conflict
	// Incomplete says why there is no answer. Such a result is no pass.
	Incomplete string

	Overlapped int // calls that were open at the same time as another
	Unknown    int // calls without a reply

	spans  []span
	search *orderSearch
}

// Failed reports whether the history has a conflict or any other failure.
func (r *Result) Failed() bool { return r.Conflict != nil || r.Ordered.Failure != nil }

// AddTo counts the history. Every call of a conflict counts, though the order that gets furthest stops short of some.
func (r *Result) AddTo(tally *checker.Tally) {
	before := tally.Messages
	tally.Add(r.Ordered)
	if r.Conflict != nil {
		tally.Messages = before + len(r.History.Steps)
	}
}

// Judge judges the replies that a concurrent history holds. The error says that the history is
// ill-formed. If ctx ends, the result is promptly Incomplete.
func Judge(ctx context.Context, history traces.Transcript, options checker.Options) (*Result, error) {
	if options.PropertiesOnly {
		return nil, errors.New("a concurrent history is judged by the model, so the comparison with it can't be skipped")
	}
	own := tenancy.OwnPart(history)
	spans, err := spans(own)
	if err != nil {
		return nil, err
	}
	r := &Result{History: history, Overlapped: overlapped(spans), spans: spans}
	for _, step := range history.Steps {
		if step.Call != nil && step.Reply == nil {
			r.Unknown++
		}
	}
	r.search = findOrder(own, spans, options.Known, func() bool { return ctx.Err() == nil })
	r.conclude(ctx, options)
	return r, nil
}

func (r *Result) conclude(ctx context.Context, options checker.Options) {
	s := r.search
	judge := func(order []*call) { r.Ordered = checker.Judge(s.transcript(order), options) }
	switch {
	case s.found != nil:
		judge(s.found.path())
		if r.History.HasUnknown() {
			r.Ordered.PartOf(r.History)
		}
	case s.stopped:
		judge(nil)
		r.Incomplete = limit.WhyEnded(ctx) + " before an order was found or ruled out"
	case s.excused != nil:
		judge(append(s.excused.state.path(), s.excused.call))
		r.Ordered.PartOf(r.History)
	default:
		r.Ordered = checker.Judge(r.sequentialStart(), options)
		if r.Ordered.Failure == nil {
			judge(s.furthest.state.path())
			r.Conflict = s.explain(r)
		}
	}
	if step, detail := tenancy.ClockGoesBack(r.History); detail != "" && !r.Failed() {
		r.Ordered.Transcript = r.History
		r.Ordered.Failure = &checker.Failure{Step: step, Violations: []checker.Violation{{Property: tenancy.ClockProperty, Text: tenancy.ClockText, Detail: detail}}}
	}
	if i := slices.IndexFunc(r.History.Steps, func(step traces.Step) bool { return step.Fault != nil }); i >= 0 {
		r.Conflict = nil
		r.Ordered.Transcript = r.History
		r.Ordered.Failure = &checker.Failure{Step: i, Fault: r.History.Steps[i].Fault}
	}
	if r.Ordered.Omitted != "" {
		r.Incomplete = fmt.Sprintf("a history needs the feature %s, which the target omits", r.Ordered.Omitted)
	}
}

// sequentialStart is the history as far as its calls plainly came one at a time.
func (r *Result) sequentialStart() traces.Transcript {
	own := tenancy.OwnPart(r.History)
	start := own
	start.Steps = nil
	for _, w := range waves(r.spans) {
		step := own.Steps[w[0]]
		if len(w) > 1 || step.Call != nil && (step.Reply == nil || step.Call.Restart) {
			break
		}
		step.Call = nil
		start.Steps = append(start.Steps, step)
	}
	return start
}
