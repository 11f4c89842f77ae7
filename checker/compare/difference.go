package compare

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Difference is an option in which the two dialects differ.
type Difference struct {
	Option, Meaning string
	From, To        protocol.Value // of a map, the entries that differ from the base's
	// Shown is the shortest transcript found whose last reply the change alters: it has the replies with the change, judged
	// by the rules without it. It is nil if there is none, as for an option that another one leaves nothing to decide.
	Shown *checker.Result
	// AtWork is set if Shown only turns one error into another, and a longer transcript shows more.
	AtWork *checker.Result
}

func (c *comparison) showDifferences() error {
	for _, option := range protocol.Options() {
		one := c.changes.set([]string{option.Name})
		if one == noChanges {
			continue
		}
		d := Difference{Option: option.Name, Meaning: option.Meaning, From: written(option, c.From), To: written(option, c.To)}
		// It may show only once the other changes are made.
		othersOnOneBase := c.changes.all() &^ one &^ c.changes.set([]string{baseChange})
		for _, others := range []changeSet{noChanges, othersOnOneBase} {
			before, after := c.dialect(others), c.dialect(others|one)
			if d.Shown = c.tellApart(before, after); d.Shown == nil {
				continue
			}
			if !option.Wording && onlyTheErrorDiffers(d.Shown) {
				d.AtWork = atWork(before, after)
			}
			break
		}
		if err := context.Cause(c.ctx); err != nil {
			return err
		}
		c.report.Differences = append(c.report.Differences, d)
	}
	return nil
}

func written(option protocol.Option, d *protocol.Dialect) protocol.Value {
	if value := valueOf(option, d); !value.Absent() {
		return value
	}
	return protocol.Object{}.Value()
}

// tellApart asks the explorer first. Its alphabet lacks most predicates and most faults of form, which the fuzzer has.
func (c *comparison) tellApart(before, after *protocol.Dialect) *checker.Result {
	if run := explore.Distinguish(before, after, false); run != nil {
		return contrast(traces.New(after.Init(), run), before, after)
	}
	return c.fuzzApart(before, after)
}

func onlyTheErrorDiffers(r *checker.Result) bool {
	return !slices.ContainsFunc(r.Failure.Differences, func(d checker.Difference) bool { return d.Field != "error" })
}

func atWork(before, after *protocol.Dialect) *checker.Result {
	if run := explore.Distinguish(before, after, true); run != nil {
		return contrast(traces.New(after.Init(), run), before, after)
	}
	return nil
}

// contrast judges one dialect's replies to a run by the other's rules.
func contrast(run traces.Transcript, before, after *protocol.Dialect) *checker.Result {
	t := replay(run, after, whatif.RepliesOnly()).Transcript
	t.Init.Dialect = before.Init().Dialect
	return checker.Judge(t, whatif.RepliesOnly())
}

// The fuzzer goes on, while it has found no difference, for up to so many rounds of so many transcripts.
const (
	mostRounds         = 6
	transcriptsInRound = 150
)

// fuzzApart fuzzes each model under the other's rules, since only a dialect that has a message aims at it.
func (c *comparison) fuzzApart(before, after *protocol.Dialect) (shortest *checker.Result) {
	for round := 1; round <= mostRounds && shortest == nil; round++ {
		for _, found := range slices.Concat(c.fuzz(before, after, round), c.fuzz(after, before, round)) {
			shown := contrast(found.Result.Counterexample(), before, after)
			if shown.Failure != nil && (shortest == nil || shown.Failure.Step < shortest.Failure.Step) {
				shortest = shown
			}
		}
	}
	return shortest
}

// fuzz returns a shrunk failure of the other dialect's model for each rule that it breaks.
func (c *comparison) fuzz(rules, other *protocol.Dialect, seed int) []search.Finding {
	config := search.Config{Dialect: rules, Options: whatif.RepliesOnly(), Seed: int64(seed), Checks: transcriptsInRound, KeepGoing: true, NoDrills: true}
	for range cmp.Or(c.Workers, runtime.GOMAXPROCS(0)) {
		config.Targets = append(config.Targets, whatif.Model(other, protocol.Profile{}))
	}
	report, _ := search.Run(c.ctx, config) // the model always starts
	return report.Findings
}
