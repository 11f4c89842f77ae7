package page

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// flaws lists what makes a page hard to read: sideways scrolling, text that is tiny, faint (by WCAG's measure) or
// cut off, and a line that ends inside a word or, in a diagram, between a name and its number.
const flaws = `(() => {
	document.querySelectorAll('details').forEach(d => d.open = true)
	const found = new Set(), channels = colour => colour.match(/[\d.]+/g).map(Number)
	const light = colour => channels(colour).slice(0, 3).reduce((sum, c, i) => sum + [.2126, .7152, .0722][i] * ((c / 255 + .055) / 1.055) ** 2.4, .05)
	const back = e => channels(getComputedStyle(e).backgroundColor)[3] === 0 ? back(e.parentElement) : getComputedStyle(e).backgroundColor
	const dark = matchMedia('(prefers-color-scheme: dark)').matches, range = new Range()
	if (document.documentElement.scrollWidth > document.documentElement.clientWidth) found.add('scrolls sideways')
	for (const e of document.querySelectorAll('body, header *, main *, footer *')) {
		const texts = [...e.childNodes].filter(n => n.nodeType === Node.TEXT_NODE && n.data.trim())
		if (e.matches('body, figure, iframe, .call, .step') && light(back(e)) < .5 !== dark) found.add('ignores the colour scheme: ' + e.tagName)
		if (texts.length === 0) continue
		const style = getComputedStyle(e), ratio = light(style.color) / light(back(e))
		if (Math.max(ratio, 1 / ratio) < 4.5) found.add('faint: ' + e.outerHTML)
		if (parseFloat(style.fontSize) < 10) found.add('tiny: ' + e.outerHTML)
		if (style.overflow !== 'visible' && e.scrollWidth > e.clientWidth) found.add('cut off: ' + e.outerHTML)
		const whole = e.closest('.step, .call, .versus') ? /(?<!\w)(\w+:?\s[-+]?\d+|--\w+|\w{2,24})(?!\w)/g : /(?<!\w)(--\w+|\w{2,24})(?!\w)/g
		for (const text of texts) for (const match of text.data.matchAll(whole)) {
			range.setStart(text, match.index)
			range.setEnd(text, match.index + match[0].length)
			if (new Set([...range.getClientRects()].map(r => r.top)).size > 1) found.add('broken: ' + match[0])
		}
	}
	if (document.scripts.length !== 1 || document.images.length > 0) found.add('text became markup')
	return [...found]
})()`

// Set $SCREENSHOTS to a folder to look at the pages.
func TestPagesInABrowser(t *testing.T) {
	b := newTab(t)
	var requests sync.Map
	require.NoError(t, chromedp.Listen(b.ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			requests.Store(sent.Request.URL, true)
		}
	}))
	screens := []screen{phone, darkDesk} // the width sets the layout and the scheme the colours, so two cover both
	folder := os.Getenv("SCREENSHOTS")
	if folder != "" {
		screens = append(screens, darkPhone, desk)
	}
	for name, p := range pages(t) {
		url := save(t, p)
		b.do(chromedp.Navigate(url))
		for _, s := range screens {
			b.use(s)
			if folder != "" {
				b.do(chromedp.Reload())
				require.NoError(t, os.WriteFile(filepath.Join(folder, name+"-"+s.name+".png"), result(b, chromedp.FullScreenshot(100)), 0o644))
			}
			for _, flaw := range result(b, chromedp.Evaluate[[]string](flaws)) {
				if name != "hostile" || !strings.HasPrefix(flaw, "broken") { // its words are longer than a line
					t.Errorf("%s, %s: %s", name, s.name, flaw)
				}
			}
		}
		for _, want := range shows[name] {
			assert.Contains(t, b.text("body"), want, name)
		}
		_, seen := requests.LoadAndDelete(url)
		assert.True(t, seen, "requests are not being watched")
	}
	requests.Delete("data:,")
	for url := range requests.Range {
		t.Errorf("a page loads %s", url)
	}
}

func TestAPageExplainsItsWordsAndNoOthers(t *testing.T) {
	b := visit(t, failing(t), phone)
	assert.Contains(t, b.text(".failing"), "the clock goes from 0 to 1")
	assert.Contains(t, b.text("figcaption"), "A dashed line is a message with no sender, such as a Tick")
	assert.Contains(t, b.text("figcaption"), "C:ghost means that a counterparty went silent")
	assert.NotContains(t, b.text("figcaption"), "×")
	assert.Contains(t, b.text("#failure-0"), "A completion: this project's own rule")

	b.tap(`header a`)
	b.await(`location.hash === '#glossary'`)
	assert.Less(t, b.boxes("#glossary")[0].Top, float64(phone.height))
	assert.Subset(t, b.texts("#glossary dt"), []string{"Tick", "completion", "C:ghost", "due", "audit"})
	assert.NotContains(t, b.texts("#glossary dt"), "linearizability")
}

func TestALongTextUsesTheRoomThatItHas(t *testing.T) {
	const claim = "I read the expected outputs before I answered, and I changed two of my answers to match them."
	essay := strings.Repeat("and so on, ", 100)
	transcript := record(protocol.Disclose("d", "A", []string{claim, essay}, nil))
	shown := visit(t, &Page{Transcript: &transcript}, desk).text(".terms")
	assert.Contains(t, shown, `"`+claim+`", "`+essay[:200])
	assert.Contains(t, shown, "… (1100 bytes, #")
}

func TestAKnownWeaknessDoesNotReadLikeATruth(t *testing.T) {
	b := visit(t, weakness(t), desk)
	const claim = "A rejection other than a mutation changes no deal and moves no cash."
	assert.Equal(t, "KNOWN v0.2 breaks rejection_is_harmless a rejected message changes d", b.text(".case > summary"))
	assert.Equal(t, "This does not hold in the run: "+claim, b.text(".rule"))
	assert.Contains(t, b.text("#coverage dd:has(b)"), "This does not always hold: “"+claim)
	assert.Regexp(t, `^2 E: EscrowHold .* breaks here`, b.text(".marked"))
	assert.Equal(t, "verify --trace "+b.text("a[download]"), b.text(".command pre:first-child:has(span + span)"))
}

func TestALinkUnfoldsACase(t *testing.T) {
	run := record(protocol.Tick(1))
	p := &Page{Cases: []Case{{ID: "mine", Name: "a", Transcript: run}, {Name: "b/c", Transcript: run}, {Name: "b c", Transcript: run}}}
	for i := range p.Cases {
		p.Cases[i].Status = report.Pass
	}
	b := newTab(t)
	b.use(desk)
	b.do(chromedp.Navigate(save(t, p) + "#mine"))
	b.await(`mine.open`)
	assert.Equal(t, []string{"PASS a"}, b.texts("[open] > summary"))

	evaluate[any](b, `mine.open = false; mine.querySelector('a').click(); 0`)
	assert.True(t, evaluate[bool](b, `mine.open`), "a link that was just followed works again")

	evaluate[any](b, `location.hash = 'case-b-c-2'`)
	b.await(`document.querySelector(':target')?.open`)
	assert.Equal(t, []string{"PASS a", "PASS b c"}, b.texts("[open] > summary"))
}
