package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/internal/render/report"
)

func newValidateResultsCommand() *cobra.Command {
	var output outputFlags
	var results string
	cmd := &cobra.Command{
		Use:   "validate-results [FOLDER...]",
		Short: "Replay result bundles, and catch a missing, malformed or edited file",
		Long:  "Check every bundle and battery report in --results, or else in the folders given. Each is a results folder or one bundle.",
		Example: `  verify validate-results
  verify validate-results --results /data/study
  verify validate-results results/runs/20261224-093000-happy`,
		RunE: func(cmd *cobra.Command, folders []string) error {
			if len(folders) == 0 || cmd.Flags().Changed("results") {
				folders = append(folders, results)
			}
			r := present.Validation{Status: report.Pass}
			for _, folder := range folders {
				if err := r.AddFolder(cmd.Context(), folder); err != nil {
					return err
				}
			}
			return cmp.Or(output.print(cmd, r, r.Write), exitFor(r.Status))
		},
	}
	output.addJSON(cmd)
	addResultsFlag(cmd, &results)
	return cmd
}
