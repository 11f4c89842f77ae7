package checker

import (
	"errors"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// record returns the transcript with the target's answers in place of any that it had.
// A service gets each message at the replica that the step names, and goes on after an unknown outcome.
func record(target protocol.Target, t traces.Transcript, options Options) (traces.Transcript, error) {
	service, isService := target.(protocol.Service)
	if !isService || options.EveryReply {
		return recordPlay(target, t)
	}
	service.Lock()
	defer service.Unlock()
	run, err := recordCalls(service, t)
	// That happens only once, and may have been a real drop, which the second run shows.
	if slices.ContainsFunc(run.Steps, func(s traces.Step) bool { return s.Unknown() && s.Delivery.Unknown == protocol.UnknownIdle }) && err == nil {
		return recordCalls(service, t)
	}
	return run, err
}

func unanswered(steps []traces.Step) []traces.Step {
	bare := make([]traces.Step, len(steps))
	for i := range steps {
		bare[i] = traces.Step{Message: steps[i].Message, Line: steps[i].Line}
	}
	return bare
}

func recordPlay(target protocol.Target, t traces.Transcript) (traces.Transcript, error) {
	profile, replies, err := protocol.Play(target, t.Init, t.Messages())
	var fault *protocol.Fault
	if err != nil && !errors.As(err, &fault) {
		return t, err
	}
	t.Profile, t.Steps = profile, unanswered(t.Steps)
	for i := range replies {
		t.Steps[i].Reply, t.Steps[i].Delivery = &replies[i], replies[i].Delivery
	}
	if len(replies) < len(t.Steps) {
		t.Steps[len(replies)].Fault = fault
	}
	return t, nil
}

func recordCalls(service protocol.Service, plan traces.Transcript) (t traces.Transcript, err error) {
	t = plan
	t.Steps = unanswered(plan.Steps)
	t.Profile, err = service.Init(t.Init)
	for i := 0; err == nil && i < len(t.Steps); i++ {
		step := &t.Steps[i]
		err = step.Record(service.SendTo(plan.Steps[i].Replica(), step.Message))
		if step.Fault != nil {
			break
		}
	}
	return t, err
}

// replied counts the steps, from the first, that have a reply.
func replied(t traces.Transcript) int {
	if i := slices.IndexFunc(t.Steps, func(s traces.Step) bool { return s.Reply == nil }); i >= 0 {
		return i
	}
	return len(t.Steps)
}
