package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
)

func TestTheFirstReplyThatCanBeTheCauseIsBlamed(t *testing.T) {
	all := Extended()
	c := all[slices.IndexFunc(all, func(c Case) bool { return c.ID == "v0.3/query.closed_deal.later_stage" })]
	last := len(c.Messages)
	wrongView := func(change tamper) protocol.Target {
		return target(func(step int, m protocol.Message, r *protocol.Reply) {
			if change(step, m, r); step == last {
				r.View.Paid++
			}
		})
	}
	refundsTooMuch := wrongView(func(_ int, _ protocol.Message, r *protocol.Reply) {
		for i, e := range r.Events {
			if e.Kind == protocol.TransferRefund {
				r.Events[i].Cash++
			}
		}
	})

	result := runOne(t, refundsTooMuch, c)
	assert.Equal(t, "close.refunds_rest", result.Rule)
	require.Len(t, result.Earlier, 1)
	assert.Less(t, result.Earlier[0].Step, result.Mismatches[0].Step)
	assert.Contains(t, result.Explain(), "got "+result.Earlier[0].Got)

	result = runOne(t, refundsTooMuch, c, checker.Waiver{Rule: "close.refunds_rest", Reason: "a fee"})
	assert.Equal(t, "query.closed_deal", result.Rule, "a known difference takes no blame")

	result = runOne(t, wrongView(at(1, func(r *protocol.Reply) { r.To = nil })), c)
	assert.Equal(t, "query.closed_deal", result.Rule, "who is sent a message changes no later reply")
	assert.Empty(t, result.Earlier)
}
