package props

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/model"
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
		t.Fatal("props:", err)
	}
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) != ".jsonl" })
	if len(files) == 0 {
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
		t.Fatal("props:", err)
	}
	if !slices.ContainsFunc(transcripts, func(t traces.Transcript) bool { return len(t.Steps) > 0 }) {
		t.Fatalf("props: %s: no messages to judge", path)
	}
	byChance := false // a saved schedule was not followed
	unjudged, tally := "", checker.Tally{Given: true}
	for _, transcript := range transcripts {
		if !slices.Contains(s.versions, transcript.Init.Version) {
			unjudged = string(transcript.Init.Version)
			continue
		}
		transcript = s.inDialect(transcript)
		if transcript.Concurrent() {
			omitted, controlled := s.rerun(t, transcript, &tally)
			unjudged = cmp.Or(omitted, unjudged)
			byChance = byChance || transcript.Scheduled() && !controlled
			continue
		}
		if name := transcript.Meta.Property; name != "" && checker.ValidateProperty(name, s.options.Properties...) != nil {
			t.Fatalf("props: %s was saved for the property %q; give it with props.Judging", path, name)
		}
		result, err := checker.Check(s.target(), transcript, s.options)
		switch {
		case err != nil:
			t.Fatal("props:", err)
		case result.Failure != nil:
			t.Fatal(renderFailure(report.NewFailure(result)))
		case result.Omitted != "":
			unjudged = string(result.Omitted)
		}
		tally.Add(result)
	}
	if unjudged != "" {
		t.Skipf("props: %s needs %s, which the engine omits", path, unjudged)
	}
	if byChance {
		t.Skipf("props: %s did not fail on real threads, which can't follow its schedule: use go run %s", path, interleaveCommand)
	}
	s.requireStrength(t, &tally)
}

// requireStrength ends a test in which nothing failed, if it is too weak for a pass.
func (s *subject) requireStrength(t testing.TB, tally *checker.Tally) {
	t.Helper()
	if shortfall := tally.Evidence(s.options.Known).Shortfall; shortfall != "" {
		t.Fatal("props: too weak for a pass:", shortfall)
	}
}

// Judge sends the engine one transcript, such as one that a test or a fuzz target has made. A
// failure is shrunk and saved, as by [Check].
func Judge[E protocol.Engine](t *testing.T, newEngine func(protocol.Init) E, transcript traces.Transcript, options ...Option) {
	t.Helper()
	s := newSubject(t, newEngine, options)
	result := s.judge(t, s.inDialect(transcript), nil, "Found")
	if result == nil {
		return
	}
	tally := checker.Tally{Given: true}
	tally.Add(result)
	if shortfall := tally.Evidence(s.options.Known).Shortfall; shortfall != "" && strings.HasPrefix(t.Name(), "Fuzz") {
		t.Skip("props:", shortfall) // one input of many
	}
	s.requireStrength(t, &tally)
}

// replayedBy holds the tests that have replayed -props.trace, which a fuzz target would do for each input.
var replayedBy sync.Map

// judge takes the model's outcomes if they are at hand. It returns nil if -props.trace was replayed instead.
func (s *subject) judge(t *testing.T, transcript traces.Transcript, expected []*model.Outcome, story string) *checker.Result {
	t.Helper()
	test, _, _ := strings.Cut(t.Name(), "/") // a fuzz target's subtests come and go
	if *traceFlag != "" {
		if _, replayed := replayedBy.LoadOrStore(test, true); !replayed {
			s.replay(t, *traceFlag)
		}
		return nil
	}
	began := time.Now()
	options := s.options
	options.Expected = expected
	result, err := checker.Check(s.target(), transcript, options)
	switch {
	case err != nil:
		t.Fatal("props:", err)
	case result.Failure != nil:
		s.shrinkAndFail(t, test, result, began, story)
	case result.Omitted != "":
		t.Skipf("props: the transcript needs %s, which the engine omits", result.Omitted)
	}
	return result
}
