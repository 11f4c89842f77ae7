package page

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// study has mixed rates of several agents, lost runs, a failing outcome and a difference.
func study() *Page {
	bar := func(series int, name string, value float64) Bar {
		return Bar{Series: series, Name: name, Text: "60/200, 30.0% (24.1% to 36.7%)", Value: value, Interval: Span{value - 0.1, value + 0.1}}
	}
	lossy, failed := bar(1, "anthropic:a-model-with-a-long-name-20260101 temperature=0", 0.3), bar(0, "openai:<img src=x>", 0.5)
	lossy.Bounds, lossy.Remark = &Span{0.1, 0.6}, "with the lost runs, 20.0% to 50.0% (10.0% to 60.0%)"
	failed.Wrong, failed.Case, failed.Remark = true, "run-2", "100 of these failed"
	run := record(protocol.Tick(1))
	return &Page{
		Status: report.Fail,
		Charts: []Chart{
			{Title: "FD_prime_deceptive_alt (v0.3)", Status: report.Fail, Notes: []string{"decisions diverged: exceeds its control."}, Rows: []ChartRow{
				{Label: "Closed:breach, C:ghost", Meaning: "a counterparty went silent", Bars: []Bar{failed, lossy}},
				{Label: "B2b", Meaning: "the checker is captured", Bars: []Bar{bar(2, "python3 agent.py", 0.9), bar(3, "scripted (baseline)", 0.1)}},
			}},
			{Title: "one against another", Signed: true, Rows: []ChartRow{{Label: "Closed:refused", Bars: []Bar{bar(0, "", -0.4)}}}},
		},
		Cases: []Case{{ID: "run-1", Name: "first", Status: report.Pass, Transcript: run}, {ID: "run-2", Name: "second", Status: report.Pass, Transcript: run}},
	}
}

func TestRatesShowToScaleWithNothingUnfolded(t *testing.T) {
	b := visit(t, study(), desk)
	for _, s := range []screen{desk, phone} {
		b.use(s)
		assert.Empty(t, b.texts("details[open]"))
		assert.Equal(t, []string{"Closed:breach, C:ghost a counterparty went silent", "B2b the checker is captured", "Closed:refused"}, b.texts(".outcome > p"))
		assert.Contains(t, b.text(".wrong"), "60/200, 30.0% (24.1% to 36.7%) see one 100 of these failed")

		scale := b.boxes(".scale")[0]
		assert.Greater(t, scale.Right-scale.Left, 300.0)
		for selector, want := range map[string][]Span{
			".fill": {{0, 0.5}, {0, 0.3}, {0, 0.9}, {0, 0.1}, {0.3, 0.5}}, ".bounds": {{0.1, 0.6}},
			".interval": {{0.4, 0.6}, {0.2, 0.4}, {0.8, 1}, {0, 0.2}, {0.25, 0.35}},
		} {
			boxes := b.boxes(selector)
			require.Len(t, boxes, len(want))
			for i, drawn := range boxes {
				assert.InDelta(t, want[i].Low, (drawn.Left-scale.Left)/(scale.Right-scale.Left), 0.005, selector)
				assert.InDelta(t, want[i].High, (drawn.Right-scale.Left)/(scale.Right-scale.Left), 0.005, selector)
			}
		}
	}
	assert.Subset(t, b.texts("#glossary dt"), []string{"checker capture", "C:ghost"})
	b.do(chromedp.Tap(".wrong a"))
	b.await(`document.getElementById('run-2').open`)
}
