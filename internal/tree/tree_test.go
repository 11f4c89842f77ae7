package tree_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

const text = `{"a":[1,{"b":null}],"c":2}`

func TestWalkGoesFromTheOutsideIn(t *testing.T) {
	var nodes []string
	tree.Walk(sample.JSON(text), func(n tree.Node) {
		nodes = append(nodes, fmt.Sprintf("%d %s %t %s", n.Depth, n.Key, n.Element, n.Value))
	})
	assert.Equal(t, []string{`0 a false [1,{"b":null}]`, "1 a true 1", `1 a true {"b":null}`, "2 b false null", "0 c false 2"}, nodes)
	assert.Equal(t, len(nodes), tree.Size(sample.JSON(text)))
}

func TestRewritingLeavesTheOriginal(t *testing.T) {
	m := sample.JSON(text)
	for n, want := range []string{`{"c":2}`, `{"a":[{"b":null}],"c":2}`, `{"a":[1],"c":2}`, `{"a":[1,{}],"c":2}`, `{"a":[1,{"b":null}]}`, text} {
		assert.Equal(t, want, tree.MapNth(m, n, func(tree.Node) protocol.Value { return protocol.Value{} }).String())
	}
	nulled := tree.Map(m, func(n tree.Node) (protocol.Value, bool) { return protocol.Null(), n.Value.IntOr(0) > 0 })
	assert.Equal(t, `{"a":[null,{"b":null}],"c":null}`, nulled.String())
	assert.Equal(t, `{"a":[1,{"b":null}],"c":{"d":{"e":3}}}`, tree.Set(m, protocol.Int(3), "c", "d", "e").String())
	assert.Equal(t, text, m.String())
}
