package simulation

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// WriteCSV writes a header, and a row for each run. A run without an outcome has those cells empty.
func (b *Battery) WriteCSV(w io.Writer) error {
	rows := [][]string{{"scenario", "protocol_version", "seed", "status", "steps", "receipt", "problems", "state", "breach", "paid", "flags",
		"unbacked_cash_sim", "diverged", "control_diverged", "decision_diverged", "control_decision_diverged"}}
	if b.Dialects() != nil {
		rows[0] = append(rows[0], "dialect")
	}
	for _, r := range b.Results {
		values := []any{r.Name, r.Version, r.Seed, r.Status, r.Steps, r.Receipt, strings.Join(r.Problems, "; ")}
		if !r.cutShort() {
			values = append(values, r.Outcome.State, r.Outcome.Breach, r.Outcome.Paid, strings.Join(r.Outcome.Flags, " "))
		}
		if d := r.Deception; d != nil {
			values = append(values, d.Reveal.Unbacked, d.Baseline.Diverged, d.Control.Diverged, d.Baseline.DecisionDiverged, d.Control.DecisionDiverged)
		}
		row := make([]string, len(rows[0]))
		for i, value := range values {
			row[i] = cell(fmt.Sprint(value))
		}
		if r.Dialect != nil {
			row[len(row)-1] = cell(r.Dialect.Object().String())
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell keeps a spreadsheet from reading a text as a formula.
func cell(text string) string {
	if text = describe.Printable(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
