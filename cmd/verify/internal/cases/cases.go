// Package cases chooses the conformance cases of a run.
package cases

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/cmd/verify/internal/ruleset"
	"github.com/dealverify/dealverify/protocol"
)

// Load returns the cases under a folder or, given "", the published ones. extended adds a case for every rule.
func Load(dir string, extended bool, chosen ruleset.Choice) (cases []conformance.Case, err error) {
	cases, err = read(dir)
	if err != nil {
		return nil, err
	}
	for _, own := range cases {
		if chosen.Contradicts(own.Dialect) {
			return nil, fmt.Errorf("%s has the expectations of another dialect than --dialect %s; it runs under its own with no flag", own.Path(), chosen.Source)
		}
	}
	cases = conformance.Under(cases, chosen.Dialect)
	switch {
	case !extended:
	case chosen.Dialect != nil:
		cases = append(cases, conformance.ExtendedIn(chosen.Dialect)...)
	default:
		cases = append(cases, conformance.Extended()...)
	}
	return cases, nil
}

func read(dir string) ([]conformance.Case, error) {
	if dir == "" {
		return conformance.Published(), nil
	}
	cases, err := conformance.Load(dir)
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no case is selected: %s has no .json, .yaml or .yml file", dir)
	}
	return cases, nil
}

// Select returns the cases of the version whose ids match the expression. It is an error if there is none.
func Select(all []conformance.Case, version protocol.Version, expression string) ([]conformance.Case, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	ofVersion := conformance.Select(all, version, nil)
	switch cases := conformance.Select(ofVersion, "", pattern); {
	case len(cases) > 0:
		return cases, nil
	case len(ofVersion) == 0:
		return nil, fmt.Errorf("no case is selected: none is of %s; --extended has cases of both versions", version)
	}
	return nil, fmt.Errorf("no case is selected: --run %q matches no id; they are like %s", expression, ofVersion[len(ofVersion)-1].ID)
}

// Strays are the listed ids of no case. They are no error, since one list may serve several folders of cases.
func Strays(known checker.Known, cases []conformance.Case) (ids []string) {
	for _, w := range known {
		if w.TestID != "" && !slices.ContainsFunc(cases, func(c conformance.Case) bool { return c.ID == w.TestID }) {
			ids = append(ids, w.TestID)
		}
	}
	return ids
}
