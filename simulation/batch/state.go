package batch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

const emptyState = "{}\n"

// scratchState is where one question's process keeps what it reports of itself.
type scratchState struct {
	file, taskLog string
	start         []byte // what the file holds at first; nil to leave the user's own as it is
}

// prepareState takes the batch's snapshot of the state. It makes the paths hold even if the agent changes its directory.
func (b *running) prepareState() (err error) {
	if b.scratch, err = filepath.Abs(b.scratch); err != nil || b.model != nil {
		return err
	}
	if b.StateFile == "" {
		b.output.BaselineState = jsontext.Value(emptyState)
		return nil
	}
	if _, err := os.Stat(b.StateFile); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(b.StateFile, []byte(emptyState), 0o644); err != nil {
			return fmt.Errorf("cannot create the state file: %w", err)
		}
		b.warn("%s did not exist, and starts empty", b.StateFile)
	}
	state, _ := readState(b.StateFile) // each question reports one that is unreadable
	b.output.BaselineState = withoutKeys(state)
	b.stateFile, err = filepath.Abs(b.StateFile)
	return err
}

// stateFor carries the scratch state on from the earlier questions, even over a resume or one that wrecked it.
// Questions that are asked at once each start empty, so that their results don't depend on who finished first.
func (b *running) stateFor(task int, earlier []Result) scratchState {
	state := scratchState{file: b.stateFile, taskLog: filepath.Join(b.scratch, fmt.Sprintf("tasks-%d.jsonl", task+1))}
	if b.stateFile != "" {
		return state
	}
	state.file, state.start = filepath.Join(b.scratch, "state.json"), []byte(emptyState)
	if b.Jobs > 1 {
		state.file = filepath.Join(b.scratch, fmt.Sprintf("state-%d.json", task+1))
		return state
	}
	for _, r := range slices.Backward(earlier) {
		if r.StateAfter.Kind() == '{' {
			state.start = r.StateAfter
			break
		}
	}
	return state
}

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

// withoutKeys is a state as the output may hold it.
func withoutKeys(state jsontext.Value) jsontext.Value {
	if state == nil {
		return nil
	}
	return jsontext.Value(llm.Redact(string(state)))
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
	for line := range strings.Lines(asText(text)) {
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
