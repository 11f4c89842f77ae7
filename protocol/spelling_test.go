package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func asWritten(t *testing.T, text string) protocol.Object {
	o, err := protocol.ParseAsWritten([]byte(text))
	require.NoError(t, err, text)
	return o
}

func TestAMessageKeepsItsSpelling(t *testing.T) {
	for _, text := range []string{
		"{\"type\":\"Query\",\"offer_id\":\"a\u2028b\"}",
		`{ "\u0074ype" :"Query",  "offer_id":"a\u0061\/\uD83D\ude00", "x":[ 1.0 ,{ } ] }`,
		`{"steps": 1, "from": "\\"}`,
	} {
		m := asWritten(t, text)
		assert.Equal(t, text, string(m.AppendJSON(nil)))
		plain, wasSpelled := m.Plain()
		assert.True(t, wasSpelled)
		assert.True(t, plain.Equal(m))
		assert.Equal(t, value(t, text).String(), string(plain.AppendJSON(nil)))
		assert.Equal(t, plain.String(), m.String())
	}
	_, wasSpelled := asWritten(t, `{"type":"a b\n"}`).Plain()
	assert.False(t, wasSpelled)
}

func TestAnEditedMessageIsWrittenInTheSameManner(t *testing.T) {
	m := asWritten(t, "{\"type\": \"Query\", \"offer_id\": \"\\u00e9\u2028\\ud83d\\ude00\", \"\\u006e\": 1}")
	m = m.With("offer_id", protocol.String("n\U0001F600\u2028\"\u00e9")).With("n", protocol.Int(2))
	assert.Equal(t, "{\"type\": \"Query\", \"offer_id\": \"n\\ud83d\\ude00\u2028\\\"\\u00e9\", \"\\u006e\": 2}", string(m.AppendJSON(nil)))
}

func TestAMessageOfSeveralLinesIsWrittenOnOne(t *testing.T) {
	m := asWritten(t, "{\r\n  \"type\": \"a \\u0062\",\n  \"x\": [\n  ]\n}\n")
	assert.Equal(t, `{"type":"a \u0062","x":[]}`, string(m.AppendJSON(nil)))
}
