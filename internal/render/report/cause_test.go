package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestAFailureThatShowsLatePointsToItsCause(t *testing.T) {
	empty := protocol.Disclose("d", "A", nil, nil)
	retry := []protocol.Message{empty, protocol.Verdict("d", "K", protocol.Inconclusive, 1), empty}
	for _, c := range []struct {
		after        []protocol.Message
		reply, cause string
	}{
		{[]protocol.Message{protocol.Tick(1), protocol.Query("d")}, `{"view.due":9}`, "due was last set at message 3, by the rule deadline.restarts"},
		{[]protocol.Message{protocol.Tick(3)}, `{"events":[]}`, "due was last set at message 3"},
		{[]protocol.Message{protocol.Accept("d", "A"), protocol.Query("d")}, `{"view.paid":9}`, "latest is message 4, by the rule accept.needs_state"},
		{retry, `{"events":[{"type":"Audit","offer_id":"d","result":"inconclusive","checklist_results":{"i":"pass"}}]}`, "evidence includes that of message 4"},
		{[]protocol.Message{sample.Log("x")}, `{"to":[]}`, ""},
	} {
		world := protocol.Init{Version: protocol.V03}
		transcript := sample.Record(model.New(world), world, sample.Lump(protocol.V03, sample.Held, c.after...))
		last := &transcript.Steps[len(transcript.Steps)-1]
		last.Reply = sample.Forge(last.Reply, c.reply)
		result := checker.Judge(transcript, checker.Options{})
		require.NotNil(t, result.Failure)
		if got := report.NewFailure(result).Cause; c.cause == "" {
			assert.Empty(t, got)
		} else {
			assert.Contains(t, got, c.cause)
		}
	}
}

func TestAMinimalFailurePointsToAMessageThatShouldChangeNothing(t *testing.T) {
	world := protocol.Init{Version: protocol.V03}
	transcript := sample.Record(model.New(world), world, sample.Lump(protocol.V03, sample.Offered, protocol.Accept("d", "K"), protocol.Query("d")))
	transcript.Steps[2].Reply = sample.Forge(transcript.Steps[2].Reply, `{"view.due":9}`)
	found := &shrink.Counterexample{Result: checker.Judge(transcript, checker.Options{}), Minimal: true}
	assert.Contains(t, report.Shrunk(found, "").Cause, "Message 2 changes nothing, by sender.holds_role and reject.changes_nothing")
	found.Minimal = false
	assert.Contains(t, report.Shrunk(found, "").Cause, "The due was last set at message 1")
}
