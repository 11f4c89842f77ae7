package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// rightShare is how many reports must name a rule that the mutant breaks, in their heading or as the earlier cause.
const rightShare = 0.9

// measureBlame compares the rule that each report names with the mutant's labels, and prints those that miss.
func measureBlame(ctx context.Context, p *program, s settings, out io.Writer) (bool, error) {
	var reports, headed, pointed int
	for _, m := range p.Subjects {
		if len(m.Breaks) == 0 {
			return false, fmt.Errorf("%s does not say which rule it breaks", m.Name)
		}
		attempts, err := eachSeed(s, func(seed int64) (attempt, error) { return searchOnce(ctx, p, m, seed) })
		if err != nil {
			return false, err
		}
		for i, a := range attempts {
			reports++
			switch {
			case slices.Contains(m.Breaks, a.Named):
				headed++
			case slices.ContainsFunc(m.Breaks, func(rule string) bool { return strings.Contains(a.Cause, rule) }):
				pointed++
			default:
				fmt.Fprintf(out, "%s, seed %d: names %q, and breaks %s\n", m.Name, i+1, a.Named, strings.Join(m.Breaks, " or "))
				if s.Verbose {
					fmt.Fprintln(out, a.Trace+a.Cause)
				}
			}
		}
	}
	fmt.Fprintf(out, "%d mutants, %d seeds: of %d reports, %d are headed by a rule that is broken, and %d more point to it as the earlier cause\n",
		len(p.Subjects), s.Seeds, reports, headed, pointed)
	return float64(headed+pointed) >= rightShare*float64(reports), nil
}
