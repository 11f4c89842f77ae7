package props

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

var (
	outFlag   = flag.String("props.out", "", "props: where to save a failure (default: failing.jsonl at the root of the module)")
	traceFlag = flag.String("props.trace", "", "props: replay this trace file instead of searching")
)

// shrinkAndFail ends the test with the shortest form of a failure. The test with the given name replays it.
func (s *subject) shrinkAndFail(t *testing.T, test string, found *checker.Result, story string) {
	t.Helper()
	found.Transcript.Meta.Target = s.name
	shrunk := shrink.Failure(t.Context(), shrink.Job{Target: s.target(), Found: found, Options: s.options, Versions: s.versions})
	saveAndFail(t, test, report.Shrunk(shrunk, story), shrunk.Transcripts()...)
}

func saveAndFail(t *testing.T, test string, failure report.Failure, transcripts ...traces.Transcript) {
	t.Helper()
	if path := outPath(test); traces.Save(path, transcripts...) == nil {
		failure.Reproduce = reproduce(test, path)
	} else {
		var trace strings.Builder
		_ = traces.Write(&trace, transcripts...) // it is in memory
		t.Errorf("props: %s can't be written, so here is the trace:\n%s", path, &trace)
	}
	t.Fatal(renderFailure(failure))
}

// reproduce lists commands that work from any folder.
func reproduce(test, path string) []string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return []string{
		report.Command("verify", "--trace", path),
		report.Command("go", "test", "-C", absolute("."), "-run", strings.Join(levels, "/"), "-props.trace="+path),
	}
}

var failedTests struct {
	sync.Mutex
	names []string
}

// outPath gives each failing test a file of its own: failing.jsonl, failing-2.jsonl and so on.
func outPath(test string) string {
	failedTests.Lock()
	defer failedTests.Unlock()
	if !slices.Contains(failedTests.names, test) {
		failedTests.names = append(failedTests.names, test)
	}
	path := filepath.Join(moduleRoot(), "failing.jsonl")
	if *outFlag != "" {
		path = absolute(*outFlag)
	}
	return textfile.Numbered(path, slices.Index(failedTests.names, test)+1)
}

// moduleRoot is the nearest folder with a go.mod, or else the working directory.
func moduleRoot() string {
	for dir := absolute("."); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return absolute(".")
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func renderFailure(f report.Failure) string {
	var text report.Text
	text.Failure(f)
	return "\n" + strings.Replace(text.String(), "a --known file", "a file for props.KnownFile", 1)
}

// conclude fails a check that found nothing but is too weak for a pass. A pass is logged only for -v:
// without it, go test shows a log just when the test fails for some other reason.
func conclude(t testing.TB, r *report.Report) {
	t.Helper()
	status := r.Conclude()
	var text report.Text
	text.Report(r)
	if status != report.Pass {
		t.Fatal("\n" + text.String())
	}
	if testing.Verbose() {
		t.Log("\n" + text.String())
	}
}
