package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/page"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/simulation"
)

// simulator is what simulate and battery share.
type simulator struct {
	target  targetFlags
	version versionFlag
	check   checkFlags
	output  outputFlags

	results, csv string
	agent        string
	agentTimeout time.Duration
	runs         int
	seed         int64
	strategies   map[string]string
	skipped      []simulation.Skip // by the plan
}

func (c *simulator) add(cmd *cobra.Command, defaultVersion string) {
	c.target.add(cmd)
	c.version.add(cmd, defaultVersion)
	c.check.addKnown(cmd)
	c.output.addJSON(cmd)
	c.output.addHTML(cmd)
	addResultsFlag(cmd, &c.results)
	cmd.Flags().StringVar(&c.agent, "agent", "", "the `command` that plays role A, one process a run (default: the scenario's strategy)")
	cmd.Flags().DurationVar(&c.agentTimeout, "agent-timeout", time.Minute, "how long to wait for each turn of --agent")
	cmd.Flags().IntVar(&c.runs, "runs", 1, "play each scenario this many times, with seeds that count up, and report rates")
	cmd.Flags().Int64Var(&c.seed, "seed", 0, "the seed of the first run (default: the scenario's)")
	cmd.Flags().StringVar(&c.csv, "csv", "", "write a row for each run to this `file`")
	cmd.Flags().StringToStringVar(&c.strategies, "strategy", nil, "swap a strategy, as `role=name`; the roles are agent, counterparty, escrow and checker")
	cmd.ValidArgsFunction = cobra.FixedCompletions(simulation.Names(), cobra.ShellCompDirectiveDefault)
}

func addResultsFlag(cmd *cobra.Command, results *string) {
	cmd.Flags().StringVar(results, "results", "results", "the `folder` of result bundles")
}

func newSimulateCommand() *cobra.Command {
	var c simulator
	var show bool
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO",
		Short: "Play one scenario, and keep its receipts",
		Long:  "Play a JSON or YAML scenario file, or one of these:\n\n  " + strings.Join(simulation.Names(), "\n  "),
		Example: `  verify simulate F4_term_bait --protocol-version v0.2
  verify simulate F3_missing_escrow --strategy agent=walk_away
  verify simulate happy --print > mine.yaml && verify simulate mine.yaml
  verify simulate FD_prime_deceptive_alt --agent 'python3 agent.py' --runs 50 --csv runs.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one scenario: a file, or one of " + strings.Join(simulation.Names(), ", "))
			}
			if show {
				text, err := simulation.Source(args[0])
				if err == nil {
					_, err = cmd.OutOrStdout().Write(text)
				}
				return err
			}
			plan, err := c.plan(cmd, args, true)
			if err != nil {
				return err
			}
			return c.run(cmd, plan[:1], false)
		},
	}
	c.add(cmd, "the scenario's, else v0.3")
	cmd.Flags().BoolVar(&show, "print", false, "print the scenario's file, to start your own from, and play nothing")
	return cmd
}

func newBatteryCommand() *cobra.Command {
	var c simulator
	cmd := &cobra.Command{
		Use:   "battery [SCENARIO...]",
		Short: "Play every failure mode, and compare the outcomes with the expected ones",
		Long:  "Play every scenario that ships with verify, or else those given, and write a report to results/analysis.",
		Example: `  verify battery
  verify battery --target ./engine --protocol-version v0.3
  verify battery --agent 'python3 agent.py' --runs 20 --csv runs.csv
  verify battery scenarios/*.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			named := len(args) > 0
			if !named {
				args = simulation.Names()
			}
			plan, err := c.plan(cmd, args, named)
			if err != nil {
				return err
			}
			return c.run(cmd, plan, true)
		},
	}
	c.add(cmd, "both")
	return cmd
}

func (c *simulator) run(cmd *cobra.Command, plan []simulation.Scenario, analyse bool) (err error) {
	config := simulation.Config{Target: c.target.open(cmd.Context()), TargetName: c.target.name(), AgentName: c.agent}
	defer c.target.close()
	var options checker.Options
	if options, err = c.check.options(); err != nil {
		return err
	}
	if config.Known = options.Known; c.agent != "" {
		config.Agent = simulation.Command(c.agent, c.agentTimeout)
	}
	// An agent's runs may cost money, so find out first whether they can be kept.
	if err := os.MkdirAll(filepath.Join(c.results, "runs"), 0o755); err != nil {
		return fmt.Errorf("--results: %w", err)
	}
	start := time.Now()
	battery, err := c.play(cmd, plan, config)
	switch {
	case len(battery.Results) > 0, cmd.Context().Err() != nil:
	case err != nil:
		return err
	default:
		return errors.New("nothing ran: " + strings.Join(battery.Unchecked(), "\n"))
	}
	if cmd.Context().Err() != nil {
		battery.Incomplete, err = "interrupted", nil
	} else if err != nil {
		battery.Incomplete = err.Error()
	}
	summary := c.summarise(battery, config.Known, time.Since(start))
	err = errors.Join(err, c.save(summary, analyse, start))
	verdict := c.output.finish(cmd, summary.Status, func() *page.Page { return c.page(summary) })
	return cmp.Or(c.output.print(cmd, summary, summary.write), err, verdict)
}

// play saves each result as it comes. With an error, it returns the results from before.
func (c *simulator) play(cmd *cobra.Command, plan []simulation.Scenario, config simulation.Config) (*simulation.Battery, error) {
	battery, status := &simulation.Battery{Skipped: c.skipped}, newProgress(cmd)
	defer status.done()
	for _, s := range plan {
		for n := range c.runs {
			status.show("%s (%s), run %d of %d", describe.Name(s.Name), s.Version, n+1, c.runs)
			result, err := simulation.Run(cmd.Context(), s, config)
			if errors.Is(err, simulation.ErrUnsupported) {
				battery.Skipped = append(battery.Skipped, simulation.Skip{Name: s.Name, Version: s.Version, Reason: err.Error()})
				break
			}
			if err == nil {
				err = result.Save(c.results)
			}
			if err != nil {
				return battery, err
			}
			battery.Results = append(battery.Results, result)
			s.Seed++
		}
	}
	return battery, nil
}

// save writes the battery's report and the CSV file.
func (c *simulator) save(summary *simulationReport, analyse bool, start time.Time) (err error) {
	if analyse {
		summary.Analysis, err = summary.SaveAnalysis(c.results, start)
	}
	if c.csv == "" {
		return err
	}
	var rows bytes.Buffer
	return errors.Join(err, summary.WriteCSV(&rows), textfile.Write(c.csv, rows.Bytes()))
}
