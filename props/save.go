package props

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/traces"
)

var processStart = time.Now()

// savingDrafts returns a context under which a failure is saved as soon as it is found, and again as it gets shorter within -rapid.shrinktime.
func (s *subject) savingDrafts(t *testing.T) context.Context {
	budget := finding.Budget{Time: max(time.Nanosecond, flagValue[time.Duration]("rapid.shrinktime"))} // for rapid, 0 is no shrinking
	return finding.Observe(finding.Allow(t.Context(), budget), func(failing traces.Transcript) {
		failing.Meta.Target = s.name
		outFile(t).Draft(failing)
	})
}

// saveAndFail ends the test with a failure. The test with the given name replays it.
func saveAndFail(t *testing.T, test string, failure report.Failure, transcripts ...traces.Transcript) {
	t.Helper()
	file := outFile(t)
	if err := file.Save(transcripts...); err != nil {
		var trace strings.Builder
		_ = traces.Write(&trace, transcripts...) // it is in memory
		t.Errorf("props: %v. So here is the trace:\n%s", err, &trace)
	} else {
		failure.Reproduce = reproduce(test, file.Path)
	}
	for _, note := range file.Notes() {
		t.Log("props:", note)
	}
	t.Fatal(renderFailure(failure))
}

var outFiles struct {
	sync.Mutex
	byTest map[string]*finding.File
	last   int // the highest number that is taken
}

// outFile gives each failing test a file of its own: failing.jsonl, failing-2.jsonl and so on. A fuzz target's inputs share one.
func outFile(t *testing.T) *finding.File {
	test := t.Name()
	if strings.HasPrefix(test, "Fuzz") {
		test, _, _ = strings.Cut(test, "/")
	}
	outFiles.Lock()
	defer outFiles.Unlock()
	if outFiles.byTest == nil {
		outFiles.byTest = map[string]*finding.File{}
	}
	for outFiles.byTest[test] == nil {
		outFiles.last++
		if path := textfile.Numbered(outPath(), outFiles.last); !writtenMeanwhile(path) {
			outFiles.byTest[test] = &finding.File{Path: path}
		}
	}
	return outFiles.byTest[test]
}

// writtenMeanwhile reports whether a file is that of another package's test, or of another of the fuzzer's workers.
func writtenMeanwhile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 && info.ModTime().After(processStart) && !textfile.IsStream(path)
}

func outPath() string {
	if *outFlag != "" {
		return absolute(*outFlag)
	}
	return filepath.Join(moduleRoot(), "failing.jsonl")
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
