package page

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

// Starting Chromium, or even a tab, costs more than any test, so they take turns with one.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-sandbox", os.Getuid() == 0))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	chromium.ctx, chromium.stop = ctx, func() { stopTab(); stopBrowser() }
	chromium.err = chromedp.Do(ctx, chromedp.Navigate("about:blank")) // the browser lives as long as its first caller's context
}

type screen struct {
	name, scheme  string
	width, height int64
}

var (
	desk      = screen{"light", "light", 1280, 800}
	darkDesk  = screen{"dark", "dark", 1280, 800}
	phone     = screen{"phone", "light", 390, 844}
	darkPhone = screen{"dark-phone", "dark", 390, 844}
)

// tab is the browser's, lent to one test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	if testing.Short() {
		t.Skip("-short leaves out the browser")
	}
	path := testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")
	chromium.once.Do(func() { startChromium(path) })
	require.NoError(t, chromium.err)
	ctx, stop := context.WithTimeout(chromium.ctx, 2*time.Minute)
	t.Cleanup(stop)
	return tab{t, ctx}
}

// visit opens a page on a screen.
func visit(t *testing.T, p *Page, s screen) tab {
	b := newTab(t)
	b.use(s)
	b.do(chromedp.Navigate(save(t, p)))
	return b
}

func save(t *testing.T, p *Page) (url string) {
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte(render(t, p)), 0o644))
	return "file://" + path
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func (b tab) use(s screen) {
	var options []chromedp.EmulateViewportOption
	if s.width == phone.width {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	b.do(chromedp.EmulateViewport(s.width, s.height, options...))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}},
	})
	require.NoError(b.t, err)
}

func result[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	require.NoError(b.t, err)
	return value
}

func evaluate[T any](b tab, format string, args ...any) T {
	b.t.Helper()
	return result(b, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
}

// texts is what a reader sees of each element that matches and is not folded away.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText.replace(/\s+/g, ' ').trim())`, selector)
}

func (b tab) text(selector string) string {
	b.t.Helper()
	all := b.texts(selector)
	require.Len(b.t, all, 1, selector)
	return all[0]
}

type box struct {
	Left   float64 `json:"left"`
	Right  float64 `json:"right"`
	Top    float64 `json:"top"`
	Bottom float64 `json:"bottom"`
}

// boxes are measured from the corner of the screen.
func (b tab) boxes(selector string) []box {
	b.t.Helper()
	return evaluate[[]box](b, `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect().toJSON())`, selector)
}

func (b tab) await(condition string) {
	b.t.Helper()
	result(b, chromedp.Poll[any](condition, chromedp.WithPollingInterval(10*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
}

func (b tab) tap(selector string) {
	b.t.Helper()
	b.do(chromedp.Tap(chromedp.CSS(selector)))
}
