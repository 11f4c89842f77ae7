package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestItWritesMissingCasesAndKeepsTheRest(t *testing.T) {
	testenv.Long(t)
	if testing.Short() {
		t.Skip("it searches for cases")
	}
	dir := t.TempDir()
	rules := []*model.Rule{model.Lookup("value.amount"), model.Lookup("verdict.pass"), model.Lookup("terms.no_pool")}
	require.NoError(t, writeMissing(dir, protocol.V03, rules))
	cases, err := conformance.Load(dir)
	require.NoError(t, err)
	var ids []string
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	assert.Equal(t, []string{"v0.3/value.amount", "v0.3/verdict.pass.after_a_retry", "v0.3/verdict.pass.in_pool", "v0.3/verdict.pass", "v0.3/verdict.pass.later_stage"}, ids)
	conformance.Test(t, &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return model.New(w) }}, cases)

	path := filepath.Join(dir, "v0.3", "verdict.pass.json")
	kept := cases[3]
	kept.Description = "kept"
	require.NoError(t, os.WriteFile(path, kept.File(), 0o600))
	require.NoError(t, writeMissing(dir, protocol.V03, rules))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(kept.File()), string(text))
}
