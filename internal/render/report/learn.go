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

// Learned adds each difference, proposal and failure, and then what to do next.
func (t *Text) Learned(l *Learned) {
	for _, s := range l.Differences {
		t.setting(s)
	}
	for _, p := range l.Proposals {
		t.proposal(p)
	}
	if l.Proposals != nil {
		t.wrap("", "Mend what is a bug among these. Declare the rest in the reply to Init, as under declare below; it then goes untested.")
		t.Linef("")
	}
	for _, f := range l.Failures {
		t.Failure(f)
		t.Linef("")
	}
	t.learnedSummary(l)
}

func (t *Text) setting(s Setting) {
	t.Linef("DIFFERS  %s", describe.Printable(s.String()))
	t.wrap("      ", s.Meaning)
	if s.Sent != nil {
		t.Linef("")
		t.Transcript(s.failure.Transcript, true)
		t.findings(s.failure)
	}
	for _, warning := range s.warnings {
		t.wrap("       WARNING   ", warning)
	}
	t.Linef("")
}

// proposal shows only the message that tells, since there may be many.
func (t *Text) proposal(p Proposal) {
	t.Linef("LACKS  %s%s", p.Omits, p.Unreported)
	if p.Sent != nil {
		t.table(Rows(p.failure.Transcript, len(p.Sent)-1), true)
		t.findings(Failure{Differences: p.Differences[:1]})
	}
	t.Linef("")
}

func (t *Text) learnedSummary(l *Learned) {
	t.Linef("%s  learned %s in %s (seed %d)", t.Badge(l.Status), describe.Printable(l.about), Seconds(l.Seconds), l.Seed)
	t.Item("judged", describe.Printable(l.Judged))
	t.Item("dialect", fmt.Sprintf("%s, in %s", describe.Count(len(l.Differences), "difference"), describe.Printable(l.File)))
	var against []string
	for _, s := range l.Differences {
		if s.Contradicts != "" && !slices.Contains(against, s.Option) {
			against = append(against, s.Option)
		}
	}
	if against != nil {
		t.Item("against", "the published texts: "+strings.Join(against, ", "))
	}
	if l.Breaks != nil {
		t.Item("breaks", describe.Printable(strings.Join(l.Breaks, ", ")))
	}
	if len(l.Unexplained) > 0 {
		t.Item("unexplained", " "+describe.Count(len(l.Unexplained), "failure"))
	}
	if l.Declare != nil {
		t.Linef("  %-12s%s", "declare", l.Declare)
	}
	if l.KnownFile != "" {
		t.Item("known", describe.Printable(l.KnownFile)+" lists these failures; keep only the entries that are deliberate")
	}
	if l.Incomplete != "" {
		t.Item(l.IncompleteLabel(), describe.Printable(l.Incomplete))
	} else {
		t.Item("checked", fmt.Sprintf("with all this, nothing else fails in %s; rules: %s%s",
			describe.Count(l.Transcripts, "transcript"), Reached(l.Evidence), t.unchecked(l.Evidence)))
	}
	if left := NotChecked(l.Evidence); left != "" {
		t.Item("not checked", left)
	}
	for _, note := range l.Notes {
		t.Item("note", describe.Printable(note))
	}
	t.Linef("Next: %s", l.Next)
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
