package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
)

// Text is a report being written for a terminal.
type Text struct {
	strings.Builder
	Colour bool
	// Verbose adds the detail of a pass: every unchecked rule, the counters, and each case that passes.
	Verbose bool
	// VerboseFlag is how the reader asks for that, if not with --verbose.
	VerboseFlag string
}

const (
	width     = 100
	shownRows = 40 // of a long transcript, the last
)

// Linef adds a line.
func (t *Text) Linef(format string, args ...any) {
	t.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// Badge is a status in capitals, in colour on a terminal.
func (t *Text) Badge(status Status) string {
	word := strings.ToUpper(string(status))
	if !t.Colour {
		return word
	}
	return "\x1b[1;" + map[Status]string{Pass: "32", Fail: "31", Unknown: "33"}[status] + "m" + word + "\x1b[0m"
}

// Item adds a labelled paragraph, wrapped to the page.
func (t *Text) Item(label, text string) { t.wrap(fmt.Sprintf("  %-12s", label), text) }

func (t *Text) wrap(lead, text string) {
	line, indent := lead, strings.Repeat(" ", len(lead))
	for _, word := range strings.Split(text, " ") {
		if len(line) > len(lead) && utf8.RuneCountInString(line+word) > width {
			t.Linef("%s", line)
			line = indent
		}
		line += word + " "
	}
	t.Linef("%s", line)
}

// Report adds a whole report: its failures, or else the evidence for its pass.
func (t *Text) Report(r *Report) {
	for _, e := range r.Examples {
		t.example(e)
		t.Linef("")
	}
	for _, f := range r.Failures {
		t.Failure(f)
		t.Linef("")
	}
	if r.Graphs != nil {
		t.exploration(r)
		return
	}
	t.Linef("%s  %s", t.Badge(r.Status), r.Summary())
	t.Item("judged", describe.Printable(r.Subject()))
	if r.Concurrency != nil {
		t.Item("overlap", Overlap(r.Concurrency))
	}
	if r.Schedules != "" {
		t.Item("schedules", r.Schedules)
	}
	t.counts("HTTP", r.Answers)
	if r.Incomplete != "" {
		t.Item(r.IncompleteLabel(), describe.Printable(r.Incomplete))
	}
	if len(r.Failures) == 0 && r.Messages > 0 {
		t.coverage(r.Evidence)
		t.counters(r)
	}
	t.limits(r.Evidence)
	for _, note := range r.Notes {
		t.Item("note", describe.Printable(note))
	}
}

// Seconds is a duration to two figures or so.
func Seconds(s float64) string {
	if s < 0.095 {
		return fmt.Sprintf("%.0f ms", max(1, s*1000))
	}
	return fmt.Sprintf("%.1f s", s)
}

func texts[T ~string](items []T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = string(item)
	}
	return out
}

// coverage adds the rules and the properties that came up.
func (t *Text) coverage(e checker.Evidence) {
	rules := Reached(e)
	if e.Referenced {
		rules += " (the model aimed at them, and both accepted or rejected as it does)"
	} else if !e.Compared {
		rules += " (no reply was compared with the model, so these are those that happen to match it)"
	}
	t.Item("rules", rules+t.unchecked(e))
	if !e.Referenced {
		t.properties(e.Properties)
	}
}

// unchecked ends a count of the rules with those that it leaves out: their names, or how to see them.
func (t *Text) unchecked(e checker.Evidence) string {
	const mostNamed = 4
	switch {
	case len(e.Unreached) == 0:
		return ""
	case len(e.Unreached) > mostNamed && !t.Verbose:
		return "; " + cmp.Or(t.VerboseFlag, "--verbose") + " names the others"
	}
	return "; unchecked: " + strings.Join(e.Unreached, ", ")
}

// counters adds how often each closing state and each move came up.
func (t *Text) counters(r *Report) {
	if !t.Verbose {
		return
	}
	closings := map[string]int{}
	for state, n := range r.Closings {
		closings[strings.TrimPrefix(string(state), "Closed:")] = n
	}
	t.counts("closed as", closings)
	t.counts("moves", r.Moves)
}

func (t *Text) properties(statuses map[string]string) {
	byStatus := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(statuses)) {
		byStatus[statuses[name]] = append(byStatus[statuses[name]], describe.Printable(name))
	}
	invariants := len(statuses) - len(byStatus[checker.Seen]) - len(byStatus[checker.NeverSeen])
	properties := fmt.Sprintf("%d of %d held", len(byStatus[checker.Held]), invariants)
	for _, status := range slices.Sorted(maps.Keys(byStatus)) {
		if status != checker.Held {
			properties += "; " + status + ": " + strings.Join(byStatus[status], ", ")
		}
	}
	t.Item("properties", properties)
}

// limits adds what was waived, and what the target left out.
func (t *Text) limits(e checker.Evidence) {
	t.counts("waived", e.Waived)
	if left := NotChecked(e); left != "" {
		t.Item("not checked", left)
	}
}

func (t *Text) counts(label string, counts map[string]int) {
	if len(counts) > 0 {
		t.Item(label, Counts(counts))
	}
}
