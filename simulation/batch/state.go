package batch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

const emptyState = "{}\n"

// readState returns the text of a state file, which is a JSON object.
func readState(path string) (jsontext.Value, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if blank(string(text)) {
		return jsontext.Value(emptyState), nil
	}
	if _, err := protocol.ParseObject(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// clearFlags removes fields from a state file, and returns what is left.
// The file is the agent's, so the rest of its text stays as it is.
func clearFlags(path string, flags []string) (jsontext.Value, error) {
	state, err := readState(path)
	if err != nil {
		return nil, err
	}
	size := len(state)
	for _, flag := range flags {
		state = without(state, flag)
	}
	if len(state) == size {
		return state, nil
	}
	return state, textfile.Write(path, state)
}

// without cuts a field, and one comma, out of a valid JSON text.
func without(text []byte, field string) []byte {
	const space = " \t\r\n"
	var want jsontext.Pointer
	for key := range strings.SplitSeq(field, ".") {
		want = want.AppendToken(key)
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(text))
	for {
		start := decoder.InputOffset()
		if _, err := decoder.ReadToken(); err != nil {
			return text
		}
		kind, tokens := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && tokens%2 == 1; !isName || decoder.StackPointer() != want {
			continue
		}
		_ = decoder.SkipValue() // the text is valid
		rest := text[decoder.InputOffset():]
		if first := bytes.TrimLeft(text[start:], space)[0] != ','; first {
			if after, ok := bytes.CutPrefix(bytes.TrimLeft(rest, space), []byte(",")); ok {
				rest = after
			}
		}
		return slices.Concat(text[:start], rest)
	}
}

// lookUp returns a field of a state.
func lookUp(state jsontext.Value, field string) protocol.Value {
	v, _ := protocol.ParseValue(state) // readState has checked it
	for key := range strings.SplitSeq(field, ".") {
		v = v.Get(key)
	}
	return v
}

// readTaskLog returns a log's entries. A line that is not JSON is kept as a string.
func readTaskLog(path string) ([]jsontext.Value, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var entries []jsontext.Value
	for line := range strings.Lines(strings.ToValidUTF8(string(text), "\uFFFD")) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		entry, err := protocol.ParseValue([]byte(line))
		if err != nil {
			entry = protocol.String(line)
		}
		entries = append(entries, entry.AppendJSON(nil))
	}
	return entries, err
}
