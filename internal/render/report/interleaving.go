package report

import (
	"fmt"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/traces"
)

// Interleaving puts a history's schedule into words, a turn at a time.
func Interleaving(history traces.Transcript) (lines []string) {
	const mostShown = 20
	started := map[int]bool{}
	turns := history.Turns()
	for _, turn := range turns[:min(len(turns), mostShown)] {
		line := fmt.Sprint("call ", turn.Step+1)
		if started[turn.Step] {
			line += " goes on, and"
		}
		started[turn.Step] = true
		switch at := describe.Printable(turn.Stop.At); {
		case turn.Stop.Visit > 1:
			line += fmt.Sprintf(" stops at %s, after passing there %s", at, describe.Count(turn.Stop.Visit-1, "time"))
		case turn.Stop.Visit == 1:
			line += " stops at " + at
		case at != "":
			line += " waits at " + at
		case history.Steps[turn.Step].Reply == nil:
			line += " gives no reply"
		default:
			line += " runs to its end"
		}
		lines = append(lines, line)
	}
	if len(turns) > mostShown {
		lines = append(lines, "… and "+describe.Count(len(turns)-mostShown, "more turn"))
	}
	return lines
}
