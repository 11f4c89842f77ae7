package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// leastSpeedUp is how many times sooner than the baseline the search has to find the median mutant.
const leastSpeedUp = 10

type baselineInput struct {
	Seed    int64
	Seconds float64
}

// outsideATest keeps rapid from asking for a deadline, which only a running test has.
type outsideATest struct{ *testing.T }

// baselineOnce runs the ordinary rapid test until its first mismatch. Its shrinking is not timed.
var baselineOnce = newTrial("baseline", func(engine newEngine, in baselineInput) (attempt, error) {
	testing.Init()
	seed := uint64(in.Seed) * 0x9e3779b97f4a7c15 // neighbouring seeds share most of their cases
	if err := flag.CommandLine.Parse([]string{fmt.Sprint("-rapid.seed=", seed), "-rapid.checks=1000000000"}); err != nil {
		return attempt{}, err
	}
	result, start, sent := make(chan attempt), time.Now(), 0
	go rapid.Check(outsideATest{new(testing.T)}, func(t *rapid.T) {
		m := newMachine(t, engine, func(agrees bool) {
			sent++
			if seconds := time.Since(start).Seconds(); !agrees || seconds > in.Seconds {
				result <- attempt{Found: !agrees, Seconds: seconds, Messages: sent}
				select {}
			}
		})
		t.Repeat(m.actions())
	})
	return <-result, nil
})

// measureBaseline times the search beside the baseline. Where the baseline gives up, its time counts as the limit.
func measureBaseline(ctx context.Context, p *program, s settings, out io.Writer) (bool, error) {
	var ours, theirs []attempt
	fmt.Fprintf(out, "%16s %16s  %s\n", "search: found, ms", "baseline", "mutant")
	for _, m := range p.Subjects {
		a, err := eachSeed(s, func(seed int64) (attempt, error) { return searchOnce(ctx, p, m, seed) })
		if err != nil {
			return false, err
		}
		b, err := eachSeed(s, func(seed int64) (attempt, error) {
			return baselineOnce(ctx, p, m, baselineInput{seed, s.Limit.Seconds()})
		})
		if err != nil {
			return false, err
		}
		fmt.Fprintf(out, "%5d/%d %8.1f %5d/%d %8.1f  %s\n", countFound(a), len(a), median(millis(a)), countFound(b), len(b), median(millis(b)), m.Name)
		ours, theirs = append(ours, a...), append(theirs, b...)
	}
	for i, attempts := range [][]attempt{ours, theirs} {
		fmt.Fprintf(out, "%-8s found %d of %d times, at a median of %.1f ms and %.0f messages\n",
			[]string{"search", "baseline"}[i], countFound(attempts), len(attempts), median(millis(attempts)), median(messages(attempts)))
	}
	speedUp := median(millis(theirs)) / median(millis(ours))
	fmt.Fprintf(out, "the search's median time is %.1f times shorter\n", speedUp)
	return speedUp >= leastSpeedUp, nil
}
