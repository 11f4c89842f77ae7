package props

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/schedule"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// shrinkAndFail ends the test with the shortest form of a failure, whose check began then. The test with the given name replays it.
func (s *subject) shrinkAndFail(t *testing.T, test string, found *checker.Result, began time.Time, story string) {
	t.Helper()
	ctx := s.savingDrafts(t)
	if left, limited := timeLeft(began); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, left/2) // the rest is for the run that is under way then
		defer cancel()
	}
	found.Transcript.Meta.Target = s.name
	if s.hangsForGood(found) {
		failure := report.NewFailure(found)
		failure.Story = []string{story + ". It can't be shrunk: new engines hang too now, so the stuck call holds something that they share."}
		saveAndFail(t, test, failure, failure.Transcript)
	}
	shrunk := shrink.Failure(ctx, shrink.Job{Target: s.target(), Found: found, Options: s.options, Versions: s.versions})
	failure := report.Shrunk(shrunk, story)
	if ctx.Err() != nil {
		failure.Story = append(failure.Story, "Go's time limit was near. Run the test again without -fuzz, or with a longer -timeout, to shrink it further.")
	} else if shrunk.TimedOut {
		failure.Story = append(failure.Story, "A longer -rapid.shrinktime would shrink it further.")
	}
	saveAndFail(t, test, failure, shrunk.Transcripts()...)
}

// hangsForGood reports whether a hang has left even the messages before it without a reply.
func (s *subject) hangsForGood(found *checker.Result) bool {
	if fault := found.Failure.Fault; fault == nil || fault.Kind != protocol.Hang {
		return false
	}
	_, _, err := protocol.Play(s.target(), found.Transcript.Init, found.Transcript.Messages()[:found.Failure.Step])
	return err != nil
}

// reproduce lists commands that work from any folder.
func reproduce(test, path string) []string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	command := []string{"test", "-C", absolute(".")}
	if schedule.Built() {
		command = []string{"run", "-C", absolute("."), interleaveCommand, "."}
	}
	return []string{
		report.Command("verify", "--trace", path),
		report.Command(slices.Concat([]string{"go"}, command, []string{"-run", strings.Join(levels, "/"), "-props.trace=" + path})...),
	}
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
	text := report.Text{Verbose: *verboseFlag, VerboseFlag: "-props.verbose"}
	text.Report(r)
	if status != report.Pass {
		t.Fatal("\n" + text.String())
	}
	if testing.Verbose() {
		t.Log("\n" + text.String())
	}
}
