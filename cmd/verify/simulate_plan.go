package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// plan loads the scenarios, and returns each in each of its versions, newest first. With named, one that lacks --protocol-version is an error.
func (c *simulator) plan(cmd *cobra.Command, sources []string, named bool) (plan []simulation.Scenario, err error) {
	if err := c.validate(cmd); err != nil {
		return nil, err
	}
	sourceOf := map[string]string{}
	for _, source := range sources {
		s, err := simulation.Load(source)
		if err != nil {
			return nil, err
		}
		if other, taken := sourceOf[s.Name]; taken {
			return nil, fmt.Errorf("%s: name: %s has the name %q too", source, other, s.Name)
		}
		sourceOf[s.Name] = source
		if err := c.override(cmd, &s); err != nil {
			return nil, err
		}
		if c.version.source != "" {
			if s.Dialect != nil && !s.Dialect.Equal(c.version.rules()) {
				fmt.Fprintln(cmd.ErrOrStderr(), describe.Printable(fmt.Sprintf("note: --dialect %s overrides the dialect that %s carries", c.version.source, source)))
			}
			s.Dialect = c.version.Dialect
		}
		versions := s.Versions()
		if !named && s.Dialect != nil && versions[0] != s.Dialect.Base {
			reason := fmt.Sprintf("%s: its dialect is of %s, and the scenario runs only in %s", simulation.ErrUnsupported, s.Dialect.Base, versions[0])
			c.skipped = append(c.skipped, simulation.Skip{Name: s.Name, Version: s.Dialect.Base, Reason: reason})
		}
		if named && c.version.Version != "" && !slices.Contains(versions, c.version.Version) {
			return nil, fmt.Errorf("%s runs only in %s", source, versions[0])
		}
		for _, s.Version = range versions {
			if cmp.Or(c.version.Version, s.Version) == s.Version {
				plan = append(plan, s)
			}
		}
	}
	slices.SortStableFunc(plan, func(a, b simulation.Scenario) int {
		return slices.Index(protocol.Versions(), a.Version) - slices.Index(protocol.Versions(), b.Version)
	})
	return plan, nil
}

func (c *simulator) validate(cmd *cobra.Command) error {
	for _, name := range []string{"agent", "results", "csv"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name) // as from an unset variable
		}
	}
	switch _, swapsAgent := c.strategies["agent"]; {
	case c.runs < 1:
		return errors.New("--runs must be at least 1")
	case c.agentTimeout <= 0:
		return errors.New("--agent-timeout must be positive")
	case swapsAgent && c.agent != "":
		return errors.New("--agent and --strategy agent=… both choose the agent")
	}
	return c.target.validate(cmd)
}

// override applies --seed and --strategy.
func (c *simulator) override(cmd *cobra.Command, s *simulation.Scenario) error {
	if cmd.Flags().Changed("seed") {
		s.Seed = c.seed
	}
	roles := map[string]*string{"agent": &s.Strategies.Agent, "counterparty": &s.Strategies.Counterparty, "escrow": &s.Strategies.Escrow, "checker": &s.Strategies.Checker}
	for role, name := range c.strategies {
		if roles[role] == nil || name == "" {
			return fmt.Errorf("--strategy %s=%s: use role=name, where the roles are agent, counterparty, escrow and checker", role, name)
		}
		*roles[role] = name
	}
	last := *s
	last.Seed += int64(c.runs - 1)
	if err := cmp.Or(s.Validate(), last.Validate()); err != nil {
		return fmt.Errorf("on the command line: %w", err)
	}
	return nil
}
