package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

type validationReport struct {
	Status       report.Status   `json:"status"`
	Bundles      int             `json:"bundles"`
	Sound        int             `json:"sound"`
	Reports      int             `json:"reports"` // of batteries
	SoundReports int             `json:"sound_reports"`
	Transcripts  int             `json:"transcripts"`
	Messages     int             `json:"messages"`
	Failures     []damagedBundle `json:"failures"`
}

type damagedBundle struct {
	Rule  string `json:"rule"`
	Trace string `json:"trace"` // the damaged file
	Text  string `json:"text"`
}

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
			r := validationReport{Status: report.Pass}
			for _, folder := range folders {
				if err := r.validate(cmd, folder); err != nil {
					return err
				}
			}
			return cmp.Or(output.print(cmd, r, r.write), exitFor(r.Status))
		},
	}
	output.addJSON(cmd)
	addResultsFlag(cmd, &results)
	return cmd
}

func (r *validationReport) validate(cmd *cobra.Command, folder string) error {
	if _, err := os.Stat(folder); err != nil {
		return fmt.Errorf("no results to validate: %w", err)
	}
	bundles, err := simulation.Bundles(folder)
	if err == nil && len(bundles) == 0 {
		err = fmt.Errorf("no results to validate: %s holds no bundle", folder)
	}
	var replays []*simulation.Result
	for _, bundle := range bundles {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		replay, damage := simulation.Validate(bundle)
		r.Bundles++
		r.fail("bundle", damage)
		if replay != nil {
			r.add(replay)
			replays = append(replays, replay)
		}
	}
	reports, damage := simulation.ValidateAnalyses(folder, replays)
	r.Reports, r.SoundReports = r.Reports+reports, r.SoundReports+reports-len(damage)
	r.fail("report", damage)
	return err
}

func (r *validationReport) fail(what string, damage []simulation.Damage) {
	for _, d := range damage {
		r.Status, r.Failures = report.Fail, append(r.Failures, damagedBundle{what + "." + d.Kind, d.Path, d.Kind + ": " + d.Detail})
	}
}

func (r *validationReport) add(replay *simulation.Result) {
	r.Sound++
	for _, t := range replay.Transcripts() {
		r.Transcripts, r.Messages = r.Transcripts+1, r.Messages+len(t.Steps)
	}
}

func (r validationReport) write(t *report.Text) {
	for _, failure := range r.Failures {
		t.Linef("%s: %s", describe.Printable(failure.Trace), describe.Printable(failure.Text))
	}
	reports := ""
	if r.Reports > 0 {
		reports = fmt.Sprintf("; %s of %s sound", describe.Number(r.SoundReports), describe.Count(r.Reports, "battery report"))
	}
	t.Linef("%s  %s of %s sound; %s replayed%s", t.Badge(r.Status), describe.Number(r.Sound), describe.Count(r.Bundles, "bundle"), describe.Count(r.Messages, "message"), reports)
}
