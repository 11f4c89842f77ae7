package report

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/traces"
)

// History adds a table of the last calls of a concurrent history, with a bracket around those that overlapped.
func (t *Text) History(history traces.Transcript) {
	waves := linearize.Waves(history)
	order := slices.Concat(waves...)
	waves = slices.DeleteFunc(waves, func(wave []int) bool { return len(wave) == 1 })
	t.calls(history, raceRows(history, order[max(0, len(order)-shownRows):], waves))
}

func (t *Text) calls(history traces.Transcript, calls []RaceRow) {
	t.funds(history.Init)
	if hidden := len(history.Steps) - len(calls); hidden > 0 {
		t.Linef("     … not shown: %s", describe.Count(hidden, "other call"))
	}
	rows := make([]Row, len(calls))
	for i, call := range calls {
		rows[i] = call.Row
		rows[i].From = fmt.Sprintf("%1s %s", call.Bracket, call.From)
	}
	t.table(rows, false)
}

func (t *Text) race(f Failure) {
	t.calls(f.Transcript, f.Race.Calls)
	t.Linef("")
	t.wrap("", f.Race.Verdict)
	for _, end := range f.Race.DeadEnds {
		t.wrap("  ", end.Text+": "+end.Rule+". "+end.RuleText)
		t.findings(Failure{Differences: end.Differences})
	}
}

func (t *Text) interleaving(lines []string) {
	if len(lines) == 0 {
		return
	}
	t.Linef("\nThe schedule:")
	for _, line := range lines {
		t.Linef("  %s", line)
	}
}
