package page

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const markup = `"><img src=x><script>x()</script>`

func record(messages ...protocol.Message) traces.Transcript {
	world := protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C": 500}}
	return sample.Record(model.New(world), world, messages)
}

func replay(trace string, _ ...string) string { return report.Command("verify", "--trace", trace) }

func judged(t traces.Transcript) *Page {
	result := checker.Judge(t, checker.Options{})
	var tally checker.Tally
	tally.Add(result)
	r := report.New("the recorded replies", &tally, nil)
	if result.Failure != nil {
		r.Failures = append(r.Failures, report.NewFailure(result))
		r.Failures[0].Trace, r.Failures[0].Reproduce = "failing.jsonl", []string{replay("failing.jsonl")}
	}
	r.Conclude()
	p := New(r, replay)
	p.Command = "verify"
	return p
}

func failing(t *testing.T) *Page {
	all, err := traces.Load("../diagram/testdata/demo.jsonl", "")
	require.NoError(t, err)
	return judged(all[0])
}

// hostile has markup, a control character and a long word wherever a user's text can go.
func hostile() *Page {
	text := markup + "\x1b\u202e" + strings.Repeat("w", 200)
	transcript := record(protocol.Accept(markup, markup), protocol.Disclose(text, text, []string{markup}, nil))
	failure := report.Failure{
		Property: text, Text: text, Transcript: transcript, Story: []string{text}, Reproduce: []string{text}, Waiver: &checker.Waiver{Property: text},
		Differences: []checker.Difference{{Expected: text, Got: text}}, Fault: &protocol.Fault{Detail: text, Log: text},
		Violations: []checker.Violation{{Property: text, Text: text, Detail: text}},
	}
	facts := []Fact{{"note", text}}
	return &Page{
		Status: report.Fail, Summary: text, Facts: facts, Failures: []report.Failure{failure, failure},
		Cases:    []Case{{Name: text, Description: text, Status: report.Unknown, Expected: text, Got: text, Facts: facts, Transcript: transcript}},
		Coverage: newCoverage(checker.Evidence{Properties: map[string]string{text: checker.Held}, Closings: map[protocol.State]int{protocol.State(text): 1}}, nil),
	}
}

// race has two overlapping Settles that both pay, in a deal whose id is markup.
func race(t *testing.T) *Page {
	messages := sample.Lump(protocol.V03, sample.Settled)
	for i, m := range messages {
		messages[i] = m.With("offer_id", protocol.String(markup))
	}
	history := record(messages...)
	history.Steps = append(history.Steps, history.Steps[sample.Settled-1])
	for i := range history.Steps {
		start := int64(10 * min(i, sample.Settled-1))
		history.Steps[i].Call = &traces.Call{Client: i / sample.Settled, Start: start, Return: start + 5}
	}
	result, err := linearize.Judge(t.Context(), history, checker.Options{})
	require.NoError(t, err)
	require.NotNil(t, result.Conflict)
	return &Page{Command: "verify linearize", Status: report.Fail, Failures: []report.Failure{report.HistoryFailure(result)}}
}

func pages(t *testing.T) map[string]*Page {
	pool := record(sample.Pool(protocol.Accept("d", "X"), protocol.Query("d"), protocol.Tick(3))...)
	passing := judged(pool)
	passing.Transcript = &pool
	return map[string]*Page{
		"failure": failing(t), "pass": passing, "hostile": hostile(), "race": race(t),
		"cases": {Command: "verify battery", Status: report.Fail, Summary: "1 of 2 as expected", Cases: []Case{
			{Name: "pool", Status: report.Pass, Expected: "Closed:breach", Got: "Closed:breach", Transcript: pool},
			{Name: "happy", Status: report.Fail, Expected: "Closed:settled", Got: "Held", Transcript: record(sample.Lump(protocol.V03, sample.Held)...)},
		}},
	}
}

// shows is what a reader must find in each of the pages.
var shows = map[string][]string{
	"failure": {model.Lookup("close.pays_earned_stage").Text, "Tick 1 fails here", "expected events d1: pay 1 from C1 got d1: refund 1 to C1", "C1: -1, held: 1", "Adjudicating"},
	"pass":    {"PASS", "rules reached", "Unchecked rules", "conservation", "never exercised", "Funds at the start: C 500"},
	"hostile": {markup + `\x1b\u202e`},
	"race":    {"Calls 6 and 7 overlapped"},
	"cases":   {"expected Closed:settled got Held", "expected Closed:breach got Closed:breach"},
}

func render(t *testing.T, p *Page) string {
	html, err := p.HTML()
	require.NoError(t, err)
	return string(html)
}

func TestTextStaysText(t *testing.T) {
	html := render(t, hostile())
	for _, raw := range []string{"<img", "<script>x", "\x1b", "\u202e", "script-src 'unsafe"} {
		assert.NotContains(t, html, raw)
	}
	assert.Contains(t, html, "&lt;script&gt;")
}

func TestOnlyTheFailingStepIsMarked(t *testing.T) {
	all := pages(t)
	assert.Equal(t, 1, strings.Count(render(t, all["failure"]), `class="row step failing"`))
	assert.NotContains(t, render(t, all["pass"]), "fails here")
	for name, p := range all {
		assert.NotContains(t, render(t, p), "ZgotmplZ", "%s: html/template refused a value", name)
	}
}

func TestCoverageAgreesWithTheEvidence(t *testing.T) {
	var tally checker.Tally
	tally.Add(checker.Judge(record(sample.Pool()...), checker.Options{}))
	e := tally.Evidence(nil)
	c := newCoverage(e, nil)
	assert.Len(t, c.Reached, e.RulesReached)
	assert.Len(t, c.Unchecked, e.RulesTotal-e.RulesReached)
}

func TestACheckThatWasCutShortIsNoPass(t *testing.T) {
	r := &report.Report{Incomplete: "interrupted"}
	r.Conclude()
	html := render(t, New(r, replay))
	assert.Contains(t, html, "<dt>cut short</dt><dd>interrupted</dd>")
	assert.NotContains(t, html, "PASS")
}
