package report

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// The phrases here are those that the terminal, the page and the diagrams share.

// Summary says how much ran.
func (r *Report) Summary() string {
	if r.Graphs != nil {
		return r.exploredSummary()
	}
	messages := describe.Count(r.Messages, "message")
	if c := r.Concurrency; c != nil && c.Calls > r.Messages { // some had no effect, or came after a failure or a known difference
		messages = fmt.Sprintf("%s (%s judged)", describe.Count(c.Calls, "message"), describe.Number(r.Messages))
	}
	summary := fmt.Sprintf("%s, %s in %s", describe.Count(r.Transcripts, "transcript"), messages, Seconds(r.Seconds))
	if r.Seed != 0 {
		summary += fmt.Sprintf(" (seed %d)", r.Seed)
	}
	return summary
}

// Subject says whose replies were judged, and by which rules.
func (r *Report) Subject() string {
	var names []string
	for _, dialect := range r.Dialects() {
		names = append(names, dialect.String())
	}
	return strings.TrimSuffix(r.Judged+", "+strings.Join(names, " and "), ", ")
}

// TooWeak labels the reason why a check that ran to its end is no pass.
const TooWeak = "too weak"

// IncompleteLabel labels the reason why there is no answer.
func (r *Report) IncompleteLabel() string {
	if r.Shortfall != "" {
		return TooWeak
	}
	return "cut short"
}

// Reached says how many rules were checked.
func Reached(e checker.Evidence) string {
	phrase := fmt.Sprintf("%d of %d reached", e.RulesReached, e.RulesTotal)
	if e.RulesReachable < e.RulesTotal {
		phrase += fmt.Sprintf(", of the %d that the target's features and fields allow", e.RulesReachable)
	}
	return phrase
}

// About says where the failure's rule or property comes from.
func (f Failure) About() string {
	about := strings.TrimSuffix(describe.Rules(f.Version, f.Dialect)+", "+f.Origin, ", ")
	if f.Rule == "" {
		about = strings.TrimPrefix(about+", property", ", ")
	}
	return about
}

// KnownEntry is a --known file that waives the failure, or "" if none can.
func (f Failure) KnownEntry() string {
	if f.Waiver == nil {
		return ""
	}
	entry, _ := json.Marshal(append(checker.Known{*f.Waiver}, f.MoreWaivers...)) // plain strings
	return string(entry)
}

// NotChecked says what the target left out, or is "".
func NotChecked(e checker.Evidence) string {
	var left []string
	if len(e.Unreported) > 0 {
		left = append(left, "the reply fields "+strings.Join(texts(e.Unreported), ", ")+", which "+eitherSide(e)+" does not report")
	}
	if len(e.Omitted) > 0 && e.Shared {
		left = append(left, "the features "+strings.Join(texts(e.Omitted), ", "))
	} else if len(e.Omitted) > 0 {
		left = append(left, "the features "+strings.Join(texts(e.Omitted), ", ")+", which "+eitherSide(e)+" omits")
	}
	if e.Shared {
		left = append(left, "time-outs, a deal's due, how fast the clock runs and other people's balances, since the target is shared")
	}
	return strings.Join(left, "; ")
}

// Counts lists names with their counts, the commonest first.
func Counts[Name ~string](counts map[Name]int) string {
	var phrases []string
	for _, name := range describe.CommonestFirst(counts) {
		phrases = append(phrases, string(name)+"×"+describe.Number(counts[name]))
	}
	return strings.Join(phrases, ", ")
}

// Funds lists the parties whose funds are limited.
func Funds(world protocol.Init) string { return describe.Cash(world.Funds) }
