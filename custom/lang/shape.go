package lang

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
)

// shape is what an expression may give, as far as its text tells. expr's own types don't say which
// field a string came from, and are lost behind ?., ?? and many functions.
type shape struct {
	open    bool              // it may be any text
	field   string            // a field with few values that it may come from, as the condition spells it
	known   []string          // the values of all such fields
	written []*ast.StringNode // the strings of the condition that it may be

	record      reflect.Type      // the struct that it may be
	keys, items *shape            // of a map; of a list or a map
	parts       map[string]*shape // of a list or a map that is written out, by index or key
	typed       bool              // it is a list or a map of the step, as it stands there
}

var anything = &shape{open: true}

// shapeOf describes a Go value whose strings have the known values, or any if there are none.
func shapeOf(t reflect.Type, field string, known []string) *shape {
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem(), field, known)
	case reflect.Struct:
		return &shape{record: t}
	case reflect.Slice:
		return &shape{typed: true, items: shapeOf(t.Elem(), field, known)}
	case reflect.Map:
		return &shape{typed: true, keys: anything, items: shapeOf(t.Elem(), "a value of "+field, known)}
	}
	if known == nil {
		return anything
	}
	return &shape{field: field, known: known}
}

func listOf(items *shape) *shape { return &shape{items: items} }

func tupleOf(items ...*shape) *shape {
	tuple := &shape{items: either(items...), parts: map[string]*shape{}}
	for i, item := range items {
		tuple.parts[strconv.Itoa(i)] = item
	}
	return tuple
}

func (s *shape) item() *shape { return s.within(s.items) }
func (s *shape) key() *shape  { return s.within(s.keys) }

func (s *shape) within(inner *shape) *shape {
	if inner == nil || s.open {
		return anything
	}
	return inner
}

// leaves is the shape of what is not a list in s, at any depth.
func (s *shape) leaves() *shape {
	if s.items == nil || s.keys != nil {
		return s
	}
	itself := *s // it may be a string too, as in ["a", ["b"]]
	itself.items, itself.parts = nil, nil
	return itself.or(s.items.leaves())
}

// either is the shape of a value that has one of the shapes.
func either(shapes ...*shape) *shape {
	var all *shape
	for _, s := range shapes {
		if all == nil {
			all = s
		} else if s != nil && s != all {
			all = all.or(s)
		}
	}
	return all
}

func (s *shape) or(other *shape) *shape {
	if s.record != nil && other.record != nil && s.record != other.record {
		return anything
	}
	both := &shape{
		open: s.open || other.open, field: cmp.Or(s.field, other.field), record: cmp.Or(s.record, other.record), known: slices.Clone(s.known),
		written: slices.Concat(s.written, other.written), keys: either(s.keys, other.keys), items: either(s.items, other.items),
	}
	for _, value := range other.known {
		if !slices.Contains(both.known, value) {
			both.known = append(both.known, value)
		}
	}
	if s.parts != nil && other.parts != nil {
		both.parts = maps.Clone(s.parts)
		for name, part := range other.parts {
			both.parts[name] = either(both.parts[name], part)
		}
	}
	return both
}

// converted is the shape of what a function of strings makes of s.
func (s *shape) converted(field string, convert func(string) string) *shape {
	if s.open || s.known == nil {
		return anything
	}
	result := &shape{field: field}
	for _, text := range s.texts() {
		result.known = append(result.known, convert(text))
	}
	return result
}

// texts lists what s may be, if it is not open.
func (s *shape) texts() []string {
	texts := slices.Clone(s.known)
	for _, text := range s.written {
		texts = append(texts, text.Value)
	}
	return texts
}
