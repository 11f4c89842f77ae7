package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// The marks that the search has to meet.
const (
	mostMessages  = 100_000
	shortestShare = 0.95
)

// attempt is one search of one mutant.
type attempt struct {
	Found    bool
	Seconds  float64
	Messages int
	Length   int // once shrunk
	Runs     int // of the target, to shrink it
	Trace    string
	Named    string // the rule or the property that heads the report
	Cause    string // the earlier message that the report points to
	// InDialect says that the presets did not show the fault, and that drawn dialects were tried.
	InDialect bool
}

// budget is a seed, and after how many messages its search gives up.
type budget struct {
	Seed     int64
	Messages int
}

var searchPresets = newTrial("search", func(engine newEngine, b budget) (attempt, error) {
	return guard(engine, func(engine newEngine) (attempt, error) { return find(engine, b) })
})

func searchOnce(ctx context.Context, p *program, s subject, seed int64) (attempt, error) {
	if s.Mechanical {
		return searchMechanical(ctx, p, s, seed)
	}
	return searchPresets(ctx, p, s, budget{seed, mostMessages})
}

func find(engine newEngine, b budget) (attempt, error) {
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	config := search.Config{Seed: b.Seed, Progress: func(r *search.Report, shrinking bool) {
		if !shrinking && r.Messages > b.Messages {
			giveUp()
		}
	}}
	for range runtime.GOMAXPROCS(0) {
		config.Targets = append(config.Targets, &adapter.InProcess{New: engine})
	}
	found, err := search.Run(ctx, config)
	if err != nil || len(found.Findings) == 0 { // the error says that the engine does not even start
		return attempt{Found: err != nil, Seconds: found.Elapsed.Seconds(), Messages: found.Messages}, nil
	}
	var trace strings.Builder
	f := found.Findings[0]
	err = traces.Write(&trace, f.Transcripts()...)
	cause := report.Shrunk(f.Counterexample, "").Cause
	return attempt{true, f.Elapsed.Seconds(), f.Messages, f.Failure.Step + 1, f.Runs, trace.String(), f.Failure.Name(), cause, false}, err
}

// measureSearch prints a line for each mutant, and the totals.
func measureSearch(ctx context.Context, p *program, s settings, out io.Writer) (bool, error) {
	var all, inDialects []attempt
	var shortest, witnessed, explained int
	met := true
	fmt.Fprintf(out, "%5s %17s %17s %9s %7s %5s  %s\n", "found", "ms: median, most", "messages", "length", "witness", "runs", "mutant")
	for _, m := range p.Subjects {
		if m.Equivalent != "" {
			a, err := searchOnce(ctx, p, m, 1)
			if err != nil {
				return false, err
			}
			if a.Found {
				fmt.Fprintf(out, "%s is listed as equivalent, and it fails:\n%s\n", m.Name, a.Trace)
				met = false
			}
			explained++
			continue
		}
		attempts, err := eachSeed(s, func(seed int64) (attempt, error) { return searchOnce(ctx, p, m, seed) })
		if err != nil {
			return false, err
		}
		witness, odd := "", ""
		for _, a := range attempts {
			met = met && a.Found && (a.Messages <= mostMessages || a.InDialect)
			if a.InDialect {
				inDialects, witness = append(inDialects, a), "dialect"
			} else {
				all = append(all, a)
			}
			if m.Witness == nil {
				continue
			}
			witnessed, witness = witnessed+1, fmt.Sprint(len(m.Witness.Steps))
			if a.Length > 0 && a.Length <= len(m.Witness.Steps) {
				shortest++
			}
			if a.Found && a.Length != len(m.Witness.Steps) && s.Verbose {
				odd = a.Trace
			}
		}
		lengths := column(attempts, func(a attempt) float64 { return float64(a.Length) })
		fmt.Fprintf(out, "%3d/%d %8.1f %8.1f %8.0f %8.0f %4.0f %4.0f %7s %5.0f  %s\n%s",
			countFound(attempts), len(attempts), median(millis(attempts)), most(millis(attempts)),
			median(messages(attempts)), most(messages(attempts)), median(lengths), most(lengths), witness, median(runs(attempts)), m.Name, odd)
	}
	fmt.Fprintf(out, "\n%d mutants, %d seeds: found %d of %d times; %d more are listed as equivalent, and passed\n",
		len(p.Subjects)-explained, s.Seeds, countFound(all)+countFound(inDialects), len(all)+len(inDialects), explained)
	if len(inDialects) > 0 {
		fmt.Fprintf(out, "%d searches went on to drawn dialects, and found %d; messages there: median %.0f, most %.0f. The figures below are of the rest\n",
			len(inDialects), countFound(inDialects), median(messages(inDialects)), most(messages(inDialects)))
	}
	fmt.Fprintf(out, "time to find: median %.1f ms, most %.0f ms\n", median(millis(all)), most(millis(all)))
	fmt.Fprintf(out, "messages to find: median %.0f, mean %.0f, most %.0f\n", median(messages(all)), mean(messages(all)), most(messages(all)))
	fmt.Fprintf(out, "shrunk to the witness's length: %d of %d, at a median of %.0f runs\n", shortest, witnessed, median(runs(all)))
	return met && float64(shortest) >= shortestShare*float64(witnessed), nil
}

func eachSeed(s settings, try func(seed int64) (attempt, error)) ([]attempt, error) {
	attempts := make([]attempt, s.Seeds)
	for i := range attempts {
		var err error
		if attempts[i], err = try(int64(i + 1)); err != nil {
			return nil, err
		}
	}
	return attempts, nil
}
