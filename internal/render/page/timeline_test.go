package page

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestARaceOnAPhone(t *testing.T) {
	b := visit(t, ofHistory(t, raceOfSettles("d")), darkPhone)

	assert.Regexp(t, `1 transcript, 7 messages in .* 2 of 7 calls overlapped`, b.text("header"), "one run has one total")
	assert.Equal(t, []string{"Calls 1, 2, 3, 4 and 5 come one at a time", "Calls 6 and 7 overlap"}, b.texts(".stretch > summary"))
	for _, part := range b.boxes(".overlap, figcaption") {
		assert.Less(t, part.Bottom, float64(phone.height), "the racing calls and their key are in view")
		assert.Less(t, part.Right, float64(phone.width))
	}

	const first, second = ".overlap .call:nth-of-type(1)", ".overlap .call:nth-of-type(2)"
	for _, call := range []string{first, second} {
		b.tap(call + " summary")
		b.await(fmt.Sprintf(`document.querySelector(%q).open`, call))
	}
	assert.Contains(t, b.text(first+" dl"), "client 0 times sent at 60, answered at 65")
	assert.Contains(t, b.text(second+" dl"), "client 1 times sent at 61, answered at 62")
	assert.Regexp(t, `number 6 in the order that gets furthest state before .* d Settling, .* state after .* d Closed:settled`, b.text(second+" dl"))
	assert.Regexp(t, `ends before it state there .* d Closed:settled`, b.text(first+" dl"))

	b.tap(".set-up > summary")
	b.await(`document.querySelector('.set-up').open`)
	assert.Len(t, b.texts(".call"), 7)
}

func TestBarsShowTheOverlapAndTheSchedule(t *testing.T) {
	b := visit(t, race(t), desk)
	assert.Len(t, b.texts(".call"), 7, "a wide screen folds nothing")
	bars := b.boxes(".track .open")
	require.Len(t, bars, 3)
	before, after, between := bars[0], bars[1], bars[2]
	assert.InDelta(t, before.Right, between.Left, 1)
	assert.InDelta(t, between.Right, after.Left, 1)
	assert.Greater(t, between.Right-between.Left, 50.0)
	assert.Equal(t, []string{"call 6 stops at ledger.go:23:2", "call 7 runs to its end", "call 6 goes on, and runs to its end"}, b.texts(".schedule li"))

	history := raceOfSettles("d")
	history.Steps[5].Stops = nil
	b = visit(t, ofHistory(t, history), desk)
	bars = b.boxes(".track i")
	require.Len(t, bars, 2)
	assert.Less(t, bars[0].Left, bars[1].Left)
	assert.Greater(t, bars[0].Right, bars[1].Right)
	assert.Empty(t, b.texts(".schedule"))
}

func TestCallsThatWereNotJudgedAreInTheOneTotal(t *testing.T) {
	history := unanswered()
	history.Steps[1].Call.Over, history.Steps[1].Call.Return = true, 3
	p := ofHistory(t, history)
	assert.Contains(t, p.Summary, "3 messages (2 judged)")
	assert.Contains(t, p.Facts, Fact{Label: "overlap", Text: "2 of 3 calls overlapped another; 1 had no reply"})
}

func TestALongHistoryShowsTheCallThatFails(t *testing.T) {
	var history traces.Transcript
	for i := range int64(300) {
		history.Steps = append(history.Steps, traces.Step{
			Message: protocol.Tick(1), Reply: &protocol.Reply{OK: true}, Call: &traces.Call{Start: 2 * i, Return: 2*i + 1},
		})
	}
	history.Init.Version = protocol.V03
	history.Steps[9].Reply, history.Steps[9].Fault = nil, &protocol.Fault{Kind: protocol.Crash, Detail: "it died"}
	shown := timelineOf(ofHistory(t, history).Failures[0])
	require.Len(t, shown.Stretches, 1)
	assert.True(t, shown.Stretches[0].Calls[9].Failing)
	assert.LessOrEqual(t, len(shown.Stretches[0].Calls), report.ShownCalls)
	assert.Equal(t, 300, shown.Hidden+len(shown.Stretches[0].Calls))
}
