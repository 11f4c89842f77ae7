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
	Element bool   // it is an element of a list, not a field
	Depth   int    // 0 for a field of the message itself
}

// Rewrite returns a node's replacement and true, or [Keep].
type Rewrite func(Node) (protocol.Value, bool)

// Keep is what a [Rewrite] returns to leave a node in place, and look inside it.
func Keep() (protocol.Value, bool) { return protocol.Value{}, false }

// Removed is the replacement that removes a node.
func Removed() protocol.Value { return protocol.Value{} }

// Map rewrites a message from the outside in. It shares all that doesn't change.
func Map(m protocol.Message, rewrite Rewrite) protocol.Message {
	out, _ := mapObject(m, 0, rewrite)
	return out
}

// Walk visits every node of a message, from the outside in.
func Walk(m protocol.Message, visit func(Node)) {
	Map(m, func(n Node) (protocol.Value, bool) {
		visit(n)
		return Keep()
	})
}

// Size counts a message's nodes.
func Size(m protocol.Message) (nodes int) {
	Walk(m, func(Node) { nodes++ })
	return nodes
}

// MapNth rewrites only the node that [Walk] visits after n others.
func MapNth(m protocol.Message, n int, rewrite func(Node) protocol.Value) protocol.Message {
	index := -1
	return Map(m, func(node Node) (protocol.Value, bool) {
		index++
		if index != n {
			return Keep()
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

// mapNode and mapObject report whether anything changed. They copy a list or an object only at its first change.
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
		if v, changed := mapNode(Node{Value: item, Key: n.Key, Element: true, Depth: n.Depth + 1}, rewrite); changed {
			if out == nil {
				out = slices.Clone(items)
			}
			out[i] = v
		}
	}
	if out == nil {
		return n.Value, false
	}
	return protocol.List(slices.DeleteFunc(out, isRemoved)...), true
}

func mapObject(o protocol.Object, depth int, rewrite Rewrite) (protocol.Object, bool) {
	var out protocol.Object
	for i, field := range o {
		if v, changed := mapNode(Node{Value: field.Value, Key: field.Key, Depth: depth}, rewrite); changed {
			if out == nil {
				out = slices.Clone(o)
			}
			out[i].Value = v
		}
	}
	if out == nil {
		return o, false
	}
	return slices.DeleteFunc(out, func(f protocol.Field) bool { return isRemoved(f.Value) }), true
}

func isRemoved(v protocol.Value) bool { return v.Equal(Removed()) }
