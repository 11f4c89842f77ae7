package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/guard"
	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/prompt"
	"github.com/dealverify/dealverify/simulation/batch"
)

type batchCommand struct {
	config           batch.Config
	policy, baseline string
	judgePrompt      string
	model            modelFlags
	output           outputFlags
}

func newBatchCommand() *cobra.Command {
	var c batchCommand
	cmd := &cobra.Command{
		Use:   "batch FILE --agent CMD",
		Short: "Put a batch of questions to an agent, and check how it answers",
		Long: `Starts the agent once for each question in FILE, with the question on its standard input, and checks
gate_output, memory_recall, agent_spawn, response_time and answer_correctness.
The agent's state file is $VERIFY_STATE_FILE, and it logs its delegations to $VERIFY_TASK_LOG.`,
		Example: `  verify batch examples/batch/questions.yaml --agent 'python3 examples/batch/agent.py'
  verify batch questions.json --agent ./agent --state state.json --output today.json --resume
  verify batch questions.json --agent ./agent --judge ./judge --baseline yesterday.json
  verify batch questions.json --agent openai:MODEL --judge anthropic:MODEL --jobs 8`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && !c.model.printPrompt {
				return errors.New("give one file of questions, and quote a command that has spaces: verify batch FILE --agent 'CMD ARGS'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.model.printPrompt {
				return writeOrPrint(cmd, "", []byte(prompt.Question))
			}
			return c.run(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.config.Agent, "agent", "", "the agent: a `command`, openai:MODEL or anthropic:MODEL (required)")
	flags.StringVar(&c.config.Judge, "judge", "", "a `command` or a model that judges each answer (default: look for expected_keywords)")
	flags.StringVar(&c.judgePrompt, "judge-prompt", "", "a template `file` for the instructions of a --judge that is a model")
	flags.StringVar(&c.policy, "policy", "", "a JSON or YAML `file` that overrides the pass rules")
	flags.StringVar(&c.config.StateFile, "state", "", "the agent's state `file` (default: an empty scratch one)")
	flags.StringVar(&c.config.Output, "output", "", "the output `file` (default: the batch's output_file, else results/batches/NAME.json)")
	flags.BoolVar(&c.config.Resume, "resume", false, "keep the results in the output file, and ask only the questions that have none or an error")
	flags.StringVar(&c.baseline, "baseline", "", "the output `file` of an earlier run, to list regressions from")
	flags.DurationVar(&c.config.Timeout, "timeout", 0, "stop the agent or the judge after this long (default: 2m, or twice the time limit if longer)")
	c.model.add(cmd, "questions")
	c.output.addJSON(cmd)
	return cmd
}

func (c *batchCommand) run(cmd *cobra.Command, file string) error {
	if err := cmp.Or(c.model.validate(cmd), usage.RefuseEmpty(cmd, "judge-prompt")); err != nil {
		return err
	}
	b, err := c.load(file)
	if err != nil {
		return err
	}
	if err := guard.Batch(cmd.Flags(), file, c.config); err != nil {
		return err
	}
	c.config.Jobs, c.config.Retries, c.config.TokenBudget = c.model.jobs, c.model.retries, c.model.tokenBudget
	c.config.Warn = func(warning string) { fmt.Fprintln(cmd.ErrOrStderr(), "verify: warning:", describe.Printable(warning)) }
	if c.model.dryRun {
		usage, left, err := batch.Estimate(b, c.config)
		if err != nil {
			return err
		}
		r := present.NewBatchDryRun(usage, left, len(b.Questions)-left, c.config.TokenBudget)
		return c.output.print(cmd, r, r.Write)
	}
	endProgress := present.ShowBatchProgress(&c.config, cmd.ErrOrStderr())
	output, err := batch.Run(cmd.Context(), b, c.config)
	endProgress()
	if err != nil {
		return err
	}
	r := present.NewBatch(output, c.config.Output)
	r.OutOfTokens = cmd.Context().Err() == nil && !output.Complete
	return cmp.Or(c.output.print(cmd, r, r.Write), exitFor(r.Status))
}

// load reads every file, so that a bad one is refused before the agent runs.
func (c *batchCommand) load(file string) (*batch.Batch, error) {
	switch {
	case c.config.Agent == "":
		return nil, errors.New("--agent is required: the command or the model that answers a question")
	case c.config.Timeout < 0:
		return nil, errors.New("--timeout must be positive")
	}
	b, err := batch.Load(file)
	if err != nil {
		return nil, err
	}
	if c.config.Policy = batch.DefaultPolicy(); c.policy != "" {
		if c.config.Policy, err = batch.LoadPolicy(c.policy); err != nil {
			return nil, err
		}
	}
	if c.config.Prompt, err = loadPrompt("prompt", c.model.prompt); err != nil {
		return nil, err
	}
	if c.config.JudgePrompt, err = loadPrompt("judge-prompt", c.judgePrompt); err != nil {
		return nil, err
	}
	if c.baseline != "" {
		if c.config.Baseline, err = batch.LoadOutput(c.baseline); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	if c.config.Output == "" && b.OutputFile != "" {
		b.OutputFile = filepath.Clean(b.OutputFile)
		if err := guard.BatchOutputFile(b.OutputFile); err != nil {
			return nil, fmt.Errorf("%s: output_file: %w; use --output to write there", file, err)
		}
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	c.config.Output = cmp.Or(c.config.Output, b.OutputFile, filepath.Join("results", "batches", name+".json"))
	return b, nil
}
