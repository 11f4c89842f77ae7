// This file judges a transcript that is too long to hold.

package checker

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/traces"
)

// Stream is [Judge] for a transcript that comes in parts. It keeps the world, and no steps.
type Stream struct {
	judge *judge
	ended bool
}

// NewStream starts on a transcript of which it reads all but the steps. It judges against no
// reference, and finds no example of a user's property.
func NewStream(t traces.Transcript, options Options) *Stream {
	t.Steps, options.Expected = nil, nil
	j := newJudge(t, options)
	j.rest = new(conduct)
	return &Stream{judge: j, ended: j.Omitted != ""}
}

// Ended reports whether no further reply will be looked at.
func (s *Stream) Ended() bool { return s.ended }

// Add judges the next steps. Those after the end still count towards what a [Tally] calls unjudged.
func (s *Stream) Add(steps []traces.Step) {
	j := s.judge
	earlier, excused := j.Judged, len(j.Excused)
	if !s.ended {
		j.Transcript.Steps, j.watched = steps, 0
		s.ended = !j.steps()
		if len(steps) > 0 && !s.ended && j.options.Known.haveConditions() {
			j.view(len(steps) - 1) // a later condition may read what these did
		}
		j.Transcript.Steps = nil
		for i := range j.Excused[excused:] {
			j.Excused[excused+i].Step += earlier
		}
		if j.Failure != nil {
			j.Failure.Step += earlier
		}
	}
	if s.ended && (j.Failure != nil || j.EndedBy() != nil) {
		for _, step := range steps[j.Judged-earlier:] {
			j.rest.noteOutcome(step, j.world.Apply(step.Message))
		}
	}
}

// Result is the judgement so far. Its transcript has no steps.
func (s *Stream) Result() *Result {
	result := s.judge.Result
	result.exercised |= s.judge.book.Exercised
	for i := range result.own {
		result.own[i].example = 0
	}
	return result
}

func (c *conduct) noteOutcome(step traces.Step, want *model.Outcome) {
	c.rules.Merge(want.Rules)
	c.note(step.Message.Type(), &want.Reply, hasPayment(&want.Reply))
}
