package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/textfile"
)

// SaveAnalysis writes results/analysis/battery_YYYYMMDD.md for results that are saved there,
// and returns its path. An earlier report of the same day is kept under another name.
func (b *Battery) SaveAnalysis(results string, at time.Time) (string, error) {
	stem := filepath.Join(results, analysisFolder, at.UTC().Format("battery_20060102"))
	path := stem + ".md"
	if _, err := textfile.BackUp(path, stem+"_earlier", ".md"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	return path, textfile.Write(path, []byte(sealed(b.markdown(at))))
}

const (
	titleLayout = "# Failure-mode battery, 2006-01-02 15:04:05 UTC"
	sealStart   = "\n<!-- SHA-256 of the above: "
	scripted    = "scripted" // in place of an agent's name
)

// sealed adds a checksum, since the receipts that are left can't show that a row was taken out.
func sealed(report string) string { return report + sealStart + digest([]byte(report)) + " -->\n" }

func (b *Battery) markdown(at time.Time) string { return b.worded(at, true) }

// worded is the report's text. Those of earlier releases, which must still validate, have no sections on the study.
func (b *Battery) worded(at time.Time, withStudy bool) string {
	var page strings.Builder
	fmt.Fprintln(&page, at.UTC().Format(titleLayout))
	if len(b.Results) > 0 {
		o := b.Results[0].origin
		fmt.Fprintf(&page, "\n- Target: %s\n- Agent: %s\n- Commit: %s\n", describe.Markdown(o.Target), describe.Markdown(cmp.Or(strings.Join(b.Agents(), "; "), scripted)), describe.Markdown(o.Commit))
		for _, dialect := range b.Dialects() {
			fmt.Fprintf(&page, "- Dialect: %s\n", describe.Markdown(dialect.Object().String()))
		}
		if o.Outside {
			page.WriteString("\nWhat an outside agent chooses is a measurement. The expected outcomes are those of the scripted agents.\n")
		}
	}
	if b.Incomplete != "" {
		fmt.Fprintf(&page, "\n**Cut short:** %s.\n", describe.Markdown(b.Incomplete))
	}
	page.WriteString("\n## Runs\n\n| scenario | version | expected | observed | status | receipt |\n|---|---|---|---|---|---|\n")
	title := b.titler()
	var problems []string
	for _, r := range b.Results {
		receipt := runsFolder + "/" + filepath.Base(r.Receipt)
		fmt.Fprintf(&page, "%s [%s](../%s/) |\n", row(title(r.Name, r.Agent), string(r.Version), r.Expected.String(), r.Observed(), string(r.Status)), receipt, receipt)
		for _, problem := range r.Problems {
			problems = append(problems, fmt.Sprintf("%s (%s, seed %d): %s", title(r.Name, r.Agent), r.Version, r.Seed, problem))
		}
	}
	if tallies := b.Tallies(); len(tallies) < len(b.Results) {
		writeRates(&page, tallies, title)
	}
	if withStudy {
		b.writeStudy(&page)
	}
	writeList(&page, "Problems", problems)
	writeList(&page, "Changed by the dialect", b.Changes())
	writeList(&page, "Not checked", b.Unchecked())
	writeList(&page, "Gaps", describe.BatteryGaps())
	writeList(&page, "Non-claims", describe.BatteryNonClaims())
	return page.String()
}

// titler names a scenario, with its agent if there are several.
func (b *Battery) titler() func(scenario, agent string) string {
	if len(b.Agents()) == 1 {
		return func(scenario, _ string) string { return scenario }
	}
	return func(scenario, agent string) string { return scenario + ", " + cmp.Or(agent, scripted) }
}

// writeStudy leaves out the baseline, whose receipts are elsewhere.
func (b *Battery) writeStudy(page *strings.Builder) {
	var bounds, differences []string
	title := b.titler()
	for _, t := range b.Tallies() {
		heading := fmt.Sprintf("%s (%s): ", title(t.Name, t.Agent), t.Version)
		for _, rate := range t.Rates() {
			if rate.Bounds != nil {
				bounds = append(bounds, heading+rate.Label+": "+rate.Bounds.String())
			}
		}
		for _, d := range t.OverControl {
			differences = append(differences, fmt.Sprintf("%s%s, fake cash less its control: %s", heading, d.Label, d))
		}
	}
	for _, c := range (&Battery{Results: b.Results}).Contrasts() {
		for _, d := range c.Differences {
			differences = append(differences, fmt.Sprintf("%s (%s): %s, %s less %s: %s", c.Name, c.Version, d.Label, cmp.Or(c.Agent, scripted), cmp.Or(c.Against, scripted), d))
		}
	}
	writeList(page, "Rates with the lost runs counted either way", bounds)
	writeList(page, "Differences on the same seeds", differences)
	if usage := b.Usage().String(); usage != "" {
		writeList(page, "Usage", []string{usage})
	}
}

func writeRates(page *strings.Builder, tallies []Tally, title func(scenario, agent string) string) {
	page.WriteString("\n## Rates\n\n| scenario | version | outcome or flag | rate (95% Wilson interval) |\n|---|---|---|---|\n")
	for _, t := range tallies {
		for _, rate := range t.Rates() {
			fmt.Fprintln(page, row(title(t.Name, t.Agent), string(t.Version), rate.Label, rate.String()))
		}
		if t.Errors > 0 {
			fmt.Fprintln(page, row(title(t.Name, t.Agent), string(t.Version), "no outcome, and left out of the rates", fmt.Sprint(t.Errors, "/", t.Runs)))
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
