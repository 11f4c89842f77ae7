package report

import (
	"cmp"
	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Failure is one counterexample.
type Failure struct {
	Rule     string            `json:"rule,omitempty"`
	Property string            `json:"property,omitempty"`
	Text     string            `json:"text"`             // what the rule or the property says
	Origin   string            `json:"origin,omitempty"` // published or completion
	Version  protocol.Version  `json:"protocol_version"`
	Dialect  *protocol.Dialect `json:"dialect,omitempty"` // nil for a preset
	Trace    string            `json:"trace"`
	Line     int               `json:"line,omitzero"` // of the failing message, in a trace that was replayed
	Messages int               `json:"messages"`

	PublishedPart string `json:"published_part,omitempty"` // what the published texts fix of a completion

	Differences []checker.Difference `json:"differences,omitempty"`
	Violations  []checker.Violation  `json:"violations,omitempty"`
	Fault       *protocol.Fault      `json:"fault,omitempty"`
	HTTP        *protocol.Delivery   `json:"http,omitempty"` // of the failing message
	Lost        []int                `json:"lost,omitempty"` // the acknowledged messages that a crash lost, numbered from 1
	Race        *Race                `json:"race,omitempty"`
	// Interleaving is the schedule in words, if one was controlled.
	Interleaving []string `json:"interleaving,omitempty"`
	Cause        string   `json:"cause,omitempty"` // an earlier message that may be at fault
	Hint         string   `json:"hint,omitempty"`  // the model's rule nearest to a difference from a reference

	ShrunkFrom int    `json:"shrunk_from,omitzero"`
	ShrinkRuns int    `json:"shrink_runs,omitzero"`
	Minimality string `json:"minimality,omitempty"`
	Flaky      bool   `json:"flaky,omitzero"`

	Story     []string `json:"story,omitempty"` // how it was found and shrunk
	Reproduce []string `json:"reproduce"`
	// Option is the setting of a dialect that explains it, and Learn the command that finds them all.
	Option []learn.Setting `json:"option,omitempty"`
	Learn  string          `json:"learn,omitempty"`
	Waiver *checker.Waiver `json:"waiver,omitempty"` // the narrowest entry that would waive it
	// MoreWaivers are those that it takes besides, if the reply breaks several rules.
	MoreWaivers checker.Known `json:"more_waivers,omitempty"`

	Labels [2]string `json:"-"` // of the two sides of a difference, if they are not expected and got

	Transcript traces.Transcript `json:"-"` // it fails at its last step
	// Saved is what a trace needs to show it again, if that may be more than Transcript.
	Saved []traces.Transcript `json:"-"`
	// Of a concurrent history: the order that gets furthest, and the call at which every order that is shown ends, from 1, or 0.
	Order     []linearize.Place `json:"-"`
	WrongCall int               `json:"-"`
}

var faultTexts = map[protocol.FaultKind]string{
	protocol.Crash:    "A target answers every message, even a malformed one, and stays up.",
	protocol.Hang:     "A target answers every message in time.",
	protocol.Flood:    "A target writes exactly one line for each message.",
	protocol.NonReply: "Each line of a target's output is a JSON object with a boolean ok.",
}

// NewFailure presents a result that has a failure.
func NewFailure(result *checker.Result) Failure {
	f := byTheRules(result)
	var diagnosis linearize.Diagnosis
	if f.Differences != nil && !f.Transcript.HasReference() {
		diagnosis = linearize.Diagnose(f.Transcript)
	}
	f.blameDelivery(result.Failure.Step, diagnosis)
	return f
}

func byTheRules(result *checker.Result) Failure {
	found, t := result.Failure, result.Counterexample()
	f := Failure{
		Rule: found.RuleID(), Property: found.Property(), Version: t.Init.Version, Dialect: t.Init.Dialect,
		Messages: len(t.Steps), Line: t.Steps[found.Step].Line,
		Differences: found.Differences, Violations: found.Violations, Fault: found.Fault, Transcript: t,
	}
	switch {
	case found.Fault != nil:
		f.Text = faultTexts[found.Fault.Kind]
		return f
	case t.HasReference():
		return f.againstReference(found.Rule)
	case found.Rule != nil:
		f.Text, f.Cause = found.Rule.TextIn(t.Init.Rules()), cause(found, t)
		f.SetOrigin(found.Rule, found.Differences[0].Field)
	default:
		f.Text = found.Violations[0].Text
	}
	if entries := found.Waivers("…"); entries != nil {
		f.Waiver, f.MoreWaivers = &entries[0], entries[1:]
	}
	if found.BrokenWaiver != nil {
		f.Cause = "In the known differences, " + describe.Printable(found.BrokenWaiver.Error())
	}
	return f
}

// Shrunk presents a counterexample. found says how it was found, as in "Found in 0.2 s (seed 7)".
func Shrunk(c *shrink.Counterexample, found string) Failure {
	f := NewFailure(c.Result)
	f.Line, f.ShrunkFrom, f.ShrinkRuns, f.Flaky, f.Minimality = 0, c.From, c.Runs, c.Flaky, minimality(c, f.Messages)
	if c.Minimal && f.Hint == "" && c.Failure.Rule != nil && c.Failure.BrokenWaiver == nil && f.Waiver != nil && !f.Transcript.HasUnknown() {
		f.Cause = cmp.Or(idleCause(f.Transcript), f.Cause)
	}
	if c.Minimal {
		f.Cause = cmp.Or(spellingCause(f.Transcript), f.Cause)
	}
	if f.Messages < c.From {
		found += " and shrunk from " + describe.Count(c.From, "message")
	}
	f.Story = []string{found + ". " + f.Minimality}
	switch {
	case c.Once:
		f.Story = append(f.Story, "The target is flaky, or its Init leaves something behind: this failed once, and never in the replays. The trace holds the replies as they came.")
	case c.Flaky:
		f.Story = append(f.Story, "The target is flaky: the same messages fail in some runs and pass in others, so each candidate was retried.")
	case c.Earlier != nil:
		f.Story = append(f.Story, fmt.Sprintf("It fails only after an earlier transcript, of %s, that the trace holds too: Init does not reset everything.",
			describe.Count(len(c.Earlier.Steps), "message")))
	}
	return f
}

func minimality(c *shrink.Counterexample, messages int) string {
	switch {
	case c.Once:
		return "It could not be shrunk."
	case !c.Minimal:
		return cutShort(c.TimedOut)
	case c.Flaky:
		return "No message can be removed, as far as retries show."
	case messages > 2 && messages <= shrink.PairLimit:
		return "No message can be removed, nor any two."
	case messages > shrink.SingleLimit:
		return "No message can be removed, as far as a sample with each common kind shows."
	}
	return "No message can be removed."
}

func cutShort(timedOut bool) string {
	if timedOut {
		return "Shrinking was cut short by its time limit, so it may not be minimal."
	}
	return "Shrinking was cut short, so it may not be minimal."
}
