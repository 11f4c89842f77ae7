package page

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailingSuiteInABrowser(t *testing.T) {
	p := suite(t, someCases)
	b := visit(t, p, phone)
	failed := len(p.Groups[0].Cases)
	require.Greater(t, failed, 1)
	assert.Regexp(t, `\d+ of \d+ cases failed, from 1 cause`, b.text("header"))
	assert.Len(t, b.texts(".case > summary"), failed, "those that pass are folded away")
	assert.Regexp(t, `^FAIL close.refunds_rest \d+ cases;PASS Passing, published 3 cases;PASS Passing, extended`, strings.Join(b.texts(".index li"), ";"))

	b.tap(".index li:nth-child(3) a")
	b.await(`document.querySelector(':target')?.open`)

	b.do(chromedp.SendKeys(chromedp.CSS(".filter input"), "FAIL closed_deal.later"))
	assert.Regexp(t, `^1 of \d+ cases$`, b.text(".filter output"))
	assert.Contains(t, b.text(".case > summary"), "v0.3/query.closed_deal.later_stage")
	b.tap(".case:not([hidden]) > summary")
	b.await(`document.querySelector('.case:not([hidden])').open`)
	assert.Regexp(t, `^7 Tick 1 fails here`, b.text(".failing"), "the first wrong reply, which the case does not check")
	assert.Contains(t, b.text(".case"), "fails later, at message 8")
	assert.Equal(t, []string{"2", "3"}, b.texts("mark"))
	assert.Len(t, b.texts(".index li"), 1)

	evaluate[any](b, `location.hash = 'group-Passing-published'`)
	b.await(`document.getElementById('group-Passing-published').checkVisibility()`)
	assert.Len(t, b.texts(":target .case"), 3, "a link gets past the filter")
}

func TestAWholeSuiteMakesASmallPage(t *testing.T) {
	p := suite(t, "")
	html := render(t, p)
	assert.Less(t, len(html), 600_000)
	assert.Equal(t, len(everyCase()), strings.Count(html, `<details class="case"`))
	assert.Equal(t, len(p.Groups[0].Cases), strings.Count(html, "fails here"), "each has its wrong reply, and all have one cause")
}

func TestThePartThatDiffersIsMarked(t *testing.T) {
	for _, test := range [][4]string{
		{"{paid: 10, held: 1}", "{paid: 11, held: 1}", "{paid: [10], held: 1}", "{paid: [11], held: 1}"},
		{"net {A 1}", "net {A -1}", "net {A [1]}", "net {A [-1]}"},
		{"sent to A, K", "sent to A", "sent to A[, K]", "sent to A"},
		{"a <b> c", "a <i> c", "a &lt;[b]&gt; c", "a &lt;[i]&gt; c"},
		{"Held", "no state", "Held", "no state"},
	} {
		readable := strings.NewReplacer("<mark>", "[", "</mark>", "]", noBreakSpace, " ")
		expected, got := markDifferences(test[0], test[1])
		assert.Equal(t, test[2], readable.Replace(string(expected)))
		assert.Equal(t, test[3], readable.Replace(string(got)))
	}
}
