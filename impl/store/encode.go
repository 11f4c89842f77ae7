package store

import (
	"slices"
	"unicode/utf8"

	"github.com/dealverify/dealverify/protocol"
)

// asLogged returns the message as a replay would read it, and its JSON. One built
// in Go may have invalid Unicode, duplicate keys or too much depth, and the
// engine must never act on what the log cannot give back.
func asLogged(m protocol.Message) (protocol.Message, []byte, error) {
	var scratch [512]byte
	text := slices.Clone(m.AppendJSON(scratch[:0]))
	if objectSurvivesJSON(m, 1) {
		return m, text, nil
	}
	m, err := protocol.ParseObject(text)
	return m, text, err
}

// maxComparedKeys bounds the search for duplicates, which is quadratic.
const maxComparedKeys = 32

// objectSurvivesJSON saves parsing the usual message again. When in doubt it says no.
func objectSurvivesJSON(o protocol.Object, depth int) bool {
	if len(o) > maxComparedKeys {
		return false
	}
	for i, field := range o {
		duplicate := slices.ContainsFunc(o[:i], func(earlier protocol.Field) bool { return earlier.Key == field.Key })
		if duplicate || !utf8.ValidString(field.Key) || !survivesJSON(field.Value, depth+1) {
			return false
		}
	}
	return true
}

func survivesJSON(v protocol.Value, depth int) bool {
	if depth > protocol.MaxDepth {
		return false
	}
	if o, isObject := v.AsObject(); isObject {
		return objectSurvivesJSON(o, depth)
	}
	for _, item := range v.Items() {
		if !survivesJSON(item, depth+1) {
			return false
		}
	}
	return utf8.ValidString(v.Text())
}
