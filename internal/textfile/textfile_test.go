package textfile_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

func TestReadTakesEveryEncoding(t *testing.T) {
	const text = "[\"é😀\"]\r\n"
	saved := []string{text, "\uFEFF" + text}
	for _, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
			require.NoError(t, err)
			saved = append(saved, encoded)
		}
	}
	for _, content := range saved {
		path := filepath.Join(t.TempDir(), "new", "file")
		require.NoError(t, textfile.Write(path, []byte(content)))
		got, err := textfile.Read(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(got))
	}
}

func TestReadRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(path, []byte("[]"), 0o600))
	require.NoError(t, os.Truncate(path, textfile.MaxSize+1))
	assert.EqualError(t, textfile.Load(path, new(any)), path+": larger than the limit of 64 MiB")
}

func TestAnOutputMayBeLargerButMustEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(path, []byte("\uFEFF[]"), 0o600))
	require.NoError(t, os.Truncate(path, textfile.MaxSize+1))
	data, err := textfile.ReadOutput(path)
	require.NoError(t, err)
	assert.Equal(t, []any{textfile.MaxSize + 1, "\uFEFF[]"}, []any{len(data), string(data[:5])})

	require.NoError(t, os.Truncate(path, 1<<30+1))
	_, err = textfile.ReadOutput(path)
	assert.EqualError(t, err, path+": larger than the limit of 1024 MiB")
	if runtime.GOOS != "windows" {
		_, err = textfile.ReadOutput("/dev/zero")
		assert.EqualError(t, err, "/dev/zero: larger than the limit of 64 MiB")
	}
}

func TestWriteNamesTheFileAndLeavesWhatIsThere(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, textfile.Write(file, []byte("kept")))
	assert.ErrorContains(t, textfile.Write(filepath.Join(file, "below"), nil), "cannot write "+filepath.Join(file, "below"))
	assert.Error(t, textfile.Write(filepath.Dir(file), nil))
	got, err := textfile.Read(file)
	require.NoError(t, err)
	assert.Equal(t, "kept", string(got))
}

func TestYAMLReadsAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"[no, ~, true, 0x10, 1.50, .5, .inf, 2026-01-02, '7', 18446744073709551615]": `["no",null,true,16,1.50,0.5,".inf","2026-01-02","7",18446744073709551615]`,

		"a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}": `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`,
		"a: &key b\n*key : 1":                         `{"a":"b","b":1}`,
		"---\n1: x\n---\n":                            `{"1":"x"}`,
		`{"a": [1, 2,],}`:                             `{"a":[1,2]}`,
	} {
		v, err := textfile.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, v.String())
	}
}

// doubling is a short document whose aliases expand to 2^levels copies of the value.
func doubling(value string, levels int) string {
	text := "- &a0 " + value + "\n"
	for i := range levels {
		text += fmt.Sprintf("- &a%d [*a%d, *a%d]\n", i+1, i, i)
	}
	return text
}

func TestParseNamesTheCause(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{"\t\n", "the file is empty"},
		{"# nothing\n", "the file is empty"},
		{"a: 1\n---\na: 2", "more than one document"},
		{"{}\n{}", "more than one document or value"},
		{`{"a":1,"a":2}`, `line 1: duplicate key "a"`},
		{"a: 010", "010 could be octal or decimal"},
		{"a: {{b}}", "a key must be text"},
		{`{"a": [1}`, "invalid JSON at byte 9"},
		{"```json\n[]\n```", "line 1 is a Markdown fence"},
		{"// ours\n[\n{\"a\": 1}]", "line 1 is a comment"},
		{"// ours\n[]", "line 1 is a comment"},
		{"[\"http://a\",\n\"b\", // ours\n\"c\"]", "line 2 is a comment"},
		{"{\"a\": 1,\n/* ours */\n\"b\":2}", "line 2 is a comment"},
		{"- a:\u00a0b\n  c: d", "line 1 has a no-break space"},
		{"&a [*a]", "nested more than 200 levels"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than 200 levels"},
		{doubling("[]", 40), "more than 1000000 values, with aliases expanded"},
		{doubling(long, 12), "more than 64 MiB of text, with aliases expanded"},
		{doubling("{? "+long+" : 1}", 12), "more than 64 MiB of text"},
	} {
		_, err := textfile.Parse([]byte(c[0]))
		assert.ErrorContains(t, err, c[1], "%.40q", c[0])
	}
}

type settings struct {
	Name    string           `json:"name"`
	Count   int              `json:"count"`
	On      *bool            `json:"on"`
	Inner   []settings       `json:"inner"`
	Message protocol.Message `json:"message"`
}

func TestDecodeRespellsWholeNumbersButNotInMessages(t *testing.T) {
	var s settings
	require.NoError(t, textfile.Decode([]byte(`{"inner":[{"count":43.0}],"message":{"steps":43.0}}`), &s))
	assert.Equal(t, 43, s.Inner[0].Count)
	assert.Equal(t, `{"steps":43.0}`, s.Message.String())
}

func TestDecodeNamesTheField(t *testing.T) {
	for text, want := range map[string]string{
		"Name: x":          "Name: unknown key; the keys are name, count, on, inner, message",
		"inner: [name: 1]": "inner[0].name: must be a string",
		"count: many":      "count: must be a number",
		"on: 1":            "on: must be true or false",
		"inner: {}":        "inner: must be a list",
		"message: []":      "message: not a JSON object",
		"[]":               "the top level: must be an object",
	} {
		assert.EqualError(t, textfile.Decode([]byte(text), new(settings)), want)
	}
}

func TestWriteGoesThroughARedirectedDescriptor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /dev/fd")
	}
	f, err := os.Create(filepath.Join(t.TempDir(), "redirected"))
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, textfile.Write(fmt.Sprint("/dev/fd/", f.Fd()), []byte("text")))
	text, err := io.ReadAll(f)
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
}

func TestBackUpNeverReplacesAnEarlierCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	copies := []string{path + ".orig", path + ".orig-2", path + ".orig-3"}
	for _, want := range copies {
		require.NoError(t, textfile.Write(path, []byte(want)))
		got, err := textfile.BackUp(path, path+".orig", "")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, backup := range copies {
		text, err := os.ReadFile(backup)
		require.NoError(t, err)
		assert.Equal(t, backup, string(text))
	}
}
