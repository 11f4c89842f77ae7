package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestTheDialectSchemaHasExactlyTheOptions(t *testing.T) {
	document, err := Get("dialect")
	require.NoError(t, err)
	left, _ := document.Get("properties").AsObject()
	for _, option := range protocol.Options() {
		assert.True(t, !left.Get(option.Name).Get("enum").Absent() || !left.Get(option.Name).Get("type").Absent(), "%s takes anything", option.Name)
		left = left.Without(option.Name)
	}
	assert.Empty(t, left.Without("$schema").Without("format").Without("name").Without("base"))
}

func TestDialectsAgreeWithTheReader(t *testing.T) {
	valid := validator(t, "dialect")
	for seed := range sample.DrawnDialects {
		require.NoError(t, valid(sample.DialectFile(seed).String()))
		require.NoError(t, valid(sample.Dialect(seed).Object().String()))
	}
	// With any one value changed, a file is read if and only if it is valid.
	odd := []protocol.Value{{}, protocol.Null(), protocol.Int(17), protocol.String(""), protocol.String("Held"), protocol.String("a/"), protocol.List()}
	for seed := range 2 {
		file := sample.DialectFile(seed)
		for n := range tree.Size(file) {
			for _, value := range odd {
				changed := tree.MapNth(file, n, func(tree.Node) protocol.Value { return value })
				dialect, err := protocol.ReadDialect(changed, protocol.V03)
				if err == nil {
					err = model.ValidateDialect(dialect)
				}
				require.Equal(t, err == nil, valid(changed.String()) == nil, "%s: %v", changed, err)
			}
		}
	}
	for _, text := range []string{
		`{"trys":3}`, `{"format":2}`, `{"senders":{"Tick":["A"]}}`, `{"needs":{"Accept":[]}}`, `{"errors":{"verdict.pass":"E"}}`, `{"states":{"Open":"O"}}`,
		`{"closers":{"Tick":{"senders":["C"],"needs":[],"closes":"Closed:x"}}}`,
	} {
		assert.Error(t, valid(text), text)
	}
}
