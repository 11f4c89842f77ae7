package llm

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/protocol"
)

// FindObject returns the last JSON object in a text that has the key. Models put prose, code fences and drafts around theirs.
func FindObject(text, key string) (found protocol.Object, err error) {
	const mostFalseStarts = 1000 // each may read to the end of the text
	for falseStarts := 0; falseStarts < mostFalseStarts; {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		text = text[start:]
		value, err := jsontext.NewDecoder(strings.NewReader(text)).ReadValue()
		if err != nil {
			if opensWith(text, key) { // the answer itself is broken, so an earlier draft must not stand in for it
				found = nil
			}
			text = text[1:]
			falseStarts++
			continue
		}
		if object, err := protocol.ParseObject(value); err == nil && object.Has(key) {
			found = object
		}
		text = text[len(value):]
	}
	if found == nil {
		return nil, fmt.Errorf("it holds no well-formed JSON object with the key %q", key)
	}
	return found, nil
}

func opensWith(object, key string) bool {
	return strings.HasPrefix(strings.TrimSpace(object[1:]), `"`+key+`"`)
}
