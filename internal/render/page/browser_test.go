package page

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

func browser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("-short leaves out the browser")
	}
	path := testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-sandbox", os.Getuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

func result[T any](ctx context.Context, t *testing.T, action chromedp.Action[T]) T {
	value, err := chromedp.Run(ctx, action)
	require.NoError(t, err)
	return value
}

// flaws lists what makes a page hard to read: sideways scrolling, and text that is tiny or faint (by WCAG's measure).
const flaws = `(() => {
	document.querySelectorAll('details').forEach(d => d.open = true)
	const found = new Set(), channels = colour => colour.match(/[\d.]+/g).map(Number)
	const light = colour => channels(colour).slice(0, 3).reduce((sum, c, i) => sum + [.2126, .7152, .0722][i] * ((c / 255 + .055) / 1.055) ** 2.4, .05)
	const back = e => channels(getComputedStyle(e).backgroundColor)[3] === 0 ? back(e.parentElement) : getComputedStyle(e).backgroundColor
	if (document.documentElement.scrollWidth > innerWidth) found.add('scrolls sideways')
	if (light(back(document.body)) < .5 !== matchMedia('(prefers-color-scheme: dark)').matches) found.add('ignores the colour scheme')
	for (const e of document.body.querySelectorAll('*')) {
		if (![...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim())) continue
		const style = getComputedStyle(e), ratio = light(style.color) / light(back(e))
		if (Math.max(ratio, 1 / ratio) < 4.5) found.add('faint: ' + e.outerHTML)
		if (parseFloat(style.fontSize) < 10) found.add('tiny: ' + e.outerHTML)
	}
	if (document.querySelector('main script, header script, img')) found.add('text became markup')
	return [...found]
})()`

// Set $SCREENSHOTS to a folder to look at the pages.
func TestPagesInABrowser(t *testing.T) {
	ctx := browser(t)
	var requests sync.Map
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			requests.Store(sent.Request.URL, true)
		}
	}))
	for name, p := range pages(t) {
		url := open(ctx, t, render(t, p))
		for _, view := range []struct {
			name, scheme string
			width        int64
		}{{"light", "light", 1100}, {"dark", "dark", 1100}, {"narrow", "light", 375}} {
			require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(view.width, 800)))
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
			})
			require.NoError(t, err)
			if folder := os.Getenv("SCREENSHOTS"); folder != "" {
				require.NoError(t, chromedp.Do(ctx, chromedp.Reload()))
				png := result(ctx, t, chromedp.FullScreenshot(100))
				require.NoError(t, os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), png, 0o644))
			}
			assert.Empty(t, result(ctx, t, chromedp.Evaluate[[]string](flaws)), "%s, %s", name, view.name)
		}
		text := result(ctx, t, chromedp.Evaluate[string](`document.body.innerText.replace(/\s+/g, " ")`))
		for _, want := range shows[name] {
			assert.Contains(t, text, want, name)
		}
		_, seen := requests.LoadAndDelete(url)
		assert.True(t, seen, "requests are not being watched")
	}
	requests.Delete("data:,")
	for url := range requests.Range {
		t.Errorf("a page loads %s", url)
	}
}

func open(ctx context.Context, t *testing.T, html string) (url string) {
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte(html), 0o644))
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+path)))
	return "file://" + path
}
