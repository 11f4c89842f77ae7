package checker_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestJudgingStopsWithinATranscriptAndIsThenNoPass(t *testing.T) {
	stop, steps := make(chan struct{}), 0
	options := checker.Options{Stop: stop, Properties: []custom.Property{custom.Always("slow", func(*custom.Step) bool {
		if steps++; steps == 3 {
			close(stop)
		}
		return true
	})}}
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return model.New(world) }}
	ticks := traces.New(protocol.Init{Version: protocol.V03}, slices.Repeat([]protocol.Message{protocol.Tick(1)}, 10))
	_, err := checker.Check(target, ticks, options)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 3, steps)
	assert.True(t, checker.Judge(ticks, options).Stopped)
}
