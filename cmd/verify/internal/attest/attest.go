// Package attest writes or confirms the compliance report on a results file, once it has judged that file again.
package attest

import (
	"fmt"
	"io"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/compliance"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
)

// Results is the file of a conformance run.
type Results struct {
	path    string
	content []byte // as it is, since that is what is hashed and signed
	review  conformance.Review
}

// Read reads the file, and judges each of its cases again.
func Read(path string) (*Results, error) {
	content, err := textfile.ReadOutput(path)
	if err != nil {
		return nil, err
	}
	r := &Results{path: path, content: content}
	if parsed, err := conformance.ParseResults(content); err == nil { // Write and Confirm explain the error
		r.review = parsed.Review()
	}
	return r, nil
}

// Request is what the implementer supplies.
type Request struct {
	compliance.Details
	KnownFile, SignatureFile string
}

// Write delivers the report, unless the file contradicts itself. It tells verdicts of anything but a pass.
func (r *Results) Write(request Request, deliver func([]byte) error, verdicts io.Writer) (_ report.Status, err error) {
	if r.contradictsItself(verdicts) {
		return report.Fail, nil
	}
	if request.KnownFile != "" {
		if request.Known, err = checker.LoadKnown(request.KnownFile); err != nil {
			return "", err
		}
	}
	if request.SignatureFile != "" {
		if request.Signature, err = compliance.ReadSignature(request.SignatureFile); err != nil {
			return "", err
		}
	}
	text, err := compliance.Write(r.content, request.Details)
	if err != nil {
		return "", fmt.Errorf("%s: %w", r.path, err)
	}
	if err := deliver([]byte(text)); err != nil {
		return "", err
	}
	if r.lacksEvidence(verdicts) {
		return report.Unknown, nil
	}
	return report.Pass, nil
}

// Confirm tells verdicts whether the report in a file is the one that the results give.
func (r *Results) Confirm(reportPath string, verdicts io.Writer) (report.Status, error) {
	if r.contradictsItself(verdicts) {
		return report.Fail, nil
	}
	text, err := textfile.Read(reportPath)
	if err != nil {
		return "", err
	}
	difference, err := compliance.Check(string(text), r.content)
	switch {
	case err != nil && swapped(r.content, text):
		other := report.Command("verify", "report", reportPath, "--check", r.path)
		return "", fmt.Errorf("%s is the report and %s the results, so the arguments are swapped: try %s", r.path, reportPath, other)
	case err != nil:
		return "", fmt.Errorf("checking the report %s against the results %s: %w", reportPath, r.path, err)
	case difference != "":
		say(verdicts, "FAIL  %s does not match %s: %s", reportPath, r.path, difference)
		return report.Fail, nil
	case r.lacksEvidence(verdicts):
		return report.Unknown, nil
	}
	say(verdicts, "PASS  %s matches %s", reportPath, r.path)
	return report.Pass, nil
}

// swapped reports whether the files can be compared the other way round.
func swapped(givenAsResults, givenAsReport []byte) bool {
	_, err := compliance.Check(string(givenAsResults), givenAsReport)
	return err == nil
}

// shownContradictions is enough to see what happened to a file, in which hundreds of cases may be edited.
const shownContradictions = 10

func (r *Results) contradictsItself(verdicts io.Writer) bool {
	found := r.review.Contradictions
	if len(found) > 0 {
		say(verdicts, "FAIL  %s contradicts itself in %s", r.path, describe.Count(len(found), "place"))
	}
	for _, contradiction := range found[:min(len(found), shownContradictions)] {
		say(verdicts, "  %s", contradiction)
	}
	return len(found) > 0
}

func (r *Results) lacksEvidence(verdicts io.Writer) bool {
	cases := r.review.Unconfirmed
	if len(cases) > 0 {
		say(verdicts, "UNKNOWN  %s lacks what it takes to judge a PASS again: %s", r.path, describe.Names(cases))
	}
	return len(cases) > 0
}

func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, describe.Printable(fmt.Sprintf(format, args...)))
}
