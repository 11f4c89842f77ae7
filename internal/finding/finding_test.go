package finding_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestADraftGivesWayOnlyToAShorterOne(t *testing.T) {
	file := finding.File{Path: filepath.Join(t.TempDir(), "failing.jsonl")}
	for _, c := range []struct{ drafted, saved int }{{5, 5}, {7, 5}, {2, 2}} {
		file.Draft(traces.New(protocol.Init{Version: protocol.V03}, slices.Repeat([]protocol.Message{protocol.Tick(1)}, c.drafted)))
		saved, err := traces.Load(file.Path, "")
		require.NoError(t, err)
		assert.Len(t, saved[0].Steps, c.saved)
	}
	assert.Empty(t, file.Notes(), "its own drafts are no earlier trace")
}

func TestEveryFinderTellsOfAFailureAtOnce(t *testing.T) {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		return sample.Tamper(impl.New(world), func(m protocol.Message, r *protocol.Reply) {
			if m.Type() == protocol.TypeEscrowHold {
				r.To = nil
			}
		})
	}}
	var lengths []int
	ctx := finding.Observe(t.Context(), func(failing traces.Transcript) { lengths = append(lengths, len(failing.Steps)) })

	searched, err := search.Run(ctx, search.Config{Targets: []protocol.Target{target}, Seed: 1, Checks: 100})
	require.NoError(t, err)
	assert.Equal(t, searched.Findings[0].From, lengths[0])
	assert.Equal(t, len(searched.Findings[0].Transcripts()[0].Steps), slices.Min(lengths))

	lengths = nil
	raced, err := linearize.Search(ctx, linearize.Config{Target: target, Clients: 2, Seed: 1, Checks: 100})
	require.NoError(t, err)
	assert.Equal(t, raced.Found.From, lengths[0])

	lengths = nil
	_, err = explore.Run(ctx, explore.Config{
		Versions: []protocol.Version{protocol.V02}, Bounds: []explore.Bounds{{Deals: 1, Parties: 1, Stages: 1}},
		Options: checker.Options{Demand: []string{"performer_is_paid"}},
	})
	require.NoError(t, err)
	assert.Len(t, lengths, 1, "the failure, and none of the known weaknesses")
}
