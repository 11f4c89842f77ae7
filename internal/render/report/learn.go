package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// Learned is what verify learn found. Its Report is that of the last search, with Breaks and Unexplained as its failures.
type Learned struct {
	*Report
	Dialect     protocol.Object `json:"dialect"`
	File        string          `json:"file"`
	Differences []Setting       `json:"differences"`
	Breaks      []string        `json:"breaks"`
	Unexplained []Failure       `json:"unexplained"`
	Known       checker.Known   `json:"known"`
	// Declare is what the target's reply to Init should say, if that is more than it does.
	Declare   protocol.Object `json:"declare,omitempty"`
	Proposals []Proposal      `json:"proposals,omitempty"`

	KnownFile string `json:"known_file,omitempty"`
	Next      string `json:"next"` // the command that tests the target under all this

	about string
}

// Setting is one difference from the base.
type Setting struct {
	learn.Setting
	Meaning     string   `json:"meaning"`
	Contradicts string   `json:"contradicts,omitempty"`
	Breaks      []string `json:"breaks,omitempty"`
	Shown

	warnings []string
}

// Proposal is a feature or a reply field that the target lacks.
type Proposal struct {
	Omits      protocol.Feature    `json:"omits,omitempty"`
	Unreported protocol.ReplyField `json:"unreported,omitempty"`
	Shown
}

// Shown is a transcript whose last reply shows a difference.
type Shown struct {
	Sent        []protocol.Message   `json:"transcript"`
	Differences []checker.Difference `json:"differences"`

	failure Failure
}

func shown(result *checker.Result) Shown {
	if result == nil || result.Failure == nil {
		return Shown{}
	}
	f := NewFailure(result)
	return Shown{f.Transcript.Messages(), f.Differences, Failure{Transcript: f.Transcript, Differences: f.Differences}}
}

// NewLearned presents what was learned. Its failures are not saved yet.
func NewLearned(judged string, found *learn.Report, known checker.Known) *Learned {
	l := &Learned{Report: New(judged, &found.Tally, slices.Concat(known, found.Known())), Known: found.Known(), about: found.Dialect.String()}
	l.Dialect, l.Incomplete = found.Dialect.Object().Without("format"), found.Incomplete
	for _, d := range found.Differences {
		l.Differences = append(l.Differences, Setting{d.Setting, d.Meaning, d.Contradicts, d.Breaks, shown(d.Shown), d.Warnings()})
	}
	for _, p := range found.Proposals {
		l.Proposals = append(l.Proposals, Proposal{p.Omits, p.Unreported, shown(p.Shown)})
		l.Declare = found.Profile.Object().Without("name").Without("version").Without("language")
	}
	for _, b := range found.Breaks {
		l.Breaks = append(l.Breaks, b.Property)
		l.Failures = append(l.Failures, breakFailure(b))
	}
	for _, u := range found.Unexplained {
		f := Shrunk(u.Counterexample, "No option explains this. It was found")
		if len(u.Waivers) > 0 {
			f.Waiver, f.MoreWaivers = &u.Waivers[0], u.Waivers[1:]
			f.Cause = "" // the waivers are for the cause already
		}
		l.Failures = append(l.Failures, f)
	}
	return l
}

func breakFailure(b learn.Break) Failure {
	f := ofRun(b.Property, b.Text, b.Transcript)
	f.Transcript.Meta.Property = b.Property
	f.Violations, f.Waiver = []checker.Violation{b.Violation}, &checker.Waiver{Property: b.Property, Reason: "…"}
	cause := "In this dialect"
	if len(b.Causes) > 0 {
		cause = "With " + quoted(b.Causes, ", and with ")
	}
	f.Story = []string{fmt.Sprintf("%s, %s fails: %s.", cause, b.Property, b.Cost())}
	switch {
	case !b.Confirmed:
		f.Story = append(f.Story, "These are the model's replies. The target's differ, or it omits something that the run needs.")
	case b.Loop > 0:
		f.Story = append(f.Story, "The target gave these replies, and went round the loop again and again. A replay shows one turn, and does not fail.")
	default:
		f.Story = append(f.Story, "The target gave these replies.")
	}
	return f
}

// Conclude sets the status. A target that lacks what it declares has not had every reply explained.
func (l *Learned) Conclude() Status {
	l.Unexplained = l.Failures[len(l.Breaks):]
	if l.Report.Conclude() == Pass && len(l.Proposals) > 0 {
		l.Status = Fail
	}
	return l.Status
}

// Explanation says which option accounts for the failure, or is "".
func (f Failure) Explanation() string {
	if f.Option == nil {
		return ""
	}
	return "An option explains this: " + quoted(f.Option, " with ") + ". If that is deliberate, learn the target's dialect:"
}

func quoted(settings []learn.Setting, separator string) string {
	lines := make([]string, len(settings))
	for i, s := range settings {
		lines[i] = "`" + describe.Printable(s.String()) + "`"
	}
	return strings.Join(lines, separator)
}
