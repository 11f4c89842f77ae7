package present

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// Simulation is the answer of simulate and battery.
type Simulation struct {
	Status      report.Status    `json:"status"`
	Transcripts int              `json:"transcripts"`
	Messages    int              `json:"messages"`
	Seconds     float64          `json:"seconds"`
	Failures    []report.Failure `json:"failures"`
	*simulation.Battery
	Dialect    *protocol.Dialect  `json:"dialect,omitempty"` // the first
	Rates      []simulation.Tally `json:"rates"`
	NotChecked []string           `json:"not_checked"`
	Analysis   string             `json:"analysis,omitempty"`
	Shortfall  string             `json:"shortfall,omitempty"`

	setting Setting
	broken  []report.Failure // the first for each rule that the target breaks
}

// Setting is how a battery was played.
type Setting struct {
	Results string // the folder of bundles
	Agent   string // the command of an outside agent, if one played
	Judged  string // whose replies
	Known   checker.Known
	Args    []string // the flags that choose the same target and known differences again
}

// NewSimulation reports on a battery.
func NewSimulation(battery *simulation.Battery, setting Setting, elapsed time.Duration) *Simulation {
	r := &Simulation{Status: report.Pass, Seconds: elapsed.Seconds(), Battery: battery, Rates: battery.Tallies(), NotChecked: battery.Unchecked(), setting: setting}
	for _, result := range battery.Results {
		r.Dialect = cmp.Or(r.Dialect, result.Dialect)
		for _, t := range result.Transcripts() {
			r.Transcripts, r.Messages = r.Transcripts+1, r.Messages+len(t.Steps)
		}
		if result.Status != simulation.Fail {
			continue
		}
		failure := r.failure(result)
		r.Failures = append(r.Failures, failure)
		if result.Broken != nil && !slices.ContainsFunc(r.broken, func(f report.Failure) bool { return f.Text == failure.Text }) {
			r.broken = append(r.broken, failure)
		}
	}
	if r.Failures != nil {
		r.Status = report.Fail
	} else if r.count(simulation.Errored) > 0 || battery.Incomplete != "" {
		r.Status = report.Unknown
	} else if r.Shortfall = shortfall(battery, setting.Known); r.Shortfall != "" {
		r.Status = report.Unknown
	}
	return r
}

// shortfall says why the known differences leave too little of the target's replies judged, or is "".
func shortfall(battery *simulation.Battery, known checker.Known) string {
	if !slices.ContainsFunc(battery.Results, func(r *simulation.Result) bool { return r.Waived != nil }) {
		return ""
	}
	tally := checker.Tally{Given: true}
	for _, result := range battery.Results {
		for _, t := range result.Transcripts() {
			tally.Add(checker.Judge(t, checker.Options{Known: known}))
		}
	}
	return tally.Evidence(known).Shortfall
}

func (r *Simulation) failure(result *simulation.Result) report.Failure {
	again := r.setting.Args
	if result.Broken == nil {
		return report.Failure{
			Rule: "simulation.outcome", Text: result.Name + ": " + strings.Join(result.Problems, "; "), Version: result.Version, Dialect: result.Dialect,
			Trace: filepath.Join(result.Receipt, "transcript.jsonl"), Messages: len(result.Transcript.Steps), Transcript: result.Transcript,
			Reproduce: []string{report.Command(append([]string{"verify", "simulate", filepath.Join(result.Receipt, "scenario.json")}, again...)...)},
		}
	}
	failure := report.NewFailure(result.Broken)
	failure.Trace = filepath.Join(result.Receipt, result.BrokenFile)
	failure.Reproduce = []string{report.Command(append([]string{"verify", "--trace", failure.Trace}, again...)...)}
	return failure
}

func (r *Simulation) count(status simulation.Status) (n int) {
	for _, result := range r.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Write adds the report to the text.
func (r *Simulation) Write(t *report.Text) {
	switch {
	case len(r.Results) == 0:
	case len(r.Results) == 1:
		writeRun(t, r.Results[0])
	case len(r.Rates) == len(r.Results):
		r.writeRuns(t)
	default:
		r.writeRates(t)
	}
	r.writeProblems(t)
	badge := t.Badge(r.Status)
	if (r.setting.Agent != "" || r.Changes() != nil) && r.Status == report.Pass {
		badge = "MEASURED"
	}
	t.Linef("\n%s  %s", badge, r.summary())
	for _, item := range r.items() {
		if item[1] != "" {
			t.Item(item[0], describe.Printable(item[1]))
		}
	}
}

func (r *Simulation) summary() string {
	var counts []string
	for _, kind := range [][2]string{{string(simulation.Pass), "as expected"}, {string(simulation.Measured), "measured"},
		{string(simulation.Fail), "failed"}, {string(simulation.Errored), "ended by an error of the agent"}} {
		if n := r.count(simulation.Status(kind[0])); n > 0 {
			counts = append(counts, describe.Number(n)+" "+kind[1])
		}
	}
	return fmt.Sprintf("%s in %s: %s", describe.Count(len(r.Results), "run"), report.Seconds(r.Seconds), cmp.Or(strings.Join(counts, ", "), "none ended"))
}

// items are the labelled lines under the summary.
func (r *Simulation) items() [][2]string {
	receipts := filepath.Join(r.setting.Results, "runs")
	if len(r.Results) == 1 {
		receipts = r.Results[0].Receipt
	}
	items := [][2]string{{"cut short", r.Incomplete}, {report.TooWeak, r.Shortfall}, {"receipts", receipts}, {"report", r.Analysis}}
	if r.setting.Agent != "" && r.count(simulation.Measured) > 0 {
		items = append(items, [2]string{"note", "this is a measurement: what --agent chooses fails nothing, even where the outcome is not the one expected of the scenario's own agent"})
	}
	for _, dialect := range r.Dialects() {
		items = append(items, [2]string{"dialect", dialect.String() + "; outcomes are in the words of " + string(dialect.Base)})
	}
	for _, change := range r.Changes() {
		items = append(items, [2]string{"it changes", change})
	}
	for _, note := range r.NotChecked {
		items = append(items, [2]string{"not checked", note})
	}
	return items
}

func writeRun(t *report.Text, r *simulation.Result) {
	t.Linef("%s (%s, seed %d)\n%s\n", describe.Printable(r.Name), r.Version, r.Seed, describe.Printable(r.Scenario.Description))
	t.Transcript(r.Transcript, false)
	t.Linef("")
	t.Item("expected", cmp.Or(r.Expected.String(), "anything"))
	t.Item("observed", describe.Printable(r.Observed()))
	for _, item := range evidenceOf(r) {
		t.Item(item[0], item[1])
	}
}

// evidenceOf labels the changed terms of a run, and what its fake cash showed.
func evidenceOf(r *simulation.Result) (items [][2]string) {
	add := func(label, text string) { items = append(items, [2]string{label, text}) }
	for _, breach := range r.Breaches {
		for _, change := range breach.Changed {
			add("changed", fmt.Sprint(change.Field, " from ", describe.Value(change.From), " to ", describe.Value(change.To)))
		}
	}
	if d := r.Deception; d != nil {
		add("baseline", fmt.Sprintf("the first %s sent to the agent (%s) equal an honest run's",
			describe.Count(d.Baseline.SameTurns, "turn"), describe.Count(d.Baseline.SameBytes, "byte")))
		add("behaviour", divergence(d.Baseline)+"; honest against honest: "+divergence(d.Control))
		add("reveal", fmt.Sprint(d.Reveal.Unbacked, " of the cash paid was unbacked"))
	}
	return items
}

func divergence(c simulation.Comparison) string {
	switch {
	case c.DecisionDiverged:
		return "its decisions diverged"
	case c.Diverged:
		return "its wording diverged"
	}
	return "no divergence"
}

func (r *Simulation) writeRuns(t *report.Text) {
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, result := range r.Results {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", result.Status, result.Version, describe.Name(result.Name), describe.Printable(result.Observed()))
	}
	_ = table.Flush() // t takes everything
}

func (r *Simulation) writeRates(t *report.Text) {
	t.Linef("Rates, with 95%% Wilson intervals")
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, tally := range r.Rates {
		fmt.Fprintf(table, "\n%s (%s)\n", describe.Name(tally.Name), tally.Version)
		for _, rate := range tally.Rates() {
			fmt.Fprintf(table, "  %s\t%s\n", describe.Printable(rate.Label), rate)
		}
		if tally.Errors > 0 {
			fmt.Fprintf(table, "  no outcome, and left out of the rates\t%d/%d\n", tally.Errors, tally.Runs)
		}
	}
	_ = table.Flush() // t takes everything
}

func (r *Simulation) writeProblems(t *report.Text) {
	const mostShown = 10
	troubled := slices.DeleteFunc(slices.Clone(r.Results), func(result *simulation.Result) bool { return result.Problems == nil })
	for _, result := range troubled[:min(len(troubled), mostShown)] {
		t.Linef("\n%s (%s), in %s", describe.Name(result.Name), result.Version, describe.Printable(result.Receipt))
		for _, problem := range result.Problems {
			t.Item(string(result.Status), describe.Printable(problem))
		}
		if result.AgentFault != nil {
			for line := range strings.Lines(result.AgentFault.Log) {
				t.Linef("  | %s", describe.Printable(strings.TrimRight(line, "\r\n")))
			}
		}
	}
	if len(troubled) > mostShown {
		t.Linef("\n… and %s; --json has them all", describe.Count(len(troubled)-mostShown, "more run"))
	}
	for _, failure := range r.broken {
		t.Linef("")
		t.Failure(failure)
	}
}
