package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// ShownCalls is how many calls of a concurrent history a page has room for.
const ShownCalls = 100

// Race is why no order explains a concurrent history. Calls are numbered from 1, in the order of the trace.
type Race struct {
	Call     int       `json:"call"`        // that no order gets past
	Waves    [][]int   `json:"overlapping"` // the groups of calls that overlapped
	Verdict  string    `json:"verdict"`
	DeadEnds []DeadEnd `json:"orders"`

	Calls  []RaceRow `json:"-"`
	Hidden int       `json:"-"`
}

// RaceRow is a call, and the sign that brackets it with those that it overlapped.
type RaceRow struct {
	Row
	Bracket string
}

// DeadEnd is an order of the calls, as far as the reply that it does not explain.
type DeadEnd struct {
	Text        string               `json:"text"`
	Rule        string               `json:"rule"`
	RuleText    string               `json:"rule_text"`
	Differences []checker.Difference `json:"differences"`
}

// HistoryFailure presents a concurrent history that has failed.
func HistoryFailure(r *linearize.Result) Failure {
	if r.Conflict == nil {
		f := NewFailure(r.Ordered)
		if f.Transcript.Concurrent() {
			f.Transcript, f.Messages = r.History, len(r.History.Steps)
			f.Interleaving, f.Order, f.WrongCall = Interleaving(r.History), r.Order(ShownCalls), r.Ordered.Failure.Step+1
		}
		return f
	}
	f := Failure{
		Property: "linearizability", Text: "Calls that overlap behave as if they had come one at a time, in some order.",
		Version: r.History.Init.Version, Dialect: r.History.Init.Dialect,
		Messages: len(r.History.Steps), Line: r.History.Steps[r.Conflict.Step].Line,
		Transcript: r.History, Order: r.Order(ShownCalls), Race: newRace(r), Interleaving: Interleaving(r.History),
	}
	if !slices.ContainsFunc(r.Conflict.DeadEnds, func(end linearize.DeadEnd) bool { return end.Step != r.Conflict.Step }) {
		f.WrongCall = r.Conflict.Step + 1
	}
	if linearize.Restarts(r.History) > 0 {
		f.Text += " Whatever was answered, Init included, survives a crash, and nothing is applied twice."
	}
	f.Transcript.Meta.Property = f.Property
	f.blameDelivery(r.Conflict.Step, r.Diagnose())
	return f
}

// ShrunkHistory presents a counterexample that takes a race or a kill. found says how it was found.
func ShrunkHistory(c *linearize.Counterexample, found string) Failure {
	f := HistoryFailure(c.Result)
	f.Line, f.ShrunkFrom, f.ShrinkRuns = 0, c.From, c.Runs
	switch {
	case c.TimedOut:
		f.Minimality = cutShort(true)
	case c.Runs == 0:
		f.Minimality = "It could not be run again, so it is as it was found."
	case c.Tries == 0:
		f.Minimality = fmt.Sprintf("It did not fail again in %s, so it is as it was found.", describe.Count(c.Runs, "run"))
	case !c.Minimal:
		f.Minimality = cutShort(false)
	case f.Interleaving != nil:
		f.Minimality = "No call can be removed or taken out of its race, as far as the search of each candidate's schedules shows."
	default:
		f.Minimality = fmt.Sprintf("No call can be removed or taken out of its race, as far as %s of each candidate show.", describe.Count(c.Tries, "run"))
	}
	byChance := c.Overlapped == 0 && linearize.Restarts(c.History) == 0 // or it would have been shrunk as a plain transcript
	f.Flaky = c.Runs > 0 && (c.Tries == 0 || byChance)
	if f.Messages < c.From {
		found += " and shrunk from " + describe.Count(c.From, "call")
	}
	f.Story = []string{found + ". " + f.Minimality}
	return f
}

func newRace(r *linearize.Result) *Race {
	c := r.Conflict
	race := &Race{Call: c.Step + 1, Hidden: len(r.History.Steps) - len(c.Relevant)}
	var groups []string
	for _, wave := range c.Waves {
		race.Waves = append(race.Waves, fromOne(wave))
		groups = append(groups, AndList(fromOne(wave)))
	}
	race.Calls = raceRows(r.History, c.Relevant, c.Waves)
	switch len(groups) {
	case 0:
		race.Verdict = fmt.Sprintf("The reply to call %d does not follow from the calls before it.", race.Call)
	case 1:
		race.Verdict = "Calls " + groups[0] + " overlapped, and no order of them explains the replies."
	default:
		race.Verdict = "These calls overlapped: " + strings.Join(groups, "; ") + ". No order of them explains the replies."
	}
	if !c.Exhaustive && groups != nil {
		race.Verdict += " This one gets furthest."
	}
	for _, end := range c.DeadEnds {
		race.DeadEnds = append(race.DeadEnds, newDeadEnd(end, slices.Concat(c.Waves...), r.History.Init.Rules()))
	}
	return race
}

func newDeadEnd(end linearize.DeadEnd, raced []int, dialect *protocol.Dialect) DeadEnd {
	text := fmt.Sprintf("The reply to call %d is wrong", end.Step+1)
	switch {
	case len(end.Order) == 1:
		text = fmt.Sprintf("If call %d took effect first, the reply to call %d is wrong", end.Order[0]+1, end.Step+1)
	case len(end.Order) > 1:
		text = fmt.Sprintf("If calls %s took effect first, in that order, the reply to call %d is wrong", AndList(fromOne(end.Order)), end.Step+1)
	case slices.Contains(raced, end.Step):
		text = fmt.Sprintf("If call %d took effect first, its reply is wrong", end.Step+1)
	}
	return DeadEnd{text, end.Rule.ID, end.Rule.TextIn(dialect), end.Differences}
}

func raceRows(t traces.Transcript, shown []int, waves [][]int) (rows []RaceRow) {
	brackets := map[int]string{}
	for _, wave := range waves {
		for _, i := range wave {
			brackets[i] = "│"
		}
		brackets[wave[0]], brackets[wave[len(wave)-1]] = "┌", "└"
	}
	for _, i := range shown {
		rows = append(rows, RaceRow{CallRow(t, i), brackets[i]})
	}
	return rows
}

// CallRow puts the call with the index into words.
func CallRow(t traces.Transcript, i int) Row {
	step := t.Steps[i]
	t.Steps = t.Steps[:i+1]
	row := Pick{Index: i}.Row(t)
	if step.Call != nil && step.Call.Restart {
		row.Message = "KILL, restart, " + row.Message
	}
	if step.Call != nil && step.Reply == nil && !step.Unknown() {
		row.Outcome = "no reply"
	}
	return row
}

func fromOne(indexes []int) []int {
	numbers := slices.Clone(indexes)
	for i := range numbers {
		numbers[i]++
	}
	return numbers
}

func numerals(numbers []int) []string { return strings.Fields(strings.Trim(fmt.Sprint(numbers), "[]")) }

// AndList names two or more calls by their numbers.
func AndList(numbers []int) string {
	const mostNamed = 8
	words := numerals(numbers)
	if len(words) > mostNamed {
		return fmt.Sprintf("%d to %d", slices.Min(numbers), slices.Max(numbers))
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Overlap says how concurrent the histories were.
func Overlap(c *linearize.Counts) string {
	text := fmt.Sprintf("%s of %s overlapped another", describe.Number(c.Overlapped), describe.Count(c.Calls, "call"))
	if c.Pairs > 0 {
		text += fmt.Sprintf(", as did %d of the %d pairs of message types that don't commute", c.PairsOverlapped, c.Pairs)
	}
	if c.Unknown > 0 {
		text += fmt.Sprintf("; %s had no reply", describe.Number(c.Unknown))
	}
	if c.Kills > 0 {
		text += "; " + describe.Count(c.Kills, "kill")
	}
	return text
}
