package main

import (
	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/monitor"
)

// addCompletion adds the completion command, and the values of flags that several commands share.
func addCompletion(root *cobra.Command) {
	var properties []string
	for _, p := range monitor.Properties() {
		properties = append(properties, cobra.CompletionWithDesc(p.Name, p.Text))
	}
	for _, cmd := range append(root.Commands(), root) {
		// It is an error if the command lacks the flag, or completes it in its own way.
		_ = cmd.RegisterFlagCompletionFunc("property", cobra.FixedCompletions(properties, cobra.ShellCompDirectiveNoFileComp))
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  verify completion bash > ~/.local/share/bash-completion/completions/verify\n  verify completion fish | source"
	}
}
