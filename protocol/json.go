package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply a JSON value may nest. The protocol itself needs 5 levels.
const MaxDepth = 200

// ParseValue reads exactly one JSON value. It refuses duplicate keys and invalid
// Unicode, and keeps the spelling of numbers, so that 100.0 is written back as 100.0.
func ParseValue(data []byte) (Value, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.input = *bytes.NewBuffer(data)
	p.decoder.Reset(&p.input)
	p.fields = p.fields[:0]
	v, err := p.value()
	if errors.Is(err, io.EOF) {
		return Value{}, errors.New("no JSON value")
	}
	if err != nil {
		return Value{}, plainSyntaxError(err)
	}
	if rest := bytes.TrimLeft(data[p.decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Value{}, fmt.Errorf("more text after the JSON value, at byte %d", len(data)-len(rest)+1)
	}
	return v, nil
}

// ParseObject reads exactly one JSON object, such as a [Message].
func ParseObject(data []byte) (Object, error) {
	v, err := ParseValue(data)
	if err != nil {
		return nil, err
	}
	o, ok := v.AsObject()
	if !ok {
		return nil, errors.New("not a JSON object")
	}
	return o, nil
}

func plainSyntaxError(err error) error {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return err
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("duplicate key %q", syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
}

type parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	fields  []Field // the open objects' fields, so that each object is allocated once
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) value() (Value, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	if p.decoder.StackDepth() > MaxDepth {
		return Value{}, fmt.Errorf("JSON nested more than %d levels deep", MaxDepth)
	}
	switch token.Kind() {
	case '"':
		return String(token.String()), nil
	case '0':
		return number(token.String()), nil
	case 't', 'f':
		return Bool(token.Bool()), nil
	case '[':
		return p.list()
	case '{':
		return p.object()
	}
	return Null(), nil
}

// listChunk is how many items of a long list are gathered at a time. Growing one slice would allocate five times its size.
const listChunk = 4096

func (p *parser) list() (Value, error) {
	var items []Value
	var full [][]Value
	for p.decoder.PeekKind() != ']' {
		item, err := p.value()
		if err != nil {
			return Value{}, err
		}
		if len(items) == listChunk {
			full, items = append(full, items), make([]Value, 0, listChunk)
		}
		items = append(items, item)
	}
	if full != nil {
		items = slices.Concat(append(full, items)...)
	}
	_, err := p.decoder.ReadToken()
	return List(items...), err
}

func (p *parser) object() (Value, error) {
	start := len(p.fields)
	for {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return Value{}, err
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		v, err := p.value()
		if err != nil {
			return Value{}, err
		}
		p.fields = append(p.fields, Field{key, v})
	}
	o := append(make(Object, 0, len(p.fields)-start), p.fields[start:]...)
	p.fields = p.fields[:start]
	return o.Value(), nil
}

func number(literal string) Value {
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil && literal != "-0" {
		return Int(n)
	}
	f, _ := strconv.ParseFloat(literal, 64) // out of range reads as infinity
	return Value{text: literal, data: f}
}

// AppendJSON appends the value as compact JSON.
func (v Value) AppendJSON(dst []byte) []byte {
	switch data := v.data.(type) {
	case isString:
		return appendString(dst, v.text)
	case int64:
		return strconv.AppendInt(dst, data, 10)
	case float64:
		return append(dst, v.text...)
	case bool:
		return strconv.AppendBool(dst, data)
	case Object:
		return data.AppendJSON(dst)
	case []Value:
		dst = append(dst, '[')
		for i, item := range data {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.AppendJSON(dst)
		}
		return append(dst, ']')
	}
	return append(dst, "null"...)
}

// AppendJSON appends the object as compact JSON or, if it comes from [ParseAsWritten], as it was written.
func (o Object) AppendJSON(dst []byte) []byte {
	for i := range o {
		if s := o[i].spelling(); s != nil {
			return s.respell(o.appendPlain(dst), len(dst))
		}
	}
	return o.appendPlain(dst)
}

func (o Object) appendPlain(dst []byte) []byte {
	dst = append(dst, '{')
	for i, field := range o {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendString(dst, field.Key), ':')
		dst = field.Value.AppendJSON(dst)
	}
	return append(dst, '}')
}

// Some line readers take these characters for line ends, so they are written as escapes.
var lineSeparators = [][2]string{{"\u0085", `\u0085`}, {"\u2028", `\u2028`}, {"\u2029", `\u2029`}}

func appendString(dst []byte, s string) []byte {
	start := len(dst)
	dst, _ = jsontext.AppendQuote(dst, s) // invalid UTF-8 becomes U+FFFD
	if !hasMultibyte(s) {
		return dst
	}
	for _, separator := range lineSeparators {
		dst = append(dst[:start], bytes.ReplaceAll(dst[start:], []byte(separator[0]), []byte(separator[1]))...)
	}
	return dst
}

func hasMultibyte(s string) bool {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return true
		}
	}
	return false
}

// String returns the value as JSON.
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// String returns the object as compact JSON, however it was written.
func (o Object) String() string { return string(o.appendPlain(nil)) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) { return o.AppendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseValue(data)
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) (err error) {
	*o, err = ParseObject(data)
	return err
}
