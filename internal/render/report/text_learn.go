package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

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
	if l.KnownFile != "" && len(l.Known) > 0 {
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
	if l.KnownFile != "" && len(l.Unexplained) > 0 {
		t.wrap("", fmt.Sprintf("First mend each unexplained failure that is a bug, and take it out of %s: a waiver makes it pass.", describe.Printable(l.KnownFile)))
	}
	t.Linef("Next: %s", l.Next)
}
