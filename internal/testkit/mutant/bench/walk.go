package main

import (
	"context"
	"fmt"
	"io"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/protocol"
)

// walkOnce walks an engine through the default graphs, as verify explore does.
var walkOnce = newTrial("walk", func(engine newEngine, _ struct{}) (attempt, error) {
	return guard(engine, func(engine newEngine) (attempt, error) {
		targets := []protocol.Target{&adapter.InProcess{New: engine}, &adapter.InProcess{New: engine}}
		report, err := explore.Run(context.Background(), explore.Config{Targets: targets})
		if err != nil {
			return attempt{}, err
		}
		return attempt{Found: report.Failure != nil, Messages: report.Tally.Messages}, report.CutShort
	})
})

// measureWalk counts the mutants that the default walk catches. It has no mark, since many lie outside the alphabet.
func measureWalk(ctx context.Context, p *program, _ settings, out io.Writer) (bool, error) {
	var faults, caught int
	fmt.Fprintf(out, "%-6s %9s  %s\n", "", "messages", "mutant")
	for _, m := range p.Subjects {
		if m.Equivalent != "" {
			continue
		}
		result, err := walkOnce(ctx, p, m, struct{}{})
		if err != nil {
			return false, err
		}
		verdict := "missed"
		if faults++; result.Found {
			verdict, caught = "caught", caught+1
		}
		fmt.Fprintf(out, "%-6s %9d  %s\n", verdict, result.Messages, m.Name)
	}
	fmt.Fprintf(out, "\n%d mutants: the walk catches %d\n", faults, caught)
	return true, nil
}
