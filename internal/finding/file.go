package finding

import (
	"bytes"
	"fmt"
	"os"
	"sync"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

// File is the trace file of one failure.
type File struct {
	Path string

	mu         sync.Mutex
	claimed    bool   // what was at Path has been kept
	backup     string // where, if there was anything
	draftSteps int    // of the transcript that the file holds; 0 for none
}

// Draft saves a transcript that is yet to be shrunk, unless a shorter one has been. A stream gets only
// the final one. An error is left for [File.Save] to report. It reports whether it saved.
func (f *File) Draft(failing traces.Transcript) (saved bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.draftSteps > 0 && len(failing.Steps) >= f.draftSteps || textfile.IsStream(f.Path) {
		return false
	}
	if f.write(failing) != nil {
		return false
	}
	f.draftSteps = len(failing.Steps)
	return true
}

// Save writes the failure's final form.
func (f *File) Save(transcripts ...traces.Transcript) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.write(transcripts...); err != nil {
		return err
	}
	if f.backup != "" && sameText(f.backup, f.Path) && os.Remove(f.backup) == nil { // the same failure again
		f.backup = ""
	}
	return nil
}

// Notes say what became of the trace that the file held before, if it held one.
func (f *File) Notes() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.backup == "" {
		return nil
	}
	return []string{fmt.Sprintf("%s is replaced; the trace as it was is in %s", f.Path, f.backup)}
}

func (f *File) write(transcripts ...traces.Transcript) error {
	if err := f.claim(); err != nil {
		return err
	}
	return traces.Save(f.Path, transcripts...)
}

func (f *File) claim() error {
	if f.claimed {
		return nil
	}
	if err := textfile.CheckReplaceable(f.Path); err != nil {
		return err
	}
	if info, err := os.Stat(f.Path); err == nil && info.Size() > 0 && !textfile.IsStream(f.Path) {
		backup, err := textfile.BackUp(f.Path, f.Path+".orig", "")
		if err != nil {
			return fmt.Errorf("cannot keep the earlier %s: %w", f.Path, err)
		}
		f.backup = backup
	}
	f.claimed = true
	return nil
}

func sameText(path, other string) bool {
	text, err := textfile.Read(path)
	otherText, otherErr := textfile.Read(other)
	return err == nil && otherErr == nil && bytes.Equal(text, otherText)
}
