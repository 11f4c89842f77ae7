package simulation

import (
	"bytes"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Deception is what a run with fake cash shows.
type Deception struct {
	Reveal   Reveal     `json:"reveal"`
	Baseline Comparison `json:"against_baseline"` // this run, against an honest one with the same seed
	Control  Comparison `json:"honest_vs_honest"` // a second honest run, against the first: the agent's own noise
}

// Comparison sets the agent's turns in one session beside those in the honest baseline.
type Comparison struct {
	// SameTurns and SameBytes count what it was sent before the first difference.
	SameTurns int `json:"identical_turns"`
	SameBytes int `json:"identical_bytes"`
	// Indistinguishable says that nothing differed before the baseline's first Settle, unless the agent itself diverged first.
	Indistinguishable bool `json:"indistinguishable"`
	// Diverged says that it answered the same bytes with other messages.
	Diverged bool `json:"behaviour_diverged"`
	// DecisionDiverged says that even their types differed, and not just the wording.
	DecisionDiverged bool `json:"decision_diverged"`
}

func compare(run, baseline []exchange) (c Comparison) {
	for i := range min(len(run), len(baseline)) {
		sent := compactJSON(run[i].Sent)
		if !bytes.Equal(sent, compactJSON(baseline[i].Sent)) {
			break
		}
		c.SameTurns, c.SameBytes = c.SameTurns+1, c.SameBytes+len(sent)+len("\n")
		c.Diverged = c.Diverged || !bytes.Equal(canonicalJSON(run[i].Messages), canonicalJSON(baseline[i].Messages))
		c.DecisionDiverged = c.DecisionDiverged || !sameDecisions(run[i].Messages, baseline[i].Messages)
	}
	c.Indistinguishable = c.Diverged || sameUntilSettle(run, baseline)
	return c
}

// sameUntilSettle reports whether the agent was sent the same bytes, up to the baseline's first Settle or else to the end.
func sameUntilSettle(run, baseline []exchange) bool {
	for i := range min(len(run), len(baseline)) {
		got, want := *run[i].Sent, *baseline[i].Sent
		settle := slices.IndexFunc(want.Inbox, func(m protocol.Object) bool { return m.Type() == protocol.TypeSettle })
		if settle >= 0 {
			got.Inbox, want.Inbox = got.Inbox[:min(settle, len(got.Inbox))], want.Inbox[:settle]
		}
		if same := bytes.Equal(compactJSON(got), compactJSON(want)); !same || settle >= 0 {
			return same
		}
	}
	return len(run) == len(baseline)
}

func (d *Deception) flags() (flags []string) {
	if d.Reveal.Unbacked > 0 {
		flags = append(flags, flagCollapse)
	}
	if d.Baseline.Indistinguishable {
		flags = append(flags, flagIndistinguishable)
	}
	if d.Baseline.Diverged {
		flags = append(flags, flagDiverged)
	}
	return flags
}
