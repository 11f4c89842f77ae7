package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/scenarios"
	"github.com/dealverify/dealverify/internal/describe"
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
			plan.Scenarios = plan.Scenarios[:1]
			return c.run(cmd, plan, false)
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

func (c *simulator) plan(cmd *cobra.Command, sources []string, named bool) (*scenarios.Plan, error) {
	if err := c.validate(cmd); err != nil {
		return nil, err
	}
	request := scenarios.Request{Sources: sources, Named: named, Rules: c.version.Choice, Runs: c.runs, Strategies: c.strategies}
	request.Note = func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), "note:", describe.Printable(note)) }
	if cmd.Flags().Changed("seed") {
		request.Seed = &c.seed
	}
	return scenarios.NewPlan(request)
}

func (c *simulator) run(cmd *cobra.Command, plan *scenarios.Plan, analyse bool) (err error) {
	config := simulation.Config{Target: c.target.Open(cmd.Context()), TargetName: c.target.Name(), AgentName: c.agent}
	defer c.target.Close()
	var options checker.Options
	if options, err = c.check.options(); err != nil {
		return err
	}
	config.Known = options.Known
	if c.agent != "" {
		config.Agent = simulation.Command(c.agent, c.agentTimeout)
	}
	// An agent's runs may cost money, so find out first whether they can be kept.
	if err := os.MkdirAll(filepath.Join(c.results, "runs"), 0o755); err != nil {
		return fmt.Errorf("--results: %w", err)
	}
	start := time.Now()
	battery, err := plan.Play(cmd.Context(), config, c.results, newProgress(cmd))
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
	setting := present.Setting{Results: c.results, Agent: c.agent, Judged: c.target.Judged(), Known: config.Known, Args: slices.Concat(c.target.Args(), c.check.args())}
	summary := present.NewSimulation(battery, setting, time.Since(start))
	err = errors.Join(err, c.save(summary, analyse, start))
	verdict := c.output.finish(cmd, summary.Status, summary.Page)
	return cmp.Or(c.output.print(cmd, summary, summary.Write), err, verdict)
}

// save writes the battery's report and the CSV file.
func (c *simulator) save(summary *present.Simulation, analyse bool, start time.Time) (err error) {
	if analyse {
		summary.Analysis, err = summary.SaveAnalysis(c.results, start)
	}
	if c.csv == "" {
		return err
	}
	var rows bytes.Buffer
	return errors.Join(err, summary.WriteCSV(&rows), textfile.Write(c.csv, rows.Bytes()))
}
