package checker_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// recorder writes down what a client sees of a world in which other things happen too.
type recorder struct {
	traces.Transcript
	world *model.World
}

func newRecorder() *recorder {
	init := protocol.Init{Version: protocol.V03}
	return &recorder{traces.Transcript{Init: init}, model.New(init)}
}

func (r *recorder) answered(messages ...protocol.Message) *recorder {
	for _, m := range messages {
		r.Steps = append(r.Steps, traces.Step{Message: m, Reply: new(r.world.Handle(m))})
	}
	return r
}

func (r *recorder) unknown(m protocol.Message) *recorder {
	r.Steps = append(r.Steps, traces.Step{Message: m, Delivery: &protocol.Delivery{Unknown: protocol.UnknownDrop}})
	return r
}

func (r *recorder) unseen(messages ...protocol.Message) *recorder {
	for _, m := range messages {
		r.world.Apply(m)
	}
	return r
}

// saved is the transcript after a trip through a file, which the release must refuse.
func (r *recorder) saved(t *testing.T) traces.Transcript {
	var file bytes.Buffer
	require.NoError(t, traces.Write(&file, r.Transcript))
	assert.Contains(t, file.String(), `"format":4`)
	for read, err := range traces.Read("trace", &file, "") {
		require.NoError(t, err)
		return read
	}
	panic("no transcript")
}

func shortOffer(id, from string) protocol.Message {
	item := protocol.Item{ID: "a", Predicate: protocol.ClaimContains, Text: "a"}
	return protocol.Offer(id, from, protocol.Terms{Version: protocol.V03, Cash: 1, Expires: 5, Deadline: 5, Checklist: []protocol.Item{item}})
}

func TestAnUnknownOutcomeHappensOnceOrNotAtAll(t *testing.T) {
	tick, clock, view := protocol.Tick(1), protocol.Query(""), protocol.Query("d")
	const passes = -1
	for name, c := range map[string]struct {
		*recorder
		failsAt int
	}{
		"never":                {newRecorder().unknown(tick).answered(clock), passes},
		"at once":              {newRecorder().unknown(tick).unseen(tick).answered(clock), passes},
		"late":                 {newRecorder().unknown(tick).answered(clock).unseen(tick).answered(clock), passes},
		"before a silent use":  {newRecorder().unknown(tick).unseen(tick).answered(shortOffer("d", "C1"), view), passes},
		"after a silent use":   {newRecorder().unknown(tick).answered(shortOffer("d", "C1")).unseen(tick).answered(clock, view), passes},
		"twice":                {newRecorder().unknown(tick).unseen(tick, tick).answered(clock, clock), 1},
		"twice, the last late": {newRecorder().unknown(tick).unseen(tick).answered(clock).unseen(tick).answered(clock), 2},
		"before it was sent":   {newRecorder().unseen(tick).answered(clock).unknown(tick), 0},
	} {
		r := checker.Judge(c.saved(t), checker.Options{})
		if c.failsAt == passes {
			assert.Nil(t, r.Failure, name)
			assert.Equal(t, []int{len(c.Steps), 1}, []int{r.Judged, r.Unanswered}, name)
		} else if assert.NotNil(t, r.Failure, name) {
			assert.Equal(t, c.failsAt, r.Failure.Step, name)
		}
	}
}

func TestAKnownDifferenceIsWaivedInTheOrderThatLeadsToIt(t *testing.T) {
	offer, accept := shortOffer("d", "C1"), protocol.Accept("d", "A")
	r := newRecorder().answered(offer).unknown(accept)
	r.Steps = append(r.Steps, traces.Step{Message: protocol.Hold("d", "E", "", 1), Reply: &protocol.Reply{OK: true, State: protocol.Settling}})
	require.NotNil(t, checker.Judge(r.Transcript, checker.Options{}).Failure)

	var known checker.Known
	for _, id := range []string{"hold.completes", "hold.holds", "to.participants"} {
		known = append(known, checker.Waiver{Rule: id})
	}
	result := checker.Judge(r.Transcript, checker.Options{Known: known})
	assert.Nil(t, result.Failure)
	assert.NotNil(t, result.EndedBy())
}

func TestTooManyUnknownOutcomesAreNoPass(t *testing.T) {
	r := newRecorder()
	for steps := range int64(12) {
		r.unknown(protocol.Tick(1 << steps))
	}
	result := checker.Judge(r.answered(protocol.Query("")).Transcript, checker.Options{})
	assert.True(t, result.Undecided)
	assert.Equal(t, result.Judged, result.Unanswered)
}

func TestASharedServersTranscriptIsJudgedInItsOwnPart(t *testing.T) {
	deal := func(id, from string) []protocol.Message {
		return []protocol.Message{shortOffer(id, from), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", 1)}
	}
	busy := func() *recorder {
		r := newRecorder().unseen(protocol.Tick(1000)).unseen(deal("theirs", "C9")...).answered(deal("d", "C1")...)
		r.Profile.Shared = true
		return r.unseen(protocol.Tick(1)).answered(protocol.Query("d"), protocol.Query(""))
	}
	failure := func(r *recorder) *checker.Failure { return checker.Judge(r.saved(t), checker.Options{}).Failure }
	assert.Nil(t, failure(busy()))

	timedOut := busy().unseen(protocol.Tick(10)).answered(protocol.Query("d"), protocol.Query(""))
	assert.Nil(t, failure(timedOut))
	timedOut.Profile.ExtraSteps = 1000
	assert.NotNil(t, failure(timedOut), "no deadline was near")

	assert.NotNil(t, failure(busy().unseen(deal("d2", "C1")...).answered(protocol.Query(""))), "its own balance is wrong")
	assert.NotNil(t, failure(busy().unseen(protocol.Settle("d", "C1", 9, 1), shortOffer("e", "C1")).answered(protocol.Query("e"))))

	backwards := busy().unseen(protocol.Tick(1)).answered(protocol.Query(""))
	slices.Reverse(backwards.Steps[len(backwards.Steps)-2:])
	assert.Equal(t, "clock_never_goes_back", failure(backwards).Name())

	unshared := busy()
	unshared.Profile.Shared = false
	assert.NotNil(t, checker.Judge(unshared.Transcript, checker.Options{}).Failure)
}
