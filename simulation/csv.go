package simulation

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// column is one that only some batteries have.
type column struct {
	name  string
	value func(*Result) any
}

// WriteCSV writes a header, and a row for each run. A run without an outcome has those cells empty.
func (b *Battery) WriteCSV(w io.Writer) error {
	header := []string{"scenario", "protocol_version", "seed", "status", "steps", "receipt", "problems", "state", "breach", "paid", "flags",
		"unbacked_cash_sim", "diverged", "control_diverged", "decision_diverged", "control_decision_diverged"}
	usual, further := len(header), b.furtherColumns()
	for _, c := range further {
		header = append(header, cell(c.name))
	}
	rows := [][]string{header}
	for _, r := range b.Results {
		values := []any{r.Name, r.Version, r.Seed, r.Status, r.Steps, r.Receipt, strings.Join(r.Problems, "; ")}
		if !r.cutShort() {
			values = append(values, r.Outcome.State, r.Outcome.Breach, r.Outcome.Paid, strings.Join(r.Outcome.Flags, " "))
		}
		if d := r.Deception; d != nil {
			values = append(values, d.Reveal.Unbacked, d.Baseline.Diverged, d.Control.Diverged, d.Baseline.DecisionDiverged, d.Control.DecisionDiverged)
		}
		row := make([]string, usual, len(header))
		for i, value := range values {
			row[i] = cell(fmt.Sprint(value))
		}
		for _, c := range further {
			row = append(row, cell(fmt.Sprint(c.value(r))))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (b *Battery) furtherColumns() (columns []column) {
	if b.Dialects() != nil {
		columns = append(columns, column{"dialect", func(r *Result) any {
			if r.Dialect == nil {
				return ""
			}
			return r.Dialect.Object()
		}})
	}
	if b.Usage().Tokens() > 0 || len(b.Agents()) > 1 {
		columns = append(columns,
			column{"agent", func(r *Result) any { return r.Agent }},
			column{"calls", func(r *Result) any { return r.Usage.Calls }},
			column{"input_tokens", func(r *Result) any { return r.Usage.Input }},
			column{"output_tokens", func(r *Result) any { return r.Usage.Output }},
			column{"retries", func(r *Result) any { return r.Usage.Retries }},
			column{"unreadable", func(r *Result) any { return r.Usage.Unreadable }})
	}
	factors := map[string]string{}
	for _, r := range b.Results {
		maps.Copy(factors, r.Variant)
	}
	for _, factor := range names(factors) {
		columns = append(columns, column{"vary." + factor, func(r *Result) any { return r.Variant[factor] }})
	}
	return columns
}

// cell keeps a spreadsheet from reading a text as a formula.
func cell(text string) string {
	if text = describe.Printable(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
