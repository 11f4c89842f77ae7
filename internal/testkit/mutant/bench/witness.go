package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/traces"
)

// failsAfter replays a trace, and returns after how many messages it fails, or 0.
var failsAfter = newTrial("replay", func(engine newEngine, trace string) (int, error) {
	for t, err := range traces.Read("witness", strings.NewReader(trace), "") {
		if err != nil {
			return 0, err
		}
		if result, err := checker.Check(&adapter.InProcess{New: engine}, t, checker.Options{}); err != nil {
			return 0, err
		} else if result.Failure != nil {
			return result.Failure.Step + 1, nil
		}
	}
	return 0, nil
})

// checkWitnesses confirms that each witness shows its mutant's fault, and at its very last message.
func checkWitnesses(ctx context.Context, p *program, _ settings, out io.Writer) (bool, error) {
	good := 0
	for _, s := range p.Subjects {
		if s.Witness == nil {
			fmt.Fprintln(out, s.Name, "has no witness")
			continue
		}
		var trace strings.Builder
		if err := traces.Write(&trace, *s.Witness); err != nil {
			return false, err
		}
		switch n, err := failsAfter(ctx, p, s, trace.String()); {
		case err != nil:
			return false, err
		case n == 0:
			fmt.Fprintln(out, s.Name, "passes its witness")
		case n < len(s.Witness.Steps):
			fmt.Fprintf(out, "%s fails at message %d of %d\n", s.Name, n, len(s.Witness.Steps))
		default:
			good++
		}
	}
	fmt.Fprintf(out, "%d of %d witnesses fail at their last message\n", good, len(p.Subjects))
	return good == len(p.Subjects), nil
}
