// Package stream checks one long transcript part by part, so that its memory grows with the
// deals and not with the messages. It keeps the parts compressed, for what needs them again.
package stream

import (
	"context"
	"errors"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// PartSize is how many steps are held at once.
const PartSize = 5000

// Takes reports whether a part can be judged without the rest of its transcript.
func Takes(part traces.Transcript, options checker.Options) bool {
	wantsExample := slices.ContainsFunc(options.Properties, func(p custom.Property) bool { return p.Sometimes })
	return !part.Concurrent() && !part.HasUnknown() && !part.Profile.Shared && !part.HasReference() && options.Reference == nil && !wantsExample
}

// Check is [checker.Check] or, without a target, [checker.Judge].
type Check struct {
	Messages int // how many it was given

	target  protocol.Target
	options checker.Options
	given   traces.Transcript // without steps
	head    traces.Transcript // the same, with the profile of the target
	judged  *checker.Stream
	archive archive
	flagged bool         // a message has deceptive_alt, so there is a second run
	failing *traces.Step // where it failed
}

// Start begins with a transcript's Init, and ignores its steps. The target may be nil.
func Start(target protocol.Target, t traces.Transcript, options checker.Options) (*Check, error) {
	t.Steps = nil
	c := &Check{target: target, options: options, given: t, head: t}
	return c, c.reset()
}

func (c *Check) reset() (err error) {
	if c.target != nil {
		c.head.Profile, err = c.target.Init(c.head.Init)
	}
	c.judged, c.archive, c.failing = checker.NewStream(c.head, c.options), archive{}, nil
	return err
}

// Add checks the next steps, and overwrites their replies if it has a target.
func (c *Check) Add(steps []traces.Step) error {
	c.Messages += len(steps)
	if c.target != nil {
		for i, step := range steps {
			steps[i] = bare(step)
		}
		c.flagged = c.flagged || monitor.Twin(traces.Transcript{Steps: steps}.Messages()) != nil
		err := c.play(steps, func(step *traces.Step, reply *protocol.Reply) { step.Reply = reply }, nil)
		if err != nil {
			return err
		}
	}
	return c.judge(steps)
}

// play sends the steps' messages, or else the others in their place, up to a fault.
func (c *Check) play(steps []traces.Step, record func(*traces.Step, *protocol.Reply), others []protocol.Message) error {
	for i := 0; i < len(steps) && !c.judged.Ended(); i++ {
		step := &steps[i]
		m := step.Message
		if others != nil {
			m = others[i]
		}
		reply, err := c.target.Send(m)
		if errors.As(err, &step.Fault) {
			step.Message, step.Reply = m, nil
			return nil
		}
		if err != nil {
			return err
		}
		record(step, &reply)
	}
	return nil
}

func (c *Check) judge(steps []traces.Step) error {
	earlier := c.judged.Result().Judged
	c.judged.Add(steps)
	switch result := c.judged.Result(); {
	case result.Stopped:
		return context.Canceled
	case result.Failure != nil && c.failing == nil:
		c.failing = new(steps[result.Failure.Step-earlier])
	}
	return c.archive.add(steps)
}

// SecondRun makes the run that oracle_secrecy takes, if it is needed. Call it after the last part.
func (c *Check) SecondRun() error {
	if !c.flagged || c.options.SingleRun || c.failing != nil {
		return nil
	}
	firstRun := c.archive
	if err := c.reset(); err != nil {
		return err
	}
	for steps, err := range firstRun.all() {
		if err == nil {
			twin := monitor.Twin(traces.Transcript{Steps: steps}.Messages())
			err = c.play(steps, func(step *traces.Step, reply *protocol.Reply) { step.Twin = reply }, twin)
		}
		if err == nil {
			err = c.judge(steps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Result is the judgement so far, for a tally. Its transcript has no steps.
func (c *Check) Result() *checker.Result { return c.judged.Result() }

// Given is the transcript so far, for when it has to be held after all. With a target, it has no replies.
func (c *Check) Given() (t traces.Transcript, err error) {
	keep := everyStep
	if c.target != nil {
		keep = func(step traces.Step) (traces.Step, bool) { return bare(step), true }
	}
	t = c.given
	t.Steps, err = c.archive.first(c.Messages, keep)
	return t, err
}

func bare(step traces.Step) traces.Step { return traces.Step{Message: step.Message, Line: step.Line} }
