package search_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/protocol"
)

func TestAFailureKeepsOnlyTheSpellingThatItNeeds(t *testing.T) {
	const separator = "\u2028"
	for wanted, misreads := range map[bool]func(protocol.Message) bool{
		true:  func(m protocol.Message) bool { return bytes.Contains(m.AppendJSON(nil), []byte(separator)) },
		false: func(m protocol.Message) bool { return m.OfferID() == "a"+separator+"b0" }, // it is first sent raw
	} {
		refuse := func(m protocol.Message, r *protocol.Reply) { r.OK = r.OK && !misreads(m) }
		r := run(t, search.Config{Targets: workers(1, refuse), Seed: 1, Checks: 100})
		require.Len(t, r.Findings, 1)
		messages := r.Findings[0].Transcripts()[0].Messages()
		require.Len(t, messages, 1)
		_, spelled := messages[0].Plain()
		assert.Equal(t, wanted, spelled)
	}
}

func TestAPageOfBalancesIsFoundEarly(t *testing.T) {
	paged := func(_ protocol.Message, r *protocol.Reply) {
		if r.View != nil && len(r.View.Net) > 100 {
			r.View.Net = nil
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r, err := search.Run(ctx, search.Config{Targets: workers(1, paged), Seed: 1, Checks: 60, Progress: func(_ *search.Report, shrinking bool) {
		if shrinking {
			stop()
		}
	}})
	require.NoError(t, err)
	require.Len(t, r.Findings, 1)
	assert.Equal(t, "query.ledger", r.Findings[0].Failure.Name())
	assert.Positive(t, r.Moves["scale_drill"])
}
