package replay

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/cmd/verify/internal/memory"
	"github.com/dealverify/dealverify/cmd/verify/internal/stream"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// longTranscript is one whose parts are still coming. It is judged as a stream, or else held.
type longTranscript struct {
	stream   *stream.Check
	recorded bool // the stream judges recorded replies
	held     traces.Transcript
}

// take judges a part of a transcript.
func (r *Outcome) take(ctx context.Context, part traces.Part) error {
	if r.long == nil && r.targetHangs() {
		return errHangs // each further transcript might cost a whole time-out
	}
	if r.long == nil && !part.More {
		return r.judge(ctx, part.Transcript)
	}
	if r.long == nil {
		if err := r.startLong(part.Transcript); err != nil {
			return err
		}
	}
	if err := r.addToLong(part.Transcript); err != nil || part.More {
		return err
	}
	if r.long.stream == nil {
		held := r.long.held
		r.long = nil
		return r.judge(ctx, held)
	}
	if err := r.long.stream.SecondRun(); err != nil {
		return err
	}
	return r.endStream()
}

func (r *Outcome) startLong(first traces.Transcript) (err error) {
	r.long = &longTranscript{recorded: r.judgesRecorded(first), held: first}
	r.long.held.Steps = nil
	if needsWhole := r.Draws || r.Target.IsURL() || r.Limits.Counted || r.Limits.Timed; needsWhole || !stream.Takes(first, r.Options) {
		return nil
	}
	var target protocol.Target
	if !r.long.recorded {
		target = r.engine
	}
	r.long.stream, err = stream.Start(target, first, r.Options)
	return err
}

// addToLong stops streaming if a part shows that the transcript is of another kind than its start suggested.
func (r *Outcome) addToLong(part traces.Transcript) (err error) {
	long := r.long
	if long.stream != nil && (!stream.Takes(part, r.Options) || r.judgesRecorded(part) && !long.recorded) {
		long.held, err = long.stream.Given()
		long.stream = nil
	}
	if long.stream == nil {
		long.held.Steps = append(long.held.Steps, part.Steps...)
		return err
	}
	if !r.Target.Given() && !long.recorded && !part.Recorded() {
		r.incomplete = cmp.Or(r.incomplete, strayReply(part))
	}
	memory.KeepTight()
	return long.stream.Add(part.Steps)
}

// endStream counts a stream as far as it got.
func (r *Outcome) endStream() error {
	check, judged := r.long.stream, r.Target.Judged()
	if r.long.recorded {
		judged = recordedReplies
	}
	result := check.Result()
	r.noteJudged(judged)
	r.count(r.long.held, result, check.Messages)
	wasFresh := !r.long.recorded
	r.last, r.long = nil, nil
	if result.Failure == nil {
		return nil
	}
	present := check.Excerpt
	if r.copies {
		present = check.Failure // a copy must fail by itself
	}
	shown, err := present()
	if err != nil {
		return err
	}
	if wasFresh {
		shown.Transcript.Meta.Target = r.Target.Name()
	}
	if messages := result.Failure.Step + 1; len(shown.Transcript.Steps) < messages {
		r.excerpts[shown] = messages
	}
	r.last = shown
	r.noteFailure(shown)
	return nil
}

// excerptNote says that a failure is shown without the messages to other deals, or is "".
func (r *Outcome) excerptNote(result *checker.Result) string {
	if messages, isExcerpt := r.excerpts[result]; isExcerpt {
		return fmt.Sprintf(" Of the %s up to there, only the Ticks and those to its deals are shown.", describe.Count(messages, "message"))
	}
	return ""
}
