// Package traces reads and writes transcripts as trace files, which
// docs/cli.md describes. The folder corpus holds the regression traces.
package traces

import (
	"errors"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// The formats of a trace. One that carries a dialect has the second, so that a release without dialects refuses it.
// One with a reference's replies has the third, so that no release judges it by the model instead.
// One from a shared server, or with an unknown outcome outside a concurrent history, has the fourth, for the same reason.
// One with a schedule has the fifth, so that no release replays it by chance and passes.
const (
	presetFormat    = 1
	dialectFormat   = 2
	referenceFormat = 3
	serviceFormat   = 4
	scheduleFormat  = 5
)

// BuiltIn is the [Meta].Target that marks replies as the built-in engine's.
const BuiltIn = "built-in"

// Transcript is one run: an empty world, and the messages sent to it.
type Transcript struct {
	Init    protocol.Init
	Profile protocol.Profile // what the target answered to Init
	Meta    Meta
	Steps   []Step
}

// Meta is the toolkit's notes on a transcript. Nothing in it is ever run or contacted.
type Meta struct {
	Rule, Property string // what it is a counterexample to
	Target         string // whose replies it holds
	Seed           int64  // of the search that found it; 0 for none
}

// Step is one message, and what came of it.
type Step struct {
	Message protocol.Message
	Reply   *protocol.Reply // nil if none was recorded
	Twin    *protocol.Reply // the reply in a second run without deceptive_alt
	Fault   *protocol.Fault // the target failed to answer
	Call    *Call           // set in a concurrent history
	Line    int             // where it starts in the file that it was read from

	// Stops is set for a call that a scheduler stopped for another.
	Stops []Stop
	// Delivery is set if the target was a [protocol.Service]. A rerun uses the same replica.
	Delivery *protocol.Delivery

	// A target that is judged against a reference must give its reply, or fail to answer where it does.
	Reference      *protocol.Reply
	ReferenceFault *protocol.Fault
}

// Record notes what a target answered. It returns the error unless that is a fault or an unknown outcome.
func (s *Step) Record(reply protocol.Reply, err error) error {
	s.Delivery = reply.Delivery
	if err == nil {
		s.Reply = &reply
	}
	if errors.As(err, &s.Fault) || errors.Is(err, protocol.ErrUnknownOutcome) {
		return nil
	}
	return err
}

// Unknown reports whether a service left it open if the message took effect.
func (s Step) Unknown() bool { return s.Delivery != nil && s.Delivery.Unknown != "" }

// Replica is the one that got the message, counted from 1, or 0.
func (s Step) Replica() int {
	if s.Delivery == nil {
		return 0
	}
	return s.Delivery.Replica
}

// Call places a step in a concurrent history. A call whose step has no Reply
// never returned, and may or may not have taken effect.
type Call struct {
	Client        int
	Start, Return int64
	// Over says of a call without a Reply that it can take no effect after Return, since the target was dead by then.
	Over bool
	// Restart says that the call began by killing the target and starting it again.
	Restart bool
}

// New returns a transcript of bare messages.
func New(world protocol.Init, messages []protocol.Message) Transcript {
	t := Transcript{Init: world, Steps: make([]Step, len(messages))}
	for i, m := range messages {
		t.Steps[i].Message = m
	}
	return t
}

// Messages lists the messages.
func (t Transcript) Messages() []protocol.Message {
	messages := make([]protocol.Message, len(t.Steps))
	for i := range t.Steps {
		messages[i] = t.Steps[i].Message
	}
	return messages
}

// Recorded reports whether the transcript holds any of a target's answers.
func (t Transcript) Recorded() bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Reply != nil || s.Fault != nil || s.Unknown() })
}

// HasReference reports whether the transcript holds any of a reference's answers.
func (t Transcript) HasReference() bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Reference != nil || s.ReferenceFault != nil })
}

// HasUnknown reports whether any step is [Step.Unknown].
func (t Transcript) HasUnknown() bool { return slices.ContainsFunc(t.Steps, Step.Unknown) }

// Concurrent reports whether the transcript is a concurrent history.
func (t Transcript) Concurrent() bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Call != nil })
}
