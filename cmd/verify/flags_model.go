package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
)

// modelFlags are those of the commands that spend an agent's calls.
type modelFlags struct {
	prompt                     string
	printPrompt, dryRun        bool
	jobs, retries, tokenBudget int
}

func (f *modelFlags) add(cmd *cobra.Command, units string) {
	flags := cmd.Flags()
	flags.StringVar(&f.prompt, "prompt", "", "a template `file` for a model's instructions (default: see --print-prompt)")
	flags.BoolVar(&f.printPrompt, "print-prompt", false, "print the default template, to start your own from, and do nothing else")
	flags.IntVar(&f.jobs, "jobs", 1, "how many "+units+" to have under way at once")
	flags.IntVar(&f.retries, "retries", llm.DefaultRetries, "how often to send a model's request again after a rate limit or a server's error")
	flags.IntVar(&f.tokenBudget, "token-budget", 0, "stop before the "+units+" use more tokens than this in all")
	flags.BoolVar(&f.dryRun, "dry-run", false, "estimate the calls and tokens, and make no call")
}

func (f *modelFlags) validate(cmd *cobra.Command) error {
	switch {
	case f.jobs < 1:
		return errors.New("--jobs must be at least 1")
	case f.retries < 0:
		return errors.New("--retries must be at least 0")
	case cmd.Flags().Changed("token-budget") && f.tokenBudget < 1:
		return errors.New("--token-budget must be at least 1")
	}
	return usage.RefuseEmpty(cmd, "prompt")
}

// loadPrompt returns the template in a flag's file, or "" if it names none.
func loadPrompt(flag, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := prompt.Load(path)
	if err != nil {
		return "", fmt.Errorf("--%s: %w", flag, err)
	}
	return text, nil
}
