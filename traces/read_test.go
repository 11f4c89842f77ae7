package traces_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// read lists each message as "version line message", up to the error.
func read(name string, r io.Reader) (steps []string, _ error) {
	for t, err := range traces.Read(name, r, "") {
		if err != nil {
			return steps, err
		}
		for _, step := range t.Steps {
			steps = append(steps, fmt.Sprint(t.Init.Version, " ", step.Line, " ", step.Message))
		}
	}
	return steps, nil
}

func gzipped(t *testing.T, text string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return zipped.String()
}

const (
	tick  = `{"type":"Tick","steps":2.0}`
	query = `{"type":"Query","offer_id":"é\u2028"}`
	plain = tick + "\n" + query + "\n"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, c := range []struct {
		name, text    string
		first, second int // lines
	}{
		{"plain", plain, 1, 2},
		{"byte-order mark", "\uFEFF" + plain, 1, 2},
		{"UTF-16", utf16, 1, 2},
		{"gzip", gzipped(t, utf16), 1, 2},
		{"CRLF and blank lines", "\r\n" + tick + "\r\n \r\n" + query + "\r\n\r\n", 2, 4},
		{"no final newline", strings.TrimSpace(plain), 1, 2},
		{"raw line separator", strings.ReplaceAll(plain, `\u2028`, "\u2028"), 1, 2},
		{"array", "[\n" + tick + ",\n\n" + query + "\n]\n", 2, 4},
		{"pretty-printed", strings.ReplaceAll(plain, ",", ",\n  "), 1, 3},
		{"records", `{"message":` + tick + `}` + "\n" + `{"reply":{"ok":true},"message":` + query + `}`, 1, 2},
		{"case", `{"test_id":"X","messages":[` + tick + "," + query + `],"expected_errors":[]}`, 1, 1},
		{"case.YML", "test_id: X\nmessages:\n- {type: Tick, steps: 2.0}\n- " + query, 1, 1},
	} {
		got, err := read(c.name, iotest.OneByteReader(strings.NewReader(c.text)))
		require.NoError(t, err, c.name)
		assert.Equal(t, []string{fmt.Sprint("v0.3 ", c.first, " ", tick), fmt.Sprint("v0.3 ", c.second, " ", query)}, got, c.name)
	}
}

func TestAnInitStartsATranscriptAndOddObjectsAreMessages(t *testing.T) {
	got, err := read("f", strings.NewReader(`{}
{"type":"Init","protocol_version":"v0.2"}
{"type":"Tick","message":1}
{"type":"Init"}
{"Type":"Init"}`))
	require.NoError(t, err)
	assert.Equal(t, []string{`v0.3 1 {}`, `v0.2 3 {"type":"Tick","message":1}`, `v0.3 5 {"Type":"Init"}`}, got)
}

func TestATornLastLineComesAfterWhatIsWhole(t *testing.T) {
	for cut := 1; cut < len(query); cut++ {
		got, err := read("f", strings.NewReader(tick+"\n"+query[:cut]))
		assert.Len(t, got, 1)
		require.ErrorIs(t, err, traces.ErrTorn, query[:cut])
		assert.EqualError(t, err, "f:2: the last line is cut off")
	}
}

func TestABadFileGetsItsLineAndCause(t *testing.T) {
	for line, cause := range map[string]string{
		`"Tick"`:                               "not a JSON object",
		`Tick 1`:                               "invalid JSON: invalid character 'T'",
		`{"type":"Tick"`:                       "invalid JSON, which breaks on line 3",
		`{"a":1,"a":2}`:                        `duplicate key "a"`,
		"{\"a\":\"\xe9\"}":                     "invalid UTF-8",
		"```":                                  "line 2 is a Markdown fence",
		"// a note":                            "line 2 is a comment",
		"{\"a\":1,\n}":                         "line 2 has a comma too many",
		"{“type”:1}":                           "line 2 has a curly quote",
		"\uFEFF{}":                             "line 2 starts with a byte-order mark",
		`{"message":"Tick"}`:                   "the message is not a JSON object",
		`{"message":{"type":"Init"}}`:          "an Init is no message",
		`{"message":{},"reply":{}}`:            `reply: a reply needs a boolean "ok"`,
		`{"message":{},"twin_reply":1}`:        "twin_reply: a reply needs",
		`{"message":{},"call":1}`:              "needs client and call",
		`{"type":"Init","funds":{"C":-1}}`:     `the funds of "C" are -1`,
		`{"type":"Init","reports":["x"]}`:      `reports lists "x"`,
		`{"type":"Init","meta":{"format":6}}`:  "trace format 6 is newer than this program",
		`{"test_id":"X","messages":{}}`:        "a case's messages must be a list",
		`{"test_id":"X","messages":[{},null]}`: "messages[1]: the message is not a JSON object",

		`{"test_id":"X","messages":[],"protocol_version":"1"}`:                  "unsupported protocol version",
		`{"message":{},"client":1,"call":1,"return":2}`:                         "both reply and return, or neither",
		`{"message":{},"reply":{"ok":true},"client":1,"call":2,"return":1}`:     "return 1 is before call 2",
		`{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`:     "nested more than 200 levels",
		`{"a":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}`: "nested more than 200 levels",
	} {
		_, err := read("f", strings.NewReader(tick+"\n"+line+"\n"+plain))
		require.ErrorContains(t, err, cause, "%.80s", line)
		assert.Regexp(t, "^f:2: ", err.Error())
	}
	for text, cause := range map[string]string{
		"[" + tick + "]\n" + tick: "f:2: more text after the array",
		tick + "\n{\"a\":\n":      "f:2: invalid JSON: what opens here is never closed",
		gzipped(t, plain)[:30]:    "the gzip data is damaged",
		"\x1f\x8b":                "the gzip data is damaged",
	} {
		_, err := read("f", strings.NewReader(text))
		assert.ErrorContains(t, err, cause)
	}
	_, err := read("f.yaml", strings.NewReader("a: b: c"))
	assert.ErrorContains(t, err, "f.yaml: yaml: ")
}

// endless repeats a text for ever.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestALineMayBeLongButNotEndless(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	got, err := read("f", strings.NewReader(`{"a":"`+long+`"}`))
	require.NoError(t, err)
	assert.Len(t, got, 1)
	if testing.Short() {
		return
	}
	source := &endless{text: long}
	_, err = read("f", io.MultiReader(strings.NewReader(tick+"\n{\"a\":\""), source))
	assert.EqualError(t, err, "f:2: longer than the limit of 64 MiB")
	assert.Less(t, source.read, 3*textfile.MaxSize)
}

func TestReadStreams(t *testing.T) {
	for transcript, err := range traces.Read("f", &endless{text: `{"type":"Init"}` + plain}, protocol.V02) {
		require.NoError(t, err)
		assert.Equal(t, protocol.V02, transcript.Init.Version)
		assert.Len(t, transcript.Messages(), 2)
		break
	}
}
