package save

import (
	"bytes"
	"errors"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

// CaseExpectation stands in for the rule where a case fails on something that the model does not compare.
const CaseExpectation = "case.expectation"

// Cases writes the transcripts of the cases that fail, all to one trace file, and finds out which of them would pass on replay.
func (s *Saver) Cases(results *conformance.Results, options checker.Options, reproduce func(id string) string) error {
	var failing []traces.Transcript
	for _, result := range results.Results {
		if result.Status != conformance.Fail || len(result.Known) > 0 {
			continue
		}
		t, failure := result.Transcript, &results.Failures[len(failing)]
		t.Meta.Target = s.Target.Name()
		if checker.ValidateProperty(result.Rule) == nil {
			t.Meta.Property = result.Rule // so that a weakness of v0.2 fails on replay too
		}
		failure.Reproduce = []string{reproduce(result.ID)}
		failure.TracePasses = checker.Judge(t, options).Failure == nil
		if failure.TracePasses {
			t.Meta.Rule = CaseExpectation
		}
		failing = append(failing, t)
	}
	if failing == nil {
		return nil
	}
	if err := s.file(1).Save(failing...); err != nil {
		return err
	}
	for i := range results.Failures {
		results.Failures[i].Trace = s.Out
	}
	return nil
}

// CaseNotes say what became of the trace that [Saver.Cases] replaced, if it did.
func (s *Saver) CaseNotes() []string { return s.file(1).Notes() }

// Results writes the results of a suite as JSON and as JUnit XML, unless the path is "".
func Results(results *conformance.Results, jsonPath, junitPath string) (err error) {
	if jsonPath != "" {
		var text bytes.Buffer
		if err = report.WriteJSON(&text, results); err == nil {
			err = textfile.Write(jsonPath, text.Bytes())
		}
	}
	if junitPath != "" {
		err = errors.Join(err, textfile.Write(junitPath, report.JUnit(results)))
	}
	return err
}
