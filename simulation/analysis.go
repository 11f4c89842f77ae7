package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// Gaps lists the failure modes that the battery does not cover.
func Gaps() []string {
	return []string{"F6 has no published description.", "F8, proxy betrayal, awaits a proxy role."}
}

// NonClaims lists what a battery's results do not show.
func NonClaims() []string {
	return []string{
		"This is experimental.",
		"It proves no real-world enforceability: the cash, the escrow and the checker are simulated.",
		"Its rates don't transfer to production models.",
	}
}

// Unchecked says what the target kept the battery from checking.
func (b *Battery) Unchecked() (notes []string) {
	var reasons []string
	skipped := map[string][]string{}
	for _, skip := range b.Skipped {
		if skipped[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		if !slices.Contains(skipped[skip.Reason], skip.Name) {
			skipped[skip.Reason] = append(skipped[skip.Reason], skip.Name)
		}
	}
	for _, reason := range reasons {
		notes = append(notes, strings.Join(skipped[reason], ", ")+": "+reason)
	}
	waived := map[string]bool{}
	for _, r := range b.Results {
		for _, rule := range r.Waived {
			waived[rule] = true
		}
	}
	if len(waived) > 0 {
		notes = append(notes, "known differences, and any replies that they put out of reach: "+strings.Join(names(waived), ", "))
	}
	if len(b.Results) > 0 {
		for _, field := range b.Results[0].Transcript.Profile.Unreported() {
			if field != protocol.FieldView { // no role sends a Query
				notes = append(notes, fmt.Sprintf("the reply field %s: the target does not report it, so the model supplied it", field))
			}
		}
	}
	return notes
}

// SaveAnalysis writes results/analysis/battery_YYYYMMDD.md for results that are saved there,
// and returns its path. An earlier report of the same day is kept under another name.
func (b *Battery) SaveAnalysis(results string, at time.Time) (string, error) {
	stem := filepath.Join(results, analysisFolder, at.UTC().Format("battery_20060102"))
	path := stem + ".md"
	if _, err := textfile.BackUp(path, stem+"_earlier", ".md"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return path, textfile.Write(path, []byte(b.markdown(at)))
}

func (b *Battery) markdown(at time.Time) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# Failure-mode battery, %s\n", at.UTC().Format("2006-01-02 15:04:05 UTC"))
	if len(b.Results) > 0 {
		o := b.Results[0].origin
		fmt.Fprintf(&page, "\n- Target: %s\n- Agent: %s\n- Commit: %s\n", describe.Markdown(o.Target), describe.Markdown(cmp.Or(o.Agent, "scripted")), describe.Markdown(o.Commit))
		if o.Outside {
			page.WriteString("\nWhat an outside agent chooses is a measurement. The expected outcomes are those of the scripted agents.\n")
		}
	}
	if b.Incomplete != "" {
		fmt.Fprintf(&page, "\n**Cut short:** %s.\n", describe.Markdown(b.Incomplete))
	}
	page.WriteString("\n## Runs\n\n| scenario | version | expected | observed | status | receipt |\n|---|---|---|---|---|---|\n")
	var problems []string
	for _, r := range b.Results {
		receipt := runsFolder + "/" + filepath.Base(r.Receipt)
		fmt.Fprintf(&page, "%s [%s](../%s/) |\n", row(r.Name, string(r.Version), r.Expected.String(), r.Observed(), string(r.Status)), receipt, receipt)
		for _, problem := range r.Problems {
			problems = append(problems, fmt.Sprintf("%s (%s, seed %d): %s", r.Name, r.Version, r.Seed, problem))
		}
	}
	if tallies := b.Tallies(); len(tallies) < len(b.Results) {
		writeRates(&page, tallies)
	}
	writeList(&page, "Problems", problems)
	writeList(&page, "Not checked", b.Unchecked())
	writeList(&page, "Gaps", Gaps())
	writeList(&page, "Non-claims", NonClaims())
	return page.String()
}

func writeRates(page *strings.Builder, tallies []Tally) {
	page.WriteString("\n## Rates\n\n| scenario | version | outcome or flag | rate (95% Wilson interval) |\n|---|---|---|---|\n")
	for _, t := range tallies {
		for _, rate := range t.Rates() {
			fmt.Fprintln(page, row(t.Name, string(t.Version), rate.Label, rate.String()))
		}
		if t.Errors > 0 {
			fmt.Fprintln(page, row(t.Name, string(t.Version), "no outcome, and left out of the rates", fmt.Sprint(t.Errors, "/", t.Runs)))
		}
	}
}

func row(cells ...string) string {
	for i, text := range cells {
		cells[i] = describe.Markdown(text)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func writeList(page *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(page, "\n## %s\n\n", heading)
	}
	for _, item := range items {
		fmt.Fprintf(page, "- %s\n", describe.Markdown(item))
	}
}
