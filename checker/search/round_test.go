package search

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestNoLaneIsStarved(t *testing.T) {
	for lanes := 1; lanes <= 12; lanes++ {
		first, second := map[int]bool{}, map[int]bool{}
		for index := range 1000 {
			lane, secondRun := schedule(index, lanes)
			if index < lanes {
				first[lane] = true
			}
			if secondRun {
				second[lane] = true
			}
		}
		assert.Len(t, first, lanes, "each lane has one of the first transcripts")
		assert.Len(t, second, lanes, "each lane gets second runs")
	}
}

func TestAnInterruptedWorkerHidesNoOthersFailure(t *testing.T) {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		return sample.Tamper(impl.New(world), func(_ protocol.Message, r *protocol.Reply) { r.To = nil })
	}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := &searcher{Config: Config{Targets: []protocol.Target{target}}, ctx: ctx, Report: &Report{}, moves: make([]int, len(generators.Moves()))}
	require.NoError(t, s.greet())
	assert.ErrorIs(t, s.conclude([]loop.Trial{{Err: ctx.Err()}, (&round{searcher: s, options: s.Options}).play(target, 1)}), context.Canceled)
	assert.Len(t, s.Findings, 1)
}

func TestADrillIsLeftOutIfItWouldOutlastTheDuration(t *testing.T) {
	drill := generators.Drills()[0]
	s := &searcher{Config: Config{Targets: make([]protocol.Target, 1), Duration: 2 * time.Hour}, start: time.Now().Add(-time.Hour)}
	s.sent.Store(int64(drill.Cost() / 2))
	assert.False(t, s.hasTimeFor(drill))
	s.sent.Store(int64(drill.Cost() * 2))
	assert.True(t, s.hasTimeFor(drill))
}
