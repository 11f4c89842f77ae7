package page

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestTheKeyboardReachesTheTraceAndItsCommand(t *testing.T) {
	b := visit(t, failing(t), desk)
	folder := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(t, err)

	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	name := b.text(":focus")
	assert.Regexp(t, `^close.pays_earned_stage-\w{8}.jsonl$`, name)
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(folder, name)); return err == nil }, time.Minute, 10*time.Millisecond)
	carried, err := traces.Load(filepath.Join(folder, name), "")
	require.NoError(t, err)
	assert.Equal(t, "close.pays_earned_stage", checker.Judge(carried[0], checker.Options{}).Failure.Name())

	b.do(chromedp.KeyEvent(kb.Tab))
	assert.Equal(t, "verify --trace "+name, evaluate[string](b, `getSelection().toString()`))
	evaluate[any](b, `addEventListener('copy', () => window.copied = getSelection().toString()); 0`)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	assert.Equal(t, "Copied", b.text(":focus"))
	assert.Equal(t, "verify --trace "+name, evaluate[string](b, `copied`))
}

func failureClaiming(claim string) report.Failure {
	return report.Failure{
		Property: "--p", Trace: "my file", Transcript: traces.New(protocol.Init{Version: protocol.V03}, []protocol.Message{protocol.Disclose("d", "A", []string{claim}, nil)}),
		Reproduce: []string{"verify --trace 'my file' --target 'cat my file'", "verify simulate x"},
	}
}

func TestOnlyTheTraceOfACommandChanges(t *testing.T) {
	one, err := reproduce(failureClaiming("a"))
	require.NoError(t, err)
	assert.Regexp(t, `^p-\w+.jsonl$`, one.Name)
	assert.Equal(t, []string{"verify --trace " + one.Name + " --target 'cat my file'", "verify simulate x"}, one.Commands)
	other, err := reproduce(failureClaiming("b"))
	require.NoError(t, err)
	assert.NotEqual(t, one.Name, other.Name)
}

func TestALargeTraceIsPackedOrElseLeftOut(t *testing.T) {
	large := failureClaiming(strings.Repeat("a", largestPlainTrace))
	r, err := reproduce(large)
	require.NoError(t, err)
	_, encoded, _ := strings.Cut(string(r.URL), ",")
	content, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	assert.Less(t, len(content), largestPlainTrace/100)
	var read []traces.Transcript
	for transcript, err := range traces.Read(r.Name, bytes.NewReader(content), "") {
		require.NoError(t, err)
		read = append(read, transcript)
	}
	require.Len(t, read, 1)
	assert.Equal(t, large.Transcript.Messages(), read[0].Messages())

	noise := make([]byte, largestTrace)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	huge := failureClaiming(fmt.Sprintf("%x", noise))
	r, err = reproduce(huge)
	require.NoError(t, err)
	assert.Equal(t, reproduction{TooLarge: true, Commands: huge.Reproduce}, r)
}
