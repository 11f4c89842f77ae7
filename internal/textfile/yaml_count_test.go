package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func valuesWithin(v protocol.Value) int {
	n := 0
	for _, item := range v.Items() {
		n += 1 + valuesWithin(item)
	}
	fields, _ := v.AsObject()
	for _, field := range fields {
		n += 1 + valuesWithin(field.Value)
	}
	return n
}

func TestValuesAreCountedAsTheParserFindsThem(t *testing.T) {
	for _, text := range []string{
		"- 1\n- 2\n-\n- - a\n  - b\n",
		"---\r\n- a\r\n- b\r\n",
		"--- [a, b]",
		"%YAML 1.1\n---\n- a\n- b\n",
		"a: 1\nb:\n- c: 2\n  d: [3, 4]\n- e\n",
		"[a, [b, c], {d: e, f: [g]}, [], h,]",
		"a: &list !!seq [1,\n  2, # 3, 4\n  5]\n",
		"# - a\n- b # c: [d, e]\n- f#g\n",
		`- "a, \" - b: [c, d]"` + "\n- 'it''s: [a,\n  b]'\n- x\n",
		"- it's [a, b\n- say \"c\n- http://d, e - f\n- [it's, 'g, h', {i: \"j, k\"}]\n",
		"- |\n  - a\n\n  b: [c, d\n  'e\n- text: >-\n    - f\n  other: [g, h]\n- i\n",
		"a: one\n  - two\n  [three, four\nb:\n  five\n  - six\nc: d\n",
	} {
		tree, err := Parse([]byte(text))
		require.NoError(t, err, text)
		values := valuesWithin(tree)
		assert.Zero(t, overfullAt([]byte(text), values), text)
		assert.NotZero(t, overfullAt([]byte(text), values-1), text)
	}
}

func TestALongListIsRefusedBeforeItIsParsed(t *testing.T) {
	const unparsable = "\n\t@"
	for text, want := range map[string]string{
		strings.Repeat("- 0\n", maxYAMLValues+1):       "line 1000001: more than 1000000 values",
		"a: [" + strings.Repeat("0,", maxYAMLValues):   "line 1: more than 1000000 values",
		"[a," + strings.Repeat("[],", maxYAMLValues+1): "(as YAML: line 1: more than 1000000 values)",
	} {
		_, err := Parse([]byte(text + unparsable))
		assert.ErrorContains(t, err, want)
	}
}
