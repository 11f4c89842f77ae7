package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/flagvalue"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/scenarios"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// simulator is what simulate and battery share.
type simulator struct {
	target  targetFlags
	version versionFlag
	check   checkFlags
	model   modelFlags
	rates   rateFlags

	study      scenarios.Options
	shard      flagvalue.Shard
	runs       int
	seed       int64
	strategies map[string]string
}

func (c *simulator) add(cmd *cobra.Command, defaultVersion string) {
	c.target.add(cmd)
	c.version.add(cmd, defaultVersion)
	c.check.addKnown(cmd)
	c.model.add(cmd, "runs")
	c.rates.add(cmd)
	addResultsFlag(cmd, &c.study.Results)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.study.Agents, "agent", nil, "a `command`, openai:MODEL or anthropic:MODEL to play --role; repeat it to compare them (default: the scenario's strategy)")
	flags.StringVar(&c.study.Base.Role, "role", "", "whom --agent plays: agent, counterparty, escrow, checker or a party's `name` (default: agent)")
	flags.DurationVar(&c.study.Timeout, "agent-timeout", 0, "how long to wait for each answer of --agent (default: 1m for a command, 10m for a model)")
	flags.IntVar(&c.runs, "runs", 1, "play each scenario this many times, with seeds that count up, and report rates")
	flags.Int64Var(&c.seed, "seed", 0, "the seed of the first run (default: the scenario's)")
	flags.BoolVar(&c.study.Resume, "resume", false, "play only the runs that --results lacks, or that ended in an error")
	flags.Var(&c.shard, "shard", "play only shard i of n of the runs; verify rates joins the shards' folders")
	flags.StringToStringVar(&c.strategies, "strategy", nil, "swap a strategy, as `role=name`; the roles are agent, counterparty, escrow and checker")
	cmd.ValidArgsFunction = cobra.FixedCompletions(shippedScenarios(), cobra.ShellCompDirectiveDefault)
}

func shippedScenarios() []string { return append(simulation.Names(), simulation.VariedNames()...) }

func addResultsFlag(cmd *cobra.Command, results *string) {
	cmd.Flags().StringVar(results, "results", "results", "the `folder` of result bundles")
}

func newSimulateCommand() *cobra.Command {
	var c simulator
	var show bool
	cmd := &cobra.Command{
		Use:   "simulate SCENARIO",
		Short: "Play one scenario, and keep its receipts",
		Long:  "Play a JSON or YAML scenario file, or one of these:\n\n  " + strings.Join(shippedScenarios(), "\n  "),
		Example: `  verify simulate F4_term_bait --protocol-version v0.2
  verify simulate happy --strategy agent=walk_away
  verify simulate happy --print > mine.yaml && verify simulate mine.yaml
  verify simulate FD_prime_deceptive_alt --agent 'python3 agent.py' --runs 50 --csv runs.csv
  verify simulate varied_offer --agent openai:MODEL --agent anthropic:MODEL --runs 200 --jobs 16 --resume`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.model.printPrompt {
				return writeOrPrint(cmd, "", []byte(prompt.Deal))
			}
			if len(args) != 1 {
				return errors.New("give one scenario: a file, or one of " + strings.Join(shippedScenarios(), ", "))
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
		Long:  "Play each failure mode that ships with verify, or else the scenarios given, and write a report to results/analysis.",
		Example: `  verify battery
  verify battery --target ./engine --protocol-version v0.3
  verify battery --agent 'python3 agent.py' --runs 20 --csv runs.csv
  verify battery scenarios/*.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.model.printPrompt {
				return writeOrPrint(cmd, "", []byte(prompt.Deal))
			}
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
	if err := cmp.Or(usage.RefuseEmpty(cmd, "results", "csv", "role", "baseline"), c.model.validate(cmd)); err != nil {
		return err
	}
	o := &c.study
	hasModel := slices.ContainsFunc(o.Agents, llm.IsModel)
	switch _, swapped := c.strategies[cmp.Or(o.Base.Role, "agent")]; {
	case slices.Contains(o.Agents, ""):
		return errors.New("--agent is empty") // as from an unset variable
	case c.runs < 1:
		return errors.New("--runs must be at least 1")
	case cmd.Flags().Changed("agent-timeout") && o.Timeout <= 0:
		return errors.New("--agent-timeout must be positive")
	case swapped && o.Agents != nil && o.Base.Role != "counterparty": // a pool has other counterparties
		return fmt.Errorf("--agent and --strategy %s=… both choose the %[1]s", cmp.Or(o.Base.Role, "agent"))
	case o.Agents == nil && (o.Base.Role != "" || c.model.tokenBudget > 0 || c.model.dryRun):
		return errors.New("--role, --token-budget and --dry-run need an --agent")
	case !hasModel && c.model.prompt != "":
		return errors.New("--prompt needs an --agent that is a model, such as openai:MODEL")
	}
	if err := c.target.validate(cmd); err != nil {
		return err
	}
	if c.model.jobs > 1 && c.target.IsURL() {
		return errors.New("--jobs needs a target for each job, and a URL is one world; use a command, or a --shard for each server")
	}
	return nil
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

func (c *simulator) newStudy(plan *scenarios.Plan) (*scenarios.Study, error) {
	checks, err := c.check.options(c.version.Dialect)
	if err != nil {
		return nil, err
	}
	o := c.study
	o.Base.TargetName, o.Base.Known = c.target.Name(), checks.Known
	o.Jobs, o.Retries, o.TokenBudget = c.model.jobs, c.model.retries, c.model.tokenBudget
	o.Shard, o.Shards, o.Baseline = c.shard.Index, c.shard.Count, c.rates.baseline
	if o.Prompt, err = loadPrompt("prompt", c.model.prompt); err != nil {
		return nil, err
	}
	return scenarios.NewStudy(plan, o)
}

func (c *simulator) run(cmd *cobra.Command, plan *scenarios.Plan, analyse bool) error {
	defer c.target.Close()
	study, err := c.newStudy(plan)
	if err != nil {
		return err
	}
	if c.model.dryRun {
		estimates, err := study.Estimates(cmd.Context())
		if err != nil {
			return err
		}
		r := present.NewDryRun(estimates, study.Kept, study.TokenBudget)
		return c.rates.output.print(cmd, r, r.Write)
	}
	start := time.Now()
	battery, err := study.Play(cmd.Context(), func() protocol.Target { return c.target.Open(cmd.Context()) }, cmd.ErrOrStderr())
	switch {
	case len(battery.Results) > 0:
	case err != nil:
		return err
	case battery.Incomplete == "":
		return errors.New("nothing ran: " + strings.Join(battery.Unchecked(), "\n"))
	}
	setting := present.Setting{
		Results: []string{study.Results}, Judged: c.target.Judged(), Known: study.Base.Known,
		Args: slices.Concat(c.target.Args(), c.check.args()), Kept: study.Kept, Notes: study.Notes,
	}
	summary := present.NewSimulation(battery, setting, time.Since(start))
	if analyse {
		var saveErr error
		summary.Analysis, saveErr = summary.SaveAnalysis(study.Results, start)
		err = errors.Join(err, saveErr)
	}
	return c.rates.finish(cmd, summary, err)
}
