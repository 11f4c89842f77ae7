package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Failure adds a counterexample, such that a reader who has never seen the protocol knows what to fix.
func (t *Text) Failure(f Failure) { t.run(t.Badge(Fail), f) }

func (t *Text) example(e Example) {
	if e.Status == checker.Seen {
		t.run("SEEN", e.Failure)
	} else {
		e.Text = "This does not hold: " + e.Text
		t.run("KNOWN", e.Failure)
	}
}

func (t *Text) run(badge string, f Failure) {
	t.Linef("%s  %s (%s)", badge, describe.Printable(cmp.Or(f.Rule, f.Property)), f.About())
	t.wrap("      ", describe.Printable(f.Text))
	if part := f.PartlyPublished(); part != "" {
		t.wrap("      ", part)
	}
	t.Linef("")
	if f.Race != nil {
		t.race(f)
	} else if f.Transcript.Concurrent() {
		t.History(f.Transcript)
	} else {
		t.Transcript(f.Transcript, len(f.Differences) > 0)
	}
	t.findings(f)
	t.interleaving(f.Interleaving)
	if len(f.Story)+len(f.Reproduce) > 0 || f.Waiver != nil {
		t.Linef("")
	}
	for _, sentence := range f.Story {
		t.wrap("", describe.Printable(sentence))
	}
	for _, command := range f.Reproduce {
		t.Linef("Reproduce: %s", command)
	}
	if f.Option != nil {
		t.wrap("", f.Explanation())
		t.Linef("  %s", f.Learn)
	}
	if entry := f.KnownEntry(); entry != "" && f.Option != nil {
		t.Linef("Or list it in a --known file, which ends each transcript there: %s", entry)
	} else if entry != "" {
		t.Linef("If this is deliberate, list it in a --known file: %s", entry)
	}
	if f.Cause != "" {
		t.wrap("", f.Cause)
	}
}

// Transcript adds a table of the messages. With explained, the last reply is left to the lines that follow.
func (t *Text) Transcript(transcript traces.Transcript, explained bool) {
	t.funds(transcript.Init)
	shown, hidden := Fold(transcript, shownRows)
	if hidden > 0 {
		t.Linef("     … %s", describe.Count(hidden, "earlier message"))
	}
	var rows []Row
	for _, step := range shown {
		rows = append(rows, step.Row(transcript))
	}
	t.table(rows, explained)
}

func (t *Text) funds(world protocol.Init) {
	if funds := Funds(world); funds != "" {
		t.Linef("     funds: %s", funds)
	}
}

func (t *Text) table(rows []Row, explained bool) {
	number := 3
	var from, message, state int
	for _, row := range rows {
		number = max(number, len(fmt.Sprint(row.Number)))
		from, message = max(from, utf8.RuneCountInString(row.From)), max(message, utf8.RuneCountInString(row.Message))
		if row.OutcomeVia() != "" {
			state = max(state, utf8.RuneCountInString(row.State))
		}
	}
	for i, row := range rows {
		if explained && i == len(rows)-1 {
			row.Outcome = ""
		}
		t.Linef("%*d  %-*s  %-*s  %-*s  %s", number, row.Number, from, row.From, message, row.Message, state, row.State, row.OutcomeVia())
		if row.Details != "" {
			t.wrap(strings.Repeat(" ", number+from+6), row.Details)
		}
		if row.More != "" {
			t.Linef("%*s  %s", number, "", row.More)
		}
	}
}

func (t *Text) findings(f Failure) {
	const indent, mostDifferences = "       ", 8
	for i, d := range f.Differences {
		if i == mostDifferences {
			t.Linef("%s… and %s", indent, describe.Count(len(f.Differences)-i, "more difference"))
			break
		}
		var noun string
		if d.Field == "state" && len(f.Differences) > 1 {
			noun = "state " // or the state Accepted would read like the decision above it
		}
		t.wrap(fmt.Sprintf("%s%-10s", indent, f.ExpectedLabel()), noun+d.Expected)
		t.wrap(fmt.Sprintf("%s%-10s", indent, f.GotLabel()), noun+d.Got)
	}
	for _, v := range f.Violations {
		t.wrap(indent+"breaks    ", describe.Printable(v.Property+": "+v.Detail))
	}
	for _, sentence := range f.Lookalikes() {
		t.wrap(indent, sentence)
	}
	if f.Fault == nil {
		return
	}
	t.wrap(indent+"got       ", describe.Printable(f.Fault.Detail))
	if f.Fault.Log != "" {
		t.Linef("\n%sThe end of its log:", indent)
		for line := range strings.Lines(f.Fault.Log) {
			t.Linef("%s| %s", indent, describe.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
		}
	}
}
