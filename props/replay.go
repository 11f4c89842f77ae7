package props

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Replay sends the engine every .jsonl trace in a folder, each as a subtest, and judges its fresh
// replies. To keep a bug from coming back, drop its failing.jsonl there under any name.
func Replay[E protocol.Engine](t *testing.T, dir string, newEngine func(protocol.Init) E, options ...Option) {
	t.Helper()
	s := newSubject(t, newEngine, options)
	files, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal("props: ", err)
	}
	if files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) != ".jsonl" }); len(files) == 0 {
		t.Fatalf("props: %s has no .jsonl file", dir)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) { s.replay(t, filepath.Join(dir, file.Name())) })
	}
}

// replay skips the test, and so does not pass it, if any of the file was out of the engine's reach.
func (s *subject) replay(t *testing.T, path string) {
	t.Helper()
	transcripts, err := traces.Load(path, s.versions[0])
	if err != nil {
		t.Fatal("props: ", err)
	}
	unjudged := ""
	for _, transcript := range transcripts {
		if !slices.Contains(s.versions, transcript.Init.Version) {
			unjudged = string(transcript.Init.Version)
			continue
		}
		result, err := checker.Check(s.target(), transcript, s.options)
		switch {
		case err != nil:
			t.Fatal("props: ", err)
		case result.Failure != nil:
			t.Fatal(renderFailure(report.NewFailure(result)))
		case result.Omitted != "":
			unjudged = string(result.Omitted)
		}
	}
	if unjudged != "" {
		t.Skipf("props: %s needs %s, which the engine omits", path, unjudged)
	}
}
