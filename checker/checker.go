// Package checker judges one transcript: it compares each reply with the
// model's, and runs a monitor for each of the protocol's 13 properties.
package checker

import (
	"context"
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Options say what counts as a failure. The zero value checks everything.
type Options struct {
	Known Known
	// PropertiesOnly skips the comparison with the model.
	PropertiesOnly bool
	// Demand lists the weaknesses of v0.2 that fail instead of being reported as known. A check that
	// does not exercise a property of this list is no pass.
	Demand []string
	// MinCoverage is the percentage of the rules within the target's reach that a pass must have checked.
	MinCoverage int
	// Properties are the user's own. They read the target's replies and the model's world.
	Properties []custom.Property
	// SingleRun skips the second run that oracle_secrecy takes.
	SingleRun bool
	// EveryReply has a [protocol.Service] start the transcript over after an unknown outcome, in place of going on without that reply.
	EveryReply bool
	// Expected spares running the model, for a caller that has its outcome of each message already.
	Expected []*model.Outcome
	// Stop, once closed, ends the judging of a transcript early, since a user's property can make it slow.
	// [Check] then fails with [context.Canceled], and [Judge] sets [Result.Stopped].
	Stop <-chan struct{}
	// Reference is another implementation, whose replies the target's must equal in the fields that both report.
	// Neither the model nor any property then fails anything. Concurrent checks may share only a [protocol.Player].
	Reference protocol.Target
}

// Result is the judgement of one transcript.
type Result struct {
	Transcript traces.Transcript // with the replies that were judged
	Failure    *Failure          // nil if nothing failed

	Judged     int              // how many messages were reached, from the first
	Unanswered int              // how many of those had no recorded reply
	Omitted    protocol.Feature // it stopped at a feature that the target omits
	Stopped    bool             // by [Options.Stop], so that no failure is no pass
	Undecided  bool             // it stopped where unknown outcomes left too much open
	Excused    []Excused

	options   Options
	resent    int           // messages of the second run
	seen, due conduct       // by the target, and by the rules
	whole     []traces.Step // see PartOf
	rest      *conduct      // of a Stream: what the rules do with the messages after its end
	exercised monitor.Set
	closings  []protocol.State
	own       []ownProperty

	referenced  bool            // judged against a reference
	sharedFault *protocol.Fault // it ended where neither that nor the target answered
}

// Excused is a mismatch or a broken property that fails nothing: it is waived, or a known weakness.
type Excused struct {
	Step     int
	Rule     *model.Rule // nil for a property
	Property string
	Ends     bool // the transcript ends here, since the two worlds may differ from now on
}

// Check sends the transcript's messages to the target and judges its replies. A
// crash or a hang is a failure; the error says that the target did not start.
// A transcript that holds a reference's replies is judged against those, unless the options have a reference.
func Check(target protocol.Target, t traces.Transcript, options Options) (*Result, error) {
	if options.Reference != nil || t.HasReference() {
		return checkAgainstReference(target, t, options)
	}
	t, err := record(target, t, options)
	if err != nil {
		return nil, err
	}
	hangs := func(s traces.Step) bool { return s.Fault != nil && s.Fault.Kind == protocol.Hang } // the stuck call might block a second run anywhere
	if options.SingleRun || t.HasUnknown() || slices.ContainsFunc(t.Steps, hangs) {
		return finished(Judge(t, options))
	}
	twin := monitor.Twin(t.Messages()[:replied(t)])
	if twin == nil {
		return finished(Judge(t, options))
	}
	second := traces.New(t.Init, twin)
	for i := range second.Steps {
		second.Steps[i].Delivery = t.Steps[i].Delivery
	}
	if second, err = record(target, second, options); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(second.Steps, func(s traces.Step) bool { return s.Fault != nil }) {
		options.Expected = nil
		return finished(Judge(second, options)) // it is a counterexample by itself
	}
	for i := range replied(second) {
		t.Steps[i].Twin = second.Steps[i].Reply
	}
	return finished(Judge(t, options))
}

func finished(r *Result) (*Result, error) {
	if r.Stopped {
		return nil, context.Canceled
	}
	return r, nil
}

// EndedBy returns the known difference at which the transcript ended, or nil.
func (r *Result) EndedBy() *model.Rule {
	if i := slices.IndexFunc(r.Excused, func(e Excused) bool { return e.Ends }); i >= 0 {
		return r.Excused[i].Rule
	}
	return nil
}

// Counterexample is the transcript up to its failure, as it is saved.
func (r *Result) Counterexample() traces.Transcript {
	t := r.Transcript
	t.Meta.Rule, t.Meta.Property = r.Failure.RuleID(), r.Failure.Property()
	t.Steps = slices.Clone(t.Steps[:r.Failure.Step+1])
	for i := range t.Steps {
		if i < r.Failure.Step || !slices.ContainsFunc(r.Failure.Violations, isSecrecy) {
			t.Steps[i].Twin = nil
		}
	}
	return t
}

func isSecrecy(v Violation) bool { return v.Property == monitor.Secrecy.Name }
