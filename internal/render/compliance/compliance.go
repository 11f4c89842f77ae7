// Package compliance writes the report that an implementer publishes, and checks one against its results file.
package compliance

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
)

// suiteTitle is the name and version of the published suite.
const suiteTitle = "Protocol v0.3 Integration Test Suite v1.0 (2026-09-08)"

// Details are what the implementer supplies. The first three, if empty, are taken from the results.
type Details struct {
	Name       string        `json:"name,omitempty"`
	Version    string        `json:"version,omitempty"`
	Language   string        `json:"language,omitempty"`
	Repository string        `json:"repository,omitempty"`
	Contact    string        `json:"contact,omitempty"`
	Signature  string        `json:"signature,omitempty"` // as [ReadSignature] returns it
	Known      checker.Known `json:"known,omitempty"`     // beside those that the run was given
}

// Write returns the report on a results file, as Markdown.
func Write(resultsFile []byte, details Details) (string, error) {
	return writeAs(format, resultsFile, details)
}

func writeAs(format int, resultsFile []byte, details Details) (string, error) {
	results, err := conformance.ParseResults(resultsFile)
	if err != nil {
		return "", err
	}
	r := report{page: page{format: format}, results: results, details: details}
	r.paragraph("# Compliance report")
	r.suite()
	r.totals()
	r.implementation(resultsFile)
	r.divergences()
	r.attestation()
	return r.String() + trailer(details, format), nil
}

type report struct {
	page
	results *conformance.Results
	details Details
}

func (r *report) suite() {
	r.paragraph("## 1. Test suite version")
	r.paragraph("%s", suiteTitle)
	r.paragraph("The suite's summary counts twelve cases and lists eleven. The published cases below are those eleven.")
}

// totals are counted afresh, so that they can't disagree with the cases.
func (r *report) totals() {
	r.paragraph("## 2. Results")
	var rows [][]string
	suites := conformance.BySuite(r.results.Results)
	for _, s := range suites {
		rows = append(rows, []string{r.plain(s.Name), fmt.Sprint(s.Total), fmt.Sprint(s.Passed), fmt.Sprint(s.Failed), fmt.Sprint(s.Errors)})
	}
	r.table([]string{"Cases", "Total", "Passed", "Failed", "Not judged (ERROR)"}, rows)
	if i := slices.IndexFunc(r.results.Results, func(result conformance.Result) bool { return result.Dialect != nil }); i >= 0 {
		r.labelledBlock("**This run was under a dialect**, whose rules are not the published ones. Only the published cases keep their expectations. The dialect",
			r.results.Results[i].Dialect.Object().String())
	}
	if absent := r.notRun(); len(absent) > 0 {
		r.paragraph("**This run is partial.** These published cases were not run: %s.", strings.Join(absent, ", "))
	}
	if ids := r.results.Review().Unconfirmed; len(ids) > 0 && r.format != linkingFormat {
		r.paragraph("**These passes are unconfirmed.** The results file lacks what it takes to judge them again: %s.", listing(r, ids))
	}
	for _, s := range suites {
		rows = nil
		for _, c := range conformance.ByCategory(s.Results) {
			rows = append(rows, []string{r.plain(c.Name), fmt.Sprintf("%d of %d", c.Passed, c.Total)})
		}
		r.table([]string{"Category (" + r.plain(s.Name) + ")", "Passed"}, rows)
	}
	if len(r.results.Omitted) > 0 {
		r.paragraph("Features that the implementation omits: %s.", listing(r, r.results.Omitted))
	}
	if r.results.Shared {
		r.paragraph("The server was shared, so its clock and each deal's due were not compared, and its features were narrowed for that.")
	}
	if len(r.results.Unreported) > 0 {
		r.paragraph("Reply fields that it does not report: %s.", listing(r, r.results.Unreported))
	}
}

func listing[T ~string](r *report, items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = r.plain(string(item))
	}
	return strings.Join(texts, ", ")
}

func (r *report) notRun() (ids []string) {
	for _, c := range conformance.Published() {
		ran := func(result conformance.Result) bool {
			return result.ID == c.ID && result.Suite == conformance.SuitePublished
		}
		if !slices.ContainsFunc(r.results.Results, ran) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (r *report) implementation(resultsFile []byte) {
	said := r.results.Implementation
	r.paragraph("## 3. Implementation")
	r.table([]string{"Field", "Value"}, [][]string{
		{"Name", r.orMissing(cmp.Or(r.details.Name, said.Name))},
		{"Version", r.orMissing(cmp.Or(r.details.Version, said.Version))},
		{"Language or runtime", r.orMissing(cmp.Or(r.details.Language, said.Language))},
		{"Repository", linkOrMissing(r.details.Repository)},
		{"SHA-256 of the results file", fmt.Sprintf("`%x`", sha256.Sum256(resultsFile))},
	})
	r.labelledBlock("Command used", r.results.Command)
}

func (r *report) labelledBlock(label, text string) {
	if text == "" {
		r.paragraph("%s: %s", label, missing)
		return
	}
	r.paragraph("%s:", label)
	r.block(text)
}

func (r *report) divergences() {
	r.paragraph("## 4. Divergence notes")
	var known checker.Known
	var declared, cases [][]string
	for _, w := range slices.Concat(r.details.Known, r.results.Known) {
		if !slices.ContainsFunc(known, func(other checker.Waiver) bool { return subject(other) == subject(w) }) {
			known, declared = append(known, w), append(declared, []string{r.plain(subject(w)), r.orMissing(w.Reason)})
		}
	}
	for _, result := range r.results.Results {
		if result.Status != conformance.Pass {
			cases = append(cases, []string{r.plain(result.ID), string(result.Status), r.orMissing(result.Reason), r.declaration(result, known)})
		}
	}
	if declared == nil {
		r.paragraph("No divergence is declared.")
	} else {
		r.table([]string{"Declared divergence", "Reason"}, declared)
	}
	if cases == nil {
		r.paragraph("Every case that was run passed.")
	} else {
		r.table([]string{"Case", "Status", "What happened", "Declared as"}, cases)
	}
}

func subject(w checker.Waiver) string {
	switch {
	case w.Rule != "":
		return "rule " + w.Rule
	case w.Property != "":
		return "property " + w.Property
	}
	return "case " + w.TestID
}

// declaration names the notes that account for a case that did not pass.
func (r *report) declaration(result conformance.Result, known checker.Known) string {
	var subjects []string
	for _, w := range known {
		excused := slices.ContainsFunc(result.Known, func(other checker.Waiver) bool { return subject(other) == subject(w) })
		if excused || w.TestID == result.ID || result.Rule != "" && w.Rule+w.Property == result.Rule {
			subjects = append(subjects, subject(w))
		}
	}
	return r.orMissing(strings.Join(subjects, ", "))
}

func (r *report) attestation() {
	date := missing
	if !r.results.Started.IsZero() {
		date = r.results.Started.UTC().Format("2006-01-02 15:04:05 UTC")
	}
	r.paragraph("## 5. Attestation")
	r.table([]string{"Field", "Value"}, [][]string{{"Date of the run", date}, {"Implementer's contact", linkOrMissing(r.details.Contact)}})
	r.labelledBlock("Detached PGP signature of the results file", r.details.Signature)
	if r.details.Signature != "" {
		r.paragraph("The signature is shown as it was supplied. `gpg --verify SIGNATURE RESULTS` verifies it.")
	}
}
