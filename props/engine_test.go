package props_test

import (
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
)

func TestEngine(t *testing.T) { props.Check(t, impl.New, props.Parallel()) }

func TestCorpus(t *testing.T) { props.Replay(t, "../traces/corpus", impl.New) }
