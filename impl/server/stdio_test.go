package server

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

const (
	tick        = `{"type":"Tick"}`
	ledgerQuery = `{"type":"Query"}`
	okReply     = `{"ok":true}`
)

func offer(id string, version protocol.Version) string {
	return protocol.Offer(id, "C1", terms(version)).String()
}

func terms(version protocol.Version) protocol.Terms {
	return protocol.Terms{
		Version: version, Cash: 10, Expires: 5, Deadline: 3,
		Checklist: []protocol.Item{{ID: "i", Predicate: protocol.ClaimContains, Text: "x"}},
	}
}

// converse returns one reply for each line.
func converse(t *testing.T, config Config, lines ...string) []string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Stdio(t.Context(), config, strings.NewReader(strings.Join(lines, "\n")), &out))
	replies := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	require.Len(t, replies, len(lines))
	return replies
}

func TestInitResetsTheWorldAndNamesTheEngine(t *testing.T) {
	replies := converse(t, Config{Version: protocol.V02},
		offer("d", protocol.V02), `{"type":"Init","protocol_version":"v0.3"}`, offer("d", protocol.V03),
		`{"type":"Init"}`, offer("d", protocol.V02))
	assert.Regexp(t, `^{"ok":true,"name":"dealverify","version":".+","language":"Go"}$`, replies[1])
	for _, i := range []int{0, 2, 4} {
		assert.JSONEq(t, `{"ok":true,"state":"Offered","to":["A","K","E"]}`, replies[i])
	}
}

func TestAnInitWithoutADialectGetsTheServersOwn(t *testing.T) {
	dialect := sample.ParseDialect(`{"base": "v0.2", "states": {"Offered": "Open"}}`)
	for _, db := range []string{"", filepath.Join(t.TempDir(), "deals.db")} {
		config, anOffer := Config{Dialect: dialect, DB: db, AllowReset: true}, offer("d", protocol.V02)
		assert.Contains(t, converse(t, config, anOffer)[0], `"state":"Open"`)
		for start, state := range map[string]string{
			`{"type":"Init"}`: "Open",
			`{"type":"Init","protocol_version":"v0.2"}`:              "Open",
			`{"type":"Init","dialect":{"states":{"Offered":"New"}}}`: "New",
			`{"type":"Init","dialect":{}}`:                           "Offered",
		} {
			assert.Contains(t, converse(t, config, start, anOffer)[1], `"state":"`+state+`"`, start)
		}
		replies := converse(t, config, `{"type":"Init","protocol_version":"v0.3"}`, `{"type":"Init","dialect":{"tries":0}}`,
			`{"type":"Init","protocol_version":"v0.3","dialect":{"tries":1}}`, offer("d", protocol.V03))
		assert.Regexp(t, `"unsupported_version".*runs a dialect of v0.2`, replies[0])
		assert.Regexp(t, `"malformed".*dialect: tries`, replies[1])
		assert.Contains(t, replies[3], `"state":"Offered"`)
	}
}

func TestBadLinesAreRejectedAndChangeNothing(t *testing.T) {
	for line, cause := range map[string]string{
		``:                              `"malformed".*no JSON value`,
		`[1]`:                           `"malformed".*not a JSON object`,
		`{"type":`:                      `"malformed".*invalid JSON`,
		`{"type":"Tick","type":"Tick"}`: `"malformed".*duplicate key`,
		"\xff\xfe{\x00}\x00":            `"malformed".*UTF-16`,
		`{"type":"Init","protocol_version":"v9"}`: `"unsupported_version".*v9`,
		`{"type":"Init","funds":{"C1":-1}}`:       `"malformed".*funds of .*C1`,
	} {
		replies := converse(t, Config{}, tick, line, ledgerQuery)
		assert.Regexp(t, `^{"ok":false,"error":{"kind":"ValidationError","code":`+cause, replies[1])
		assert.Contains(t, replies[2], `"now":1`)
	}
}

func TestLinesAsOtherSystemsWriteThem(t *testing.T) {
	assert.Equal(t, []string{okReply, okReply}, converse(t, Config{}, "\ufeff"+tick+"\r", tick))
}

func TestLineLengthLimit(t *testing.T) {
	longest := tick + strings.Repeat(" ", maxMessageBytes-len(tick))
	replies := converse(t, Config{}, longest, longest+" ", longest+strings.Repeat(" ", 3*bufferBytes), ledgerQuery)
	assert.Equal(t, okReply, replies[0])
	assert.Contains(t, replies[1], "longer than 16 MiB")
	assert.Contains(t, replies[2], "longer than 16 MiB")
	assert.Contains(t, replies[3], `"now":1`)
}

func TestValueLimit(t *testing.T) {
	const framing = 5 // the object, two keys, the type and the list
	padded := func(items int) string { return `{"type":"Tick","x":[0` + strings.Repeat(",0", items-1) + `]}` }
	replies := converse(t, Config{}, padded(maxMessageValues-framing), "\ufeff"+padded(maxMessageValues-framing+1), ledgerQuery)
	assert.Equal(t, okReply, replies[0])
	assert.Contains(t, replies[1], "more than 1000000 values")
	assert.Contains(t, replies[2], `"now":1`)
}

func TestAReplyLeavesWhileTheNextLineIsIncomplete(t *testing.T) {
	in, client := io.Pipe()
	replies, out := io.Pipe()
	defer client.Close()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Stdio(ctx, Config{}, in, out) }()
	_, err := io.WriteString(client, tick+"\n{")
	require.NoError(t, err)
	reply, err := bufio.NewReader(replies).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, okReply+"\n", reply)
	cancel()
	assert.NoError(t, <-done)
}

type countingWriter struct{ writes int }

func (w *countingWriter) Write(p []byte) (int, error) {
	w.writes++
	return len(p), nil
}

func TestRepliesToWaitingInputShareAWrite(t *testing.T) {
	var out countingWriter
	require.NoError(t, Stdio(t.Context(), Config{}, strings.NewReader(strings.Repeat(tick+"\n", 1000)), &out))
	assert.Equal(t, 1, out.writes)
}

func TestADurableReplyDoesNotWaitForLaterCommits(t *testing.T) {
	var out countingWriter
	config := Config{DB: filepath.Join(t.TempDir(), "deals.db")}
	require.NoError(t, Stdio(t.Context(), config, strings.NewReader(strings.Repeat(tick+"\n", 3)), &out))
	assert.Equal(t, 3, out.writes)
}

func TestStdioReportsItsFailures(t *testing.T) {
	assert.ErrorIs(t, Stdio(t.Context(), Config{Version: "v9"}, nil, nil), protocol.ErrUnsupportedVersion)
	assert.ErrorIs(t, Stdio(t.Context(), Config{}, iotest.ErrReader(assert.AnError), io.Discard), assert.AnError)
	gone, out := io.Pipe()
	require.NoError(t, gone.Close())
	assert.ErrorIs(t, Stdio(t.Context(), Config{}, strings.NewReader(tick), out), io.ErrClosedPipe)
}
