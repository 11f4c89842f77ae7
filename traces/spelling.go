package traces

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/protocol"
)

// parseLine reads one object of a file. A message keeps its escapes and white space, since a failure may depend on them.
func parseLine(raw []byte) (protocol.Object, error) {
	o, err := protocol.ParseObject(raw)
	if err != nil || o.Type() == protocol.TypeInit || isCase(o) || !maybeRespelled(raw) {
		return o, err
	}
	if _, isRecord := o.Get("message").AsObject(); !isRecord || !o.Get("type").Absent() {
		return protocol.ParseAsWritten(raw)
	}
	text := fieldText(raw, "message")
	if !maybeRespelled(text) {
		return o, nil
	}
	m, err := protocol.ParseAsWritten(text)
	return o.With("message", m.Value()), err
}

// maybeRespelled spares most lines a second reading.
func maybeRespelled(text []byte) bool {
	for _, c := range text {
		if c <= ' ' || c == '\\' || c > '~' {
			return true
		}
	}
	return false
}

// fieldText returns a field of a valid object, as it is written.
func fieldText(object []byte, key string) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object))
	_, err := decoder.ReadToken()
	for err == nil {
		name, _ := decoder.ReadToken() // an error comes back on the next read
		found := name.Kind() == '"' && name.String() == key
		var value []byte
		value, err = decoder.ReadValue()
		if found {
			return value
		}
	}
	return nil
}
