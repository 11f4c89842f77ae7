// Package tree walks and rewrites messages at any depth.
package tree

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Node is a value inside a message, and where it stands.
type Node struct {
	Value   protocol.Value
	Key     string // its field's key or, for an element, its list's
	Element bool
	Depth   int // 0 for a field of the message itself
}

// Rewrite returns a node's replacement and true, or false to look inside it.
// The zero Value removes the node.
type Rewrite func(Node) (protocol.Value, bool)

// Map rewrites a message from the outside in. It shares all that doesn't change.
func Map(m protocol.Message, rewrite Rewrite) protocol.Message {
	out, _ := mapObject(m, 0, rewrite)
	return out
}

// Walk visits every node of a message, from the outside in.
func Walk(m protocol.Message, visit func(Node)) {
	Map(m, func(n Node) (protocol.Value, bool) {
		visit(n)
		return protocol.Value{}, false
	})
}

// Size counts a message's nodes.
func Size(m protocol.Message) (nodes int) {
	Walk(m, func(Node) { nodes++ })
	return nodes
}

// MapNth rewrites only the node that [Walk] visits after n others.
func MapNth(m protocol.Message, n int, rewrite func(Node) protocol.Value) protocol.Message {
	return Map(m, func(node Node) (protocol.Value, bool) {
		if n--; n != -1 {
			return protocol.Value{}, false
		}
		return rewrite(node), true
	})
}

// Set returns the object with the value at the path of keys, creating objects on the way.
func Set(o protocol.Object, v protocol.Value, path ...string) protocol.Object {
	if len(path) > 1 {
		inner, _ := o.Get(path[0]).AsObject()
		v = Set(inner, v, path[1:]...).Value()
	}
	return o.With(path[0], v)
}

func mapNode(n Node, rewrite Rewrite) (protocol.Value, bool) {
	if v, replaced := rewrite(n); replaced {
		return v, true
	}
	if o, ok := n.Value.AsObject(); ok {
		if out, changed := mapObject(o, n.Depth+1, rewrite); changed {
			return out.Value(), true
		}
	}
	items := n.Value.Items()
	var out []protocol.Value
	for i, item := range items {
		if v, changed := mapNode(Node{item, n.Key, true, n.Depth + 1}, rewrite); changed {
			if out == nil {
				out = slices.Clone(items)
			}
			out[i] = v
		}
	}
	if out == nil {
		return n.Value, false
	}
	return protocol.List(slices.DeleteFunc(out, removed)...), true
}

func mapObject(o protocol.Object, depth int, rewrite Rewrite) (protocol.Object, bool) {
	var out protocol.Object
	for i, field := range o {
		if v, changed := mapNode(Node{field.Value, field.Key, false, depth}, rewrite); changed {
			if out == nil {
				out = slices.Clone(o)
			}
			out[i].Value = v
		}
	}
	if out == nil {
		return o, false
	}
	return slices.DeleteFunc(out, func(f protocol.Field) bool { return removed(f.Value) }), true
}

func removed(v protocol.Value) bool { return v.Equal(protocol.Value{}) }
