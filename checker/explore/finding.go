package explore

import (
	"math/bits"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Finding is a run that breaks a property, or is an example of one. No run within the bounds is
// shorter, if the Query messages that it takes to show the result are not counted.
type Finding struct {
	checker.Violation // without a Detail for an example
	// Status is what it makes of the property: [checker.Failed], [checker.KnownWeakness], [checker.Waived] or [checker.Seen].
	Status string
	// Transcript has the model's replies. It has no steps for a property that asks for an example and has none.
	Transcript traces.Transcript
	// Loop, for a run that keeps a deal open for ever, is how many of its last messages can be repeated.
	Loop int
}

// witness spells out the run that meets the goal by a transition from a state of the given level.
// It marks a goal that asks for an example as failed if the replay fails, which means that its expression gave an error.
func (s *search) witness(g *goal, from worldState, depth int) *Finding {
	t := s.transcribeTo(from, depth)
	var last *transition // the one that breaks the least else, since it shows this property most plainly
	for met, tr := range s.goals.met(&s.space, from) {
		if met == g && (last == nil || bits.OnesCount(uint(tr.broken)) < bits.OnesCount(uint(last.broken))) {
			last = &tr
		}
	}
	if last != nil { // it is nil only for a user's function that changes its mind
		t.take(*last)
	}
	result := s.replay(g, t.messages)
	if result.Failure == nil && g.builtIn != nil {
		result = s.replay(g, s.withProbes(g, t.messages))
	}
	f := s.finding(g, result)
	switch {
	case result.Failure != nil:
		if g.custom.Sometimes { // its condition could not be evaluated
			g.status = checker.Failed
		}
		f.Status = g.status
		f.Detail = result.Failure.Violations[0].Detail
		f.Transcript = result.Counterexample()
	case !g.custom.Sometimes:
		f.Detail = "the search saw this at the last message, but a replay does not: an answer depends on more than the state"
	}
	return f
}

func (s *search) finding(g *goal, result *checker.Result) *Finding {
	return &Finding{Violation: checker.Violation{Property: g.name, Text: g.text}, Status: g.status, Transcript: result.Transcript}
}

// replay runs the messages on the whole model, and judges them by the goal's property alone.
func (s *search) replay(g *goal, messages []protocol.Message) *checker.Result {
	options := checker.Options{Demand: []string{g.name}, PropertiesOnly: true, Known: whatif.AllBut(g.name)}
	if g.builtIn == nil {
		options.Properties = []custom.Property{g.custom}
	}
	if !g.isExcused {
		options.Known = append(options.Known, g.conditions...)
	}
	return whatif.Check(s.init, messages, options)
}

// withProbes adds those of the search's queries that it takes to show the violation.
func (s *search) withProbes(g *goal, messages []protocol.Message) []protocol.Message {
	var probed []protocol.Message
	var probes []int // where they stand
	addProbe := func(query protocol.Message) {
		probes = append(probes, len(probed))
		probed = append(probed, query)
	}
	for _, m := range messages {
		probed = append(probed, m)
		for i := range s.deals {
			addProbe(protocol.Query(dealID(i)))
		}
		addProbe(ledgerQuery)
	}
	for _, i := range slices.Backward(probes) {
		fewer := slices.Delete(slices.Clone(probed), i, i+1)
		if s.replay(g, fewer).Failure != nil {
			probed = fewer
		}
	}
	return probed
}
