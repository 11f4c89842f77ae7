package main

import (
	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/present"
)

func newRulesCommand() *cobra.Command {
	var version versionFlag
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "rules",
		Short:   "List the rules and the properties that failures and --known name",
		Example: "  verify rules | grep refuse\n  verify rules --protocol-version v0.2 --json\n  verify rules --dialect ours.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list := present.Rules(version.Choice)
			return output.print(cmd, list, list.Write)
		},
	}
	version.add(cmd, "both, and those that only dialects have")
	output.addJSON(cmd)
	return cmd
}
