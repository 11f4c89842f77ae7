package batch

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
)

// smallOutput is the size up to which the output is rewritten after every question.
const smallOutput = 256 << 10

// recorder keeps every result on disk at a cost in proportion to their size. A large output is rewritten
// only when it has doubled; until then, results are appended to a journal beside it. The journal's
// first line is the checksum of the output that it continues, so it never counts towards another.
type recorder struct {
	path     string
	baseline *Output

	checksum  []byte
	saved     int // bytes in the output
	journaled int // bytes in the journal
}

func journalOf(output string) string { return output + ".journal" }

// add records a result, which o already has.
func (r *recorder) add(o *Output, result Result) error {
	if r.saved <= smallOutput || r.journaled >= r.saved || r.appendToJournal(result) != nil {
		return r.save(o)
	}
	return nil
}

func (r *recorder) appendToJournal(result Result) error {
	line, err := json.Marshal(result, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if textfile.IsStream(r.path) { // nothing can resume from it
		r.journaled += len(line)
		return nil
	}
	output, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_APPEND
	if r.journaled == 0 {
		flags, line = os.O_WRONLY|os.O_CREATE|os.O_EXCL, append(journalHeader(r.checksum), line...)
	}
	f, err := os.OpenFile(journalOf(r.path), flags, output.Mode().Perm())
	if err != nil {
		return err
	}
	n, err := f.Write(append(line, '\n'))
	r.journaled += n
	return errors.Join(err, f.Sync(), f.Close())
}

// finish leaves the whole of o in the output file.
func (r *recorder) finish(o *Output) error {
	if r.journaled == 0 {
		return nil
	}
	return r.save(o)
}

func (r *recorder) save(o *Output) error {
	if r.baseline != nil {
		o.Regressions = regressions(o.Results, r.baseline)
	}
	text, err := json.Marshal(o, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if err := textfile.Write(r.path, text); err != nil {
		return err
	}
	checksum := sha256.Sum256(text)
	r.checksum, r.saved, r.journaled = checksum[:], len(text), 0
	if hasJournal(r.path) {
		return os.Remove(journalOf(r.path))
	}
	return nil
}

const journalStart = `{"continues_sha256":`

func journalHeader(checksum []byte) []byte {
	return fmt.Appendf(nil, "%s\"%x\"}\n", journalStart, checksum)
}

// hasJournal tells a journal from a user's file of the same name.
func hasJournal(output string) bool {
	f, err := os.Open(journalOf(output))
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := bufio.NewReader(f).Peek(len(journalStart)) // a shorter file is none
	return string(start) == journalStart
}

// readJournal returns the results that continue the output with the checksum. A kill may have torn the last line.
func readJournal(output string, checksum []byte) (results []Result, err error) {
	if !hasJournal(output) {
		return nil, nil
	}
	f, err := os.Open(journalOf(output))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lines := bufio.NewReader(textfile.Finite(f))
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF), number == 1 && !bytes.Equal(line, journalHeader(checksum)):
			return results, nil
		case err == nil && number > 1:
			results = append(results, Result{})
			err = json.Unmarshal(line, &results[len(results)-1])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", f.Name(), number, err)
		}
	}
}
