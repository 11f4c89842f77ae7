package pace_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/protocol"
)

// busy is a meter that has seen 1,000 messages of each of three types.
func busy(each time.Duration) *pace.Meter {
	m := new(pace.Meter)
	for range 1000 {
		m.Answered(protocol.Tick(1), each)
		m.Answered(protocol.Query(""), each)
		m.Answered(protocol.Accept("d", "A"), each)
	}
	return m
}

func TestASlowTypeIsNamedWithItsSlowestMessage(t *testing.T) {
	m := busy(50 * time.Microsecond)
	m.Answered(protocol.Tick(1e9), 2*time.Second)
	m.Answered(protocol.Tick(1e8), 200*time.Millisecond)
	slow, total := m.Slow()
	require.Len(t, slow, 1)
	assert.Equal(t, pace.Wait{Message: protocol.Tick(1e9), Time: 2 * time.Second}, slow[0].Longest)
	assert.Equal(t, 2350*time.Millisecond, total)
}

func TestNeitherAnEvenPaceNorAStallIsSlow(t *testing.T) {
	slow, _ := busy(40 * time.Millisecond).Slow()
	assert.Empty(t, slow)

	stalled := busy(10 * time.Microsecond)
	stalled.Answered(protocol.Tick(1), 500*time.Millisecond)
	slow, _ = stalled.Slow()
	assert.Empty(t, slow)
}
