package simulation

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// compactJSON encodes this package's own types, always to the same bytes.
func compactJSON(v any, options ...json.Options) []byte {
	text, err := json.Marshal(v, append(options, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))...)
	if err != nil {
		panic(err) // none of them has a value that JSON lacks
	}
	return text
}

func indentedJSON(v any) []byte { return append(compactJSON(v, jsontext.WithIndent("  ")), '\n') }

// canonicalJSON is the same for values that differ only in the order of keys or the spelling of numbers.
func canonicalJSON(v any) []byte {
	text := jsontext.Value(compactJSON(v))
	_ = text.Canonicalize() // if it can't, the text stays as it is
	return text
}
