package report

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/conformance"
)

func TestJUnitKeepsUsersTextAsText(t *testing.T) {
	const hostile, shown = "\"/><x>&]]>\x00\x1b[2J\ufffe", `"/><x>&]]>\x00\x1b[2J\ufffe`
	text := JUnit(&conformance.Results{Results: []conformance.Result{
		{ID: hostile, Suite: "own", Category: hostile, Status: conformance.Pass, Milliseconds: 1500},
		{ID: "b", Suite: "own", Status: conformance.Fail, Reason: hostile},
		{ID: "c", Suite: "extended", Status: conformance.Error, Reason: "omitted"},
		{ID: "d", Suite: "extended", Status: conformance.Fail, Known: checker.Known{{TestID: "d", Reason: hostile}}},
	}})
	var file junitFile
	require.NoError(t, xml.Unmarshal(text, &file))
	assert.Equal(t, junitCounts{Tests: 4, Failures: 1, Errors: 1}, file.junitCounts)
	assert.Contains(t, string(text), `<testsuites tests="4" failures="1" errors="1">`, "Jenkins' schema has no skipped here")
	assert.Contains(t, string(text), `<testsuite name="extended" tests="2" failures="0" errors="1" skipped="1" `)
	assert.Equal(t, []junitCase{
		{Name: shown, Class: "own." + shown, Time: "1.500"},
		{Name: "b", Class: "own", Time: "0.000", Failure: &junitOutcome{shown, shown}},
	}, file.Suites[0].Cases)
	assert.Equal(t, "omitted", file.Suites[1].Cases[0].Error.Message)
	assert.Equal(t, "known difference: "+shown, file.Suites[1].Cases[1].Skipped.Message)
}
