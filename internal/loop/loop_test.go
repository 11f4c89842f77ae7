package loop_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/loop"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestALaneThatSearchesAloneIsDrilled(t *testing.T) {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return model.New(world) }}
	lane := loop.NewLane(generators.Config{Version: protocol.V03})
	firstMove := func(n int) string {
		trial := lane.TryNth(n, target, generators.Seeded(1), checker.Options{})
		assert.True(t, trial.Passed())
		return generators.Moves()[trial.Run.Move(0)]
	}
	assert.Equal(t, "offer", firstMove(47))
	assert.Equal(t, "text_drill", firstMove(48))
}

func TestAPropertyThatReadsEveryDealIsSparedTheLargeDrills(t *testing.T) {
	affordsAll := func(p custom.Property) bool {
		return !slices.ContainsFunc(generators.Drills(), func(d generators.Drill) bool {
			return !loop.Affords(checker.Options{Properties: []custom.Property{p}}, d)
		})
	}
	assert.True(t, affordsAll(custom.Property{NamedDealOnly: true}))
	assert.False(t, affordsAll(custom.Property{}))
}
