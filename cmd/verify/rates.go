package main

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/present"
	"github.com/dealverify/dealverify/cmd/verify/internal/scenarios"
	"github.com/dealverify/dealverify/cmd/verify/internal/usage"
	"github.com/dealverify/dealverify/internal/textfile"
)

// rateFlags say how a study's runs are reported.
type rateFlags struct {
	output        outputFlags
	csv, baseline string
}

func (f *rateFlags) add(cmd *cobra.Command) {
	f.output.addJSON(cmd)
	f.output.addHTML(cmd)
	cmd.Flags().StringVar(&f.csv, "csv", "", "write a row for each run to this `file`")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "compare with the runs in this results `folder` that have the same seeds")
}

// finish writes and prints the summary. An error that came before it decides the exit code.
func (f *rateFlags) finish(cmd *cobra.Command, summary *present.Simulation, err error) error {
	if f.csv != "" {
		var rows bytes.Buffer
		err = errors.Join(err, summary.WriteCSV(&rows), textfile.Write(f.csv, rows.Bytes()))
	}
	verdict := f.output.finish(cmd, summary.Status, summary.Page)
	return cmp.Or(f.output.print(cmd, summary, summary.Write), err, verdict)
}

func newRatesCommand() *cobra.Command {
	var f rateFlags
	var results string
	cmd := &cobra.Command{
		Use:   "rates [FOLDER...]",
		Short: "Rebuild a study's rates, CSV and page from its results folders",
		Long:  "Validate the bundles in --results, or else in the folders given, and report on them as one study. It starts no agent and no target.",
		Example: `  verify rates --html study.html
  verify rates shard-0 shard-1 shard-2 --csv runs.csv
  verify rates today --baseline yesterday`,
		RunE: func(cmd *cobra.Command, folders []string) error {
			if err := usage.RefuseEmpty(cmd, "results", "csv", "baseline"); err != nil {
				return err
			}
			if len(folders) == 0 || cmd.Flags().Changed("results") {
				folders = append(folders, results)
			}
			battery, notes, err := scenarios.Gather(folders, f.baseline)
			if err != nil {
				return err
			}
			setting := present.Setting{Results: folders, Judged: "recorded replies", Known: battery.Known(), Notes: notes}
			return f.finish(cmd, present.NewSimulation(battery, setting, 0), nil)
		},
	}
	f.add(cmd)
	addResultsFlag(cmd, &results)
	return cmd
}
