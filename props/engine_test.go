package props_test

import (
	"runtime/debug"
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
)

func TestEngine(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1500)) // a search keeps little and allocates much
	props.Check(t, impl.New, props.Parallel())
}

func TestCorpus(t *testing.T) { props.Replay(t, "../traces/corpus", impl.New) }
