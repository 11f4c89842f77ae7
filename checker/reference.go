// This file plays a transcript on a target and on the reference that it is judged against.

package checker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// answers are what came of playing messages. A fault belongs to the message after the last reply.
type answers struct {
	profile protocol.Profile
	replies []protocol.Reply
	fault   *protocol.Fault
}

func play(target protocol.Target, t traces.Transcript) (a answers, err error) {
	a.profile, a.replies, err = protocol.Play(target, t.Init, t.Messages())
	if errors.As(err, &a.fault) || errors.Is(err, protocol.ErrUnknownOutcome) { // the rest goes unanswered
		return a, nil
	}
	return a, err
}

func (a answers) at(step int) (*protocol.Reply, *protocol.Fault) {
	switch {
	case step < len(a.replies):
		return &a.replies[step], nil
	case step == len(a.replies):
		return nil, a.fault
	}
	return nil, nil
}

// checkAgainstReference is [Check] with a reference: that of the options, or else the one that the transcript recorded.
func checkAgainstReference(target protocol.Target, t traces.Transcript, options Options) (*Result, error) {
	got, err := play(target, t)
	if err != nil {
		return nil, err
	}
	t.Steps = slices.Clone(t.Steps)
	if options.Reference != nil {
		want, err := play(options.Reference, t)
		// Writing ahead can blame a fault on the wrong message or transcript, and a shared one would seem a difference.
		if err == nil && want.fault != nil && len(want.replies) != len(got.replies) {
			got = pinFault(target, t, got)
			want, err = play(isolated(options.Reference), t)
		}
		if err != nil {
			return nil, fmt.Errorf("the reference: %w", err)
		}
		t.Profile = want.profile
		for i := range t.Steps {
			t.Steps[i].Reference, t.Steps[i].ReferenceFault = want.at(i)
		}
	}
	t.Profile = got.profile.Common(t.Profile)
	for i := range t.Steps {
		step := &t.Steps[i]
		step.Reply, step.Fault = got.at(i)
		step.Twin, step.Call, step.Delivery = nil, nil, nil
		if step.Reply != nil {
			step.Delivery = step.Reply.Delivery
		}
	}
	return finished(Judge(t, options))
}

// pinFault plays a run with a fault again, one message at a time.
func pinFault(target protocol.Target, t traces.Transcript, first answers) answers {
	if first.fault == nil {
		return first
	}
	again, err := play(isolated(target), t)
	if err != nil || again.fault == nil {
		return first
	}
	return again
}

func isolated(target protocol.Target) protocol.Target {
	if isolator, ok := target.(protocol.Isolator); ok {
		return isolator.Isolated(0)
	}
	return target
}
