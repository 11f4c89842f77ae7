package page

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
)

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
