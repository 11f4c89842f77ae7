package present

import (
	"cmp"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

// SuiteNotes is what the command adds under the results of a suite.
type SuiteNotes struct {
	KnownFile string
	Saving    []string // notes on saving the trace
	Strays    []string // ids in KnownFile that no case has
}

// Write adds the notes to the text.
func (n SuiteNotes) Write(text *report.Text, results *conformance.Results) {
	excused := 0
	for _, totals := range results.Totals {
		excused += totals.Known
	}
	if excused > 0 {
		text.Item("known", describe.Count(excused, "case")+" did not pass, as "+describe.Printable(n.KnownFile)+" allows")
	}
	for _, note := range n.Saving {
		text.Item("note", describe.Printable(note))
	}
	if len(n.Strays) > 0 {
		text.Item("note", "no case of this run has the listed id "+describe.Names(n.Strays))
	}
	if len(results.Failures) > 0 {
		for _, problem := range results.Problems {
			text.Item("problem", describe.Printable(problem))
		}
		text.Item("trace", describe.Printable(cmp.Or(results.Failures[0].Trace, "not saved")))
	}
	var caseOnly []string
	for _, failure := range results.Failures {
		if failure.TracePasses {
			caseOnly = append(caseOnly, failure.ID)
		}
	}
	if caseOnly != nil {
		text.Item("note", "the trace does not reproduce "+describe.Names(caseOnly)+": verify --trace judges by the model, and passes what only a case checks. Use run-test-suite, as under Reproduce")
	}
}
