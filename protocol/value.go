package protocol

import (
	"math"
	"slices"
)

// Value is one JSON value. The zero Value is a field that isn't there.
// Values share their lists and objects, so treat them as read-only.
type Value struct {
	text string // a string's content, or how a float64 was spelled
	data any    // nil, isNull, isString, bool, int64, float64, []Value or Object
}

type (
	isNull   struct{}
	isString struct{ spelling *spelling } // of the object that has it as a field, or nil
)

// Null returns the JSON null, which the protocol reads as absent.
func Null() Value { return Value{data: isNull{}} }

// String returns a JSON string.
func String(s string) Value { return Value{text: s, data: isString{}} }

// Int returns a JSON number.
func Int(n int64) Value { return Value{data: n} }

// Bool returns a JSON boolean.
func Bool(b bool) Value { return Value{data: b} }

// List returns a JSON array.
func List(items ...Value) Value { return Value{data: items} }

// Strings returns a JSON array of strings.
func Strings(items ...string) Value { return listOf(items, String) }

func listOf[T any](items []T, value func(T) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return List(values...)
}

// Absent reports whether the value is missing or null.
func (v Value) Absent() bool {
	_, null := v.data.(isNull)
	return null || v.data == nil
}

// AsString returns the value if it is a string.
func (v Value) AsString() (string, bool) {
	if _, ok := v.data.(isString); ok {
		return v.text, true
	}
	return "", false
}

// AsNumber returns the value, as an IEEE 754 double, if it is a number.
func (v Value) AsNumber() (float64, bool) {
	if n, ok := v.data.(int64); ok {
		return float64(n), true
	}
	n, ok := v.data.(float64)
	return n, ok
}

// AsBool returns the value if it is a boolean.
func (v Value) AsBool() (value, ok bool) {
	value, ok = v.data.(bool)
	return value, ok
}

// AsList returns the value if it is an array.
func (v Value) AsList() ([]Value, bool) {
	items, ok := v.data.([]Value)
	return items, ok
}

// AsObject returns the value if it is an object.
func (v Value) AsObject() (Object, bool) {
	o, ok := v.data.(Object)
	return o, ok
}

// AsInt returns the value if it is a whole number that fits, however it is spelled.
func (v Value) AsInt() (int64, bool) {
	if n, ok := v.data.(int64); ok {
		return n, true
	}
	n, ok := v.data.(float64)
	if !ok || n != math.Trunc(n) || math.Abs(n) >= 1<<63 {
		return 0, false
	}
	return int64(n), true
}

// Text returns the value if it is a string, and "" otherwise.
func (v Value) Text() string {
	s, _ := v.AsString()
	return s
}

// TextOr is [Value.Text], with a default for an absent value.
func (v Value) TextOr(fallback string) string {
	if v.Absent() {
		return fallback
	}
	return v.Text()
}

// IntOr returns the value if it is a whole number, and the fallback otherwise.
func (v Value) IntOr(fallback int64) int64 {
	if n, ok := v.AsInt(); ok {
		return n
	}
	return fallback
}

// Items returns the value if it is an array, and nil otherwise.
func (v Value) Items() []Value {
	items, _ := v.AsList()
	return items
}

// Get returns a field of the value; it is absent unless the value is an object that has it.
func (v Value) Get(key string) Value {
	o, _ := v.AsObject()
	return o.Get(key)
}

// Equal reports whether both values are written the same way, escapes and white space aside.
func (v Value) Equal(w Value) bool {
	switch data := v.data.(type) {
	case []Value:
		other, ok := w.AsList()
		return ok && slices.EqualFunc(data, other, Value.Equal)
	case Object:
		other, ok := w.AsObject()
		return ok && data.Equal(other)
	case isString:
		other, ok := w.AsString()
		return ok && v.text == other
	}
	return v == w
}

// Object is a JSON object that keeps the order of its fields.
type Object []Field

// Field is one member of an [Object].
type Field struct {
	Key   string
	Value Value
}

// Value returns the object as a JSON value.
func (o Object) Value() Value { return Value{data: o} }

// Get returns a field, or an absent value.
func (o Object) Get(key string) Value {
	for i := range o {
		if o[i].Key == key {
			return o[i].Value
		}
	}
	return Value{}
}

// Has reports whether the object has the field, even as null.
func (o Object) Has(key string) bool { return o.Get(key).data != nil }

// With returns a copy in which the field has the value. The zero Value removes it.
func (o Object) With(key string, v Value) Object {
	out := append(make(Object, 0, len(o)+1), o...)
	i := slices.IndexFunc(o, func(f Field) bool { return f.Key == key })
	switch {
	case i >= 0 && v.data == nil:
		return slices.Delete(out, i, i+1)
	case i >= 0:
		out[i].Value = v
	case v.data != nil:
		out = append(out, Field{key, v})
	}
	return out
}

// Without returns a copy that lacks the field.
func (o Object) Without(key string) Object { return o.With(key, Value{}) }

// Equal reports whether both objects are written the same way, escapes and white space aside.
func (o Object) Equal(p Object) bool {
	return slices.EqualFunc(o, p, func(a, b Field) bool { return a.Key == b.Key && a.Value.Equal(b.Value) })
}

// add appends a field in place, unless its value is the zero Value.
func (o *Object) add(key string, v Value) {
	if v.data != nil {
		*o = append(*o, Field{key, v})
	}
}

// present makes an object, with no room to spare, of the fields whose value is not the zero Value.
func present(fields ...Field) Object {
	n := 0
	for i := range fields {
		if fields[i].Value.data != nil {
			fields[n] = fields[i]
			n++
		}
	}
	o := make(Object, n)
	copy(o, fields)
	return o
}

// optional is the value of x, or the zero Value if x is its type's zero.
func optional[T comparable](x T, value func(T) Value) Value {
	var zero T
	if x == zero {
		return Value{}
	}
	return value(x)
}
