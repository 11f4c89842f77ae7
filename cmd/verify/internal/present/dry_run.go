package present

import (
	"fmt"
	"text/tabwriter"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// DryRun is the answer of --dry-run. It has no status, since nothing was checked.
type DryRun struct {
	DryRun    bool             `json:"dry_run"`
	Runs      int              `json:"runs"` // or questions, that are still to be done
	Resumed   int              `json:"resumed"`
	Usage     simulation.Usage `json:"usage"`
	Estimates []estimate       `json:"estimates,omitempty"`

	unit, assumes string
	budget        int
}

type estimate struct {
	Name    string           `json:"scenario"`
	Version protocol.Version `json:"protocol_version"`
	Agent   string           `json:"agent"`
	Runs    int              `json:"runs"`
	Usage   simulation.Usage `json:"usage"`
}

// NewDryRun sums up a study's estimates.
func NewDryRun(estimates []simulation.Tally, resumed, budget int) *DryRun {
	r := &DryRun{DryRun: true, Resumed: resumed, budget: budget, unit: "run", assumes: "each agent cooperates, and says no more than its messages"}
	for _, e := range estimates {
		r.Estimates = append(r.Estimates, estimate{e.Name, e.Version, e.Agent, e.Runs, e.Usage})
		r.Runs += e.Runs
		r.Usage.Add(e.Usage)
	}
	return r
}

// NewBatchDryRun presents a batch's estimate.
func NewBatchDryRun(usage simulation.Usage, questions, resumed, budget int) *DryRun {
	return &DryRun{DryRun: true, Runs: questions, Resumed: resumed, Usage: usage, budget: budget, unit: "question", assumes: "each answer is a short paragraph"}
}

// Write adds the report to the text.
func (r *DryRun) Write(t *report.Text) {
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, e := range r.Estimates {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", e.Version, describe.Name(e.Name), agentName(e.Agent), describe.Count(e.Runs, "run"), describe.Count(e.Usage.Calls, "call"))
	}
	_ = table.Flush() // t takes everything
	if r.Estimates != nil {
		t.Linef("")
	}
	t.Linef("DRY RUN  %s to do; nothing was sent or written", describe.Count(r.Runs, r.unit))
	if r.Resumed > 0 {
		t.Item("resumed", describe.Count(r.Resumed, r.unit)+" from before")
	}
	if r.Runs > 0 {
		t.Item("estimate", r.Usage.String())
		t.Item("assumes", r.assumes+"; reasoning and second tries come on top")
	}
	if r.budget > 0 && r.Usage.Tokens() > r.budget {
		t.Item("note", "--token-budget will end it early")
	}
}
