package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
)

// failingCases runs both suites, and returns the ids of the cases that fail, by suite.
var failingCases = newTrial("conformance", func(engine newEngine, _ struct{}) (map[string][]string, error) {
	cases := append(conformance.Published(), conformance.Extended()...)
	results, err := conformance.Run(context.Background(), &adapter.InProcess{New: engine}, cases, nil)
	if err != nil {
		return nil, err
	}
	failing := map[string][]string{}
	for _, r := range results.Results {
		if r.Status == conformance.Fail {
			failing[r.Suite] = append(failing[r.Suite], r.ID)
		}
	}
	return failing, nil
})

// measureConformance counts the mutants that each suite catches. The mark is that every published case catches one.
func measureConformance(ctx context.Context, p *program, _ settings, out io.Writer) (bool, error) {
	var faults, byPublished, byExtended, byEither int
	caught := map[string]int{}
	fmt.Fprintf(out, "%9s %8s  %s\n", "published", "extended", "mutant (the figures count the cases that fail on it)")
	for _, m := range slices.DeleteFunc(slices.Clone(p.Subjects), func(s subject) bool { return s.Equivalent != "" }) {
		failing, err := failingCases(ctx, p, m, struct{}{})
		if err != nil {
			return false, err
		}
		published, extended := failing[conformance.SuitePublished], failing[conformance.SuiteExtended]
		fmt.Fprintf(out, "%9d %8d  %s\n", len(published), len(extended), m.Name)
		faults++
		byPublished, byExtended, byEither = byPublished+min(1, len(published)), byExtended+min(1, len(extended)), byEither+min(1, len(failing))
		for _, id := range published {
			caught[id]++
		}
	}
	fmt.Fprintln(out)
	for _, c := range conformance.Published() {
		fmt.Fprintf(out, "%s catches %d\n", c.ID, caught[c.ID])
	}
	fmt.Fprintf(out, "\n%d mutants: the published cases catch %d, the extended suite %d, both together %d\n", faults, byPublished, byExtended, byEither)
	return len(caught) == len(conformance.Published()), nil
}
