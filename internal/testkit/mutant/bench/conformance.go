package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
)

// failingCases runs one suite, and returns the ids of the cases that fail. A mutant that hangs
// or does not start fails one without a name.
var failingCases = newTrial("conformance", func(engine newEngine, suite string) ([]string, error) {
	cases := conformance.Published()
	if suite == conformance.SuiteExtended {
		cases = conformance.Extended()
	}
	var failing []string
	stuck, err := guard(engine, func(engine newEngine) (attempt, error) {
		results, err := conformance.Run(context.Background(), &adapter.InProcess{New: engine}, cases, nil)
		if err != nil {
			return attempt{}, err
		}
		for _, failure := range results.Failures {
			failing = append(failing, failure.ID)
		}
		return attempt{}, nil
	})
	if stuck.Found || err != nil {
		return []string{""}, nil
	}
	return failing, nil
})

// measureConformance counts the mutants that each suite catches. The mark is that every published case catches one.
func measureConformance(ctx context.Context, p *program, _ settings, out io.Writer) (bool, error) {
	var faults, byPublished, byExtended, byEither int
	caught := map[string]int{}
	fmt.Fprintf(out, "%9s %8s  %s\n", "published", "extended", "mutant (the figures count the cases that fail on it)")
	for _, m := range slices.DeleteFunc(slices.Clone(p.Subjects), func(s subject) bool { return s.Equivalent != "" }) {
		published, err := failingCases(ctx, p, m, conformance.SuitePublished)
		if err != nil {
			return false, err
		}
		extended, err := failingCases(ctx, p, m, conformance.SuiteExtended)
		if err != nil {
			return false, err
		}
		if m.Mechanical && len(published)+len(extended) == 0 {
			a, err := searchPresets(ctx, p, m, budget{1, presetMessages})
			if err != nil {
				return false, err
			}
			if !a.Found {
				continue // the suites are of the presets
			}
		}
		fmt.Fprintf(out, "%9d %8d  %s\n", len(published), len(extended), m.Name)
		faults++
		byPublished, byExtended, byEither = byPublished+min(1, len(published)), byExtended+min(1, len(extended)), byEither+min(1, len(published)+len(extended))
		for _, id := range published {
			caught[id]++
		}
	}
	fmt.Fprintln(out)
	met := true
	for _, c := range conformance.Published() {
		met = met && caught[c.ID] > 0
		fmt.Fprintf(out, "%s catches %d\n", c.ID, caught[c.ID])
	}
	fmt.Fprintf(out, "\n%d mutants: the published cases catch %d, the extended suite %d, both together %d\n", faults, byPublished, byExtended, byEither)
	return met, nil
}
