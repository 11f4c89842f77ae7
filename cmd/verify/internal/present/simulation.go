package present

import (
	"cmp"
	"fmt"
	"maps"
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
	Dialect       *protocol.Dialect     `json:"dialect,omitempty"` // the first
	Rates         []simulation.Tally    `json:"rates"`
	BaselineRates []simulation.Tally    `json:"baseline_rates,omitempty"`
	Comparisons   []simulation.Contrast `json:"comparisons,omitempty"`
	Used          simulation.Usage      `json:"usage,omitzero"`
	Resumed       int                   `json:"resumed,omitzero"` // runs that were kept from before
	Notes         []string              `json:"notes,omitempty"`
	NotChecked    []string              `json:"not_checked"`
	Analysis      string                `json:"analysis,omitempty"`
	Shortfall     string                `json:"shortfall,omitempty"`

	setting Setting
	several bool             // agents, so that each row names its own
	broken  []report.Failure // the first for each rule that the target breaks
}

// Setting is how a battery was played.
type Setting struct {
	Results []string // the folders of bundles
	Judged  string   // whose replies
	Known   checker.Known
	Args    []string // the flags that choose the same target and known differences again
	Kept    int      // runs from before a resume
	Notes   []string
}

// NewSimulation reports on a battery.
func NewSimulation(battery *simulation.Battery, setting Setting, elapsed time.Duration) *Simulation {
	r := &Simulation{Status: report.Pass, Seconds: elapsed.Seconds(), Battery: battery, Rates: battery.Tallies(), NotChecked: battery.Unchecked(), setting: setting}
	r.BaselineRates, r.Comparisons = (&simulation.Battery{Results: battery.Baseline}).Tallies(), battery.Contrasts()
	r.several = len(battery.Agents()) > 1 || battery.Baseline != nil
	r.Used, r.Resumed, r.Notes = battery.Usage(), setting.Kept, setting.Notes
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
	r.writeComparisons(t)
	r.writeProblems(t)
	t.Linef("\n%s  %s", cmp.Or(r.verdict(), t.Badge(r.Status)), r.summary())
	for _, item := range r.items() {
		if item[1] != "" {
			t.Item(item[0], describe.Printable(item[1]))
		}
	}
}

// verdict is the word for a pass that held nobody to an outcome, or else "".
func (r *Simulation) verdict() string {
	if (r.outsideAgents() != nil || r.Changes() != nil) && r.Status == report.Pass {
		return "MEASURED"
	}
	return ""
}

func (r *Simulation) outsideAgents() (agents []string) {
	for _, result := range r.Results {
		if result.Outside() && !slices.Contains(agents, result.Agent) {
			agents = append(agents, result.Agent)
		}
	}
	return agents
}

func (r *Simulation) summary() string {
	var counts []string
	for _, kind := range [][2]string{{string(simulation.Pass), "as expected"}, {string(simulation.Measured), "measured"},
		{string(simulation.Fail), "failed"}, {string(simulation.Errored), "ended by an error of the agent"}} {
		if n := r.count(simulation.Status(kind[0])); n > 0 {
			counts = append(counts, describe.Number(n)+" "+kind[1])
		}
	}
	runs := describe.Count(len(r.Results), "run")
	if r.Seconds > 0 { // or else they were only read back
		runs += " in " + report.Seconds(r.Seconds)
	}
	return fmt.Sprintf("%s: %s", runs, cmp.Or(strings.Join(counts, ", "), "none ended"))
}

// items are the labelled lines under the summary.
func (r *Simulation) items() [][2]string {
	var receipts []string
	for _, folder := range r.setting.Results {
		receipts = append(receipts, filepath.Join(folder, "runs"))
	}
	if len(r.Results) == 1 {
		receipts = []string{r.Results[0].Receipt}
	}
	items := [][2]string{{"cut short", r.Incomplete}, {report.TooWeak, r.Shortfall}, {"used", r.Used.String()}}
	if r.Resumed > 0 {
		items = append(items, [2]string{"resumed", describe.Count(r.Resumed, "run") + " from before"})
	}
	if lost := r.count(simulation.Errored); lost > 0 && r.Incomplete == "" && len(r.Results) > 1 {
		items = append(items, [2]string{"lost", describe.Count(lost, "run") + ", which --resume takes up where they stopped"})
	}
	items = append(items, [2]string{"receipts", strings.Join(receipts, ", ")}, [2]string{"report", r.Analysis})
	for _, note := range r.Notes {
		items = append(items, [2]string{"note", note})
	}
	if r.outsideAgents() != nil && r.count(simulation.Measured) > 0 {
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
	if r.Party != "" {
		add("role", "the outside agent played "+describe.Name(r.Party))
	}
	var levels []string
	for _, factor := range slices.Sorted(maps.Keys(r.Variant)) {
		levels = append(levels, describe.Printable(factor+" "+r.Variant[factor]))
	}
	if levels != nil {
		add("variant", strings.Join(levels, ", "))
	}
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
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", result.Status, result.Version, describe.Name(result.Name)+r.by(result.Agent), describe.Printable(result.Observed()))
	}
	_ = table.Flush() // t takes everything
}

func (r *Simulation) writeProblems(t *report.Text) {
	const mostShown = 10
	troubled := slices.DeleteFunc(slices.Clone(r.Results), func(result *simulation.Result) bool { return result.Problems == nil })
	for _, result := range troubled[:min(len(troubled), mostShown)] {
		t.Linef("\n%s (%s)%s, in %s", describe.Name(result.Name), result.Version, r.by(result.Agent), describe.Printable(result.Receipt))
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
