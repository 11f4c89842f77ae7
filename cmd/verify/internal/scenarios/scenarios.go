// Package scenarios chooses the scenarios of a study, plays them, and reads their runs back.
package scenarios

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/cmd/verify/internal/ruleset"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// Request is what a command line asks to have played.
type Request struct {
	Sources    []string // files, or the names of scenarios that ship
	Named      bool     // the user chose them, so one that lacks the chosen version is an error
	Rules      ruleset.Choice
	Runs       int               // of each
	Seed       *int64            // of the first run; nil for the scenario's own
	Strategies map[string]string // by role
	Note       func(string)      // is told what the request overrides
}

// Plan is what is to be played.
type Plan struct {
	Scenarios []simulation.Scenario
	skipped   []simulation.Skip
	runs      int
	named     bool
}

// NewPlan loads the scenarios, and lists each in each of its versions, newest first.
func NewPlan(r Request) (*Plan, error) {
	plan := &Plan{runs: r.Runs, named: r.Named}
	sourceOf := map[string]string{}
	for _, source := range r.Sources {
		s, err := simulation.Load(source)
		if err != nil {
			return nil, err
		}
		if other, taken := sourceOf[s.Name]; taken {
			return nil, fmt.Errorf("%s: name: %s has the name %q too", source, other, s.Name)
		}
		sourceOf[s.Name] = source
		if err := r.override(&s); err != nil {
			return nil, err
		}
		if r.Rules.Contradicts(s.Dialect) {
			r.Note(fmt.Sprintf("--dialect %s overrides the dialect that %s carries", r.Rules.Source, source))
		}
		if r.Rules.Source != "" {
			s.Dialect = r.Rules.Dialect
		}
		versions := s.Versions()
		if !r.Named && s.Dialect != nil && versions[0] != s.Dialect.Base {
			reason := fmt.Sprintf("%s: its dialect is of %s, and the scenario runs only in %s", simulation.ErrUnsupported, s.Dialect.Base, versions[0])
			plan.skipped = append(plan.skipped, simulation.Skip{Name: s.Name, Version: s.Dialect.Base, Reason: reason})
		}
		if r.Named && r.Rules.Version != "" && !slices.Contains(versions, r.Rules.Version) {
			return nil, fmt.Errorf("%s runs only in %s", source, versions[0])
		}
		for _, s.Version = range versions {
			if cmp.Or(r.Rules.Version, s.Version) == s.Version {
				plan.Scenarios = append(plan.Scenarios, s)
			}
		}
	}
	slices.SortStableFunc(plan.Scenarios, func(a, b simulation.Scenario) int {
		return slices.Index(protocol.Versions(), a.Version) - slices.Index(protocol.Versions(), b.Version)
	})
	return plan, nil
}

// override applies --seed and --strategy.
func (r Request) override(s *simulation.Scenario) error {
	if r.Seed != nil {
		s.Seed = *r.Seed
	}
	roles := map[string]*string{"agent": &s.Strategies.Agent, "counterparty": &s.Strategies.Counterparty, "escrow": &s.Strategies.Escrow, "checker": &s.Strategies.Checker}
	for role, name := range r.Strategies {
		if roles[role] == nil || name == "" {
			return fmt.Errorf("--strategy %s=%s: use role=name, where the roles are agent, counterparty, escrow and checker", role, name)
		}
		*roles[role] = name
	}
	last := *s
	last.Seed += int64(r.Runs - 1)
	if err := cmp.Or(s.Validate(), last.Validate()); err != nil {
		return fmt.Errorf("on the command line: %w", err)
	}
	// Two levels may clash, and that must not end a study half-way.
	for drawn := *s; len(s.Vary) > 0 && drawn.Seed < last.Seed; drawn.Seed++ {
		if err := drawn.Validate(); err != nil {
			return fmt.Errorf("%s, seed %d: %w", s.Name, drawn.Seed, err)
		}
	}
	return nil
}
