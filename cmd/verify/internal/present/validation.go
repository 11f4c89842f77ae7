package present

import (
	"context"
	"fmt"
	"os"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/simulation"
)

// Validation is the answer of validate-results.
type Validation struct {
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

// AddFolder validates the bundles and battery reports of a folder, and counts them in.
func (r *Validation) AddFolder(ctx context.Context, folder string) error {
	if _, err := os.Stat(folder); err != nil {
		return fmt.Errorf("no results to validate: %w", err)
	}
	bundles, err := simulation.Bundles(folder)
	if err == nil && len(bundles) == 0 {
		err = fmt.Errorf("no results to validate: %s holds no bundle", folder)
	}
	var replays []*simulation.Result
	for _, bundle := range bundles {
		if err := ctx.Err(); err != nil {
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

func (r *Validation) fail(what string, damage []simulation.Damage) {
	for _, d := range damage {
		r.Status, r.Failures = report.Fail, append(r.Failures, damagedBundle{what + "." + d.Kind, d.Path, d.Kind + ": " + d.Detail})
	}
}

func (r *Validation) add(replay *simulation.Result) {
	r.Sound++
	for _, t := range replay.Transcripts() {
		r.Transcripts, r.Messages = r.Transcripts+1, r.Messages+len(t.Steps)
	}
}

// Write adds the report to the text.
func (r Validation) Write(t *report.Text) {
	for _, failure := range r.Failures {
		t.Linef("%s: %s", describe.Printable(failure.Trace), describe.Printable(failure.Text))
	}
	reports := ""
	if r.Reports > 0 {
		reports = fmt.Sprintf("; %s of %s sound", describe.Number(r.SoundReports), describe.Count(r.Reports, "battery report"))
	}
	t.Linef("%s  %s of %s sound; %s replayed%s", t.Badge(r.Status), describe.Number(r.Sound), describe.Count(r.Bundles, "bundle"), describe.Count(r.Messages, "message"), reports)
}
