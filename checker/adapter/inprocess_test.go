package adapter_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

func TestAPanicShowsOnlyTheEnginesStack(t *testing.T) {
	target := &adapter.InProcess{New: func(protocol.Init) protocol.Engine { return unfinishedEngine{} }}
	_, _, err := protocol.Play(target, emptyWorld, []protocol.Message{protocol.Query("")})
	fault := requireFault(t, err, protocol.Crash)
	assert.Regexp(t, `^\S+unfinishedEngine.Handle`, fault.Log)
	assert.NotContains(t, fault.Log, "InProcess")
}

func TestAnEngineThatCannotBeMadeHasFailedNoCheck(t *testing.T) {
	_, err := (&adapter.InProcess{New: func(protocol.Init) protocol.Engine { panic("no database") }}).Init(emptyWorld)
	require.ErrorContains(t, err, "making an engine panicked: no database")
	assert.NotErrorAs(t, err, new(*protocol.Fault))
}
