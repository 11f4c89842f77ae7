package textfile

import (
	"cmp"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/dealverify/dealverify/protocol"
)

// maxYAMLValues bounds a YAML document with its aliases expanded.
const maxYAMLValues = 1_000_000

// yamlTree turns YAML into JSON values.
type yamlTree struct{ values, bytes int }

func (y *yamlTree) value(n *yaml.Node, depth int) (protocol.Value, error) {
	if y.values++; y.values > maxYAMLValues {
		return protocol.Value{}, fmt.Errorf("line %d: more than %d values, with aliases expanded", n.Line, maxYAMLValues)
	}
	if y.bytes += len(n.Value); y.bytes > MaxSize {
		return protocol.Value{}, fmt.Errorf("line %d: more than %d MiB of text, with aliases expanded", n.Line, MaxSize>>20)
	}
	if depth > protocol.MaxDepth {
		return protocol.Value{}, fmt.Errorf("line %d: nested more than %d levels deep", n.Line, protocol.MaxDepth)
	}
	switch n.Kind {
	case yaml.AliasNode:
		return y.value(n.Alias, depth+1)
	case yaml.MappingNode:
		return y.mapping(n, depth)
	case yaml.SequenceNode:
		items := make([]protocol.Value, len(n.Content))
		for i, child := range n.Content {
			var err error
			if items[i], err = y.value(child, depth+1); err != nil {
				return protocol.Value{}, err
			}
		}
		return protocol.List(items...), nil
	}
	return scalar(n)
}

func (y *yamlTree) mapping(n *yaml.Node, depth int) (protocol.Value, error) {
	var own protocol.Object
	var merged []protocol.Value
	seen := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key := cmp.Or(n.Content[i].Alias, n.Content[i])
		y.bytes += len(key.Value)
		v, err := y.value(n.Content[i+1], depth+1)
		switch {
		case err != nil:
			return v, err
		case key.ShortTag() == "!!merge":
			merged = append(append(merged, v), v.Items()...)
		case key.Kind != yaml.ScalarNode:
			return v, fmt.Errorf("line %d: a key must be text, not a list or an object", key.Line)
		case seen[key.Value]:
			return v, fmt.Errorf("line %d: duplicate key %q", key.Line, key.Value)
		default:
			seen[key.Value], own = true, append(own, protocol.Field{Key: key.Value, Value: v})
		}
	}
	for _, source := range merged {
		fields, _ := source.AsObject()
		for _, field := range fields {
			if !seen[field.Key] {
				seen[field.Key], own = true, append(own, field)
			}
		}
	}
	return own.Value(), nil
}

func scalar(n *yaml.Node) (protocol.Value, error) {
	var decoded any
	if err := n.Decode(&decoded); err != nil {
		return protocol.Value{}, err
	}
	switch v := decoded.(type) {
	case nil:
		return protocol.Null(), nil
	case bool:
		return protocol.Bool(v), nil
	case int:
		if len(n.Value) > 1 && n.Value[0] == '0' && v > 7 && n.Value[1] <= '9' {
			return protocol.Value{}, fmt.Errorf("line %d: %s could be octal or decimal: drop the leading 0, or quote it", n.Line, n.Value)
		}
		return protocol.Int(int64(v)), nil
	case uint64:
		return protocol.ParseValue(strconv.AppendUint(nil, v, 10))
	case float64:
		if number, err := protocol.ParseValue([]byte(n.Value)); err == nil {
			return number, nil
		}
		if number, err := protocol.ParseValue(strconv.AppendFloat(nil, v, 'g', -1, 64)); err == nil {
			return number, nil
		}
	}
	return protocol.String(n.Value), nil
}
