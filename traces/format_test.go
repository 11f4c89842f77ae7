package traces_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// The file is frozen: users have stored traces like it. Never change it to make this pass.
const frozen = "testdata/format1.jsonl"

func TestFormat1KeepsOpening(t *testing.T) {
	all, err := traces.Load(frozen, "")
	require.NoError(t, err)
	require.Len(t, all, 2)

	first, history := all[0], all[1]
	assert.Equal(t, protocol.Init{Version: protocol.V02, Funds: map[string]int64{"C1": 100}}, first.Init)
	assert.Equal(t, traces.Meta{Rule: "deal.known", Property: "ordering", Target: "./engine --fast", Seed: 7}, first.Meta)
	assert.Equal(t, protocol.Profile{
		Reports: []protocol.ReplyField{"state", "error.code"}, Omits: []protocol.Feature{"pool"}, Name: "engine", Version: "1.0", Language: "C",
	}, first.Profile)
	assert.Equal(t, []traces.Step{
		{Line: 2, Message: sample.JSON(`{"type":"Tick","steps":2.0,"Unlisted":[null]}`)},
		{
			Line: 3, Message: protocol.Accept("d1", "A"),
			Reply: sample.Forge(&protocol.Reply{}, `{"state":"Proposed","sent":[]}`), Twin: sample.Forge(&protocol.Reply{OK: true}, `{}`),
		},
		{Line: 4, Message: sample.JSON(`{"type":7}`), Fault: &protocol.Fault{Kind: protocol.Hang, Detail: "no reply", Log: "one\ntwo"}},
	}, first.Steps)
	assert.True(t, first.Recorded() && !first.Concurrent())

	assert.True(t, history.Concurrent())
	assert.Equal(t, &traces.Call{Client: 2, Start: 17, Return: 21}, history.Steps[0].Call)
	assert.Equal(t, traces.Step{Line: 7, Message: protocol.Query(""), Call: &traces.Call{Start: 18}}, history.Steps[1])
}

func TestSaveWritesFormat1(t *testing.T) {
	all, err := traces.Load(frozen, "")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "new", "copy.jsonl")
	require.NoError(t, traces.Save(path, all...))
	want, err := os.ReadFile(frozen)
	require.NoError(t, err)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}
