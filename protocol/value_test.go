package protocol_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func value(t *testing.T, text string) protocol.Value {
	v, err := protocol.ParseValue([]byte(text))
	require.NoError(t, err, text)
	return v
}

func TestJSONIsWrittenBackAsItWasSpelled(t *testing.T) {
	for _, text := range []string{
		`null`, `true`, `false`, `""`, `"é\n\"😀"`, `"\u0085\u2028\u2029"`, `[]`, `{}`,
		`100`, `100.0`, `1e2`, `-0`, `1e999`, `9007199254740993`, `123456789012345678901234567890`,
		`{"z":[1,{"Type":null,"type":[[]]}],"a":{"b":{}}}`,
	} {
		assert.Equal(t, text, value(t, " "+text+"\r\n").String())
	}
	assert.Equal(t, "\"a\uFFFD\"", protocol.String("a\xff").String())
}

func TestParseNamesTheCause(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	value(t, nested(protocol.MaxDepth))
	for text, cause := range map[string]string{
		``:                            "no JSON value",
		`[]`:                          "not a JSON object",
		`{} {}`:                       "more text after the JSON value, at byte 4",
		`{"a":1,"b":{"c":1,"c":2}}`:   `duplicate key "c"`,
		`{'a':1}`:                     "invalid JSON at byte 2",
		`{"a":[1,]}`:                  "invalid JSON",
		`{"a":NaN}`:                   "invalid JSON at byte 6",
		`{"a":"\ud800"}`:              "surrogate",
		"{\"a\":\"\xff\"}":            "invalid UTF-8",
		`{"a":[1`:                     "unexpected EOF",
		nested(protocol.MaxDepth + 1): "nested more than 200 levels",
	} {
		_, err := protocol.ParseObject([]byte(text))
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestWholeNumbersCountByValue(t *testing.T) {
	for text, want := range map[string]int64{
		`100`: 100, `100.0`: 100, `1e2`: 100, `-0`: 0, `-3`: -3,
		`1.5`: -1, `1e19`: -1, `1e999`: -1, `"100"`: -1, `true`: -1, `null`: -1,
	} {
		assert.Equal(t, want, value(t, text).IntOr(-1), text)
	}
	for text, want := range map[string]float64{`2`: 2, `2.5`: 2.5, `1e999`: math.Inf(1)} {
		n, ok := value(t, text).AsNumber()
		assert.True(t, ok)
		assert.Equal(t, want, n)
	}
	_, ok := protocol.String("2").AsNumber()
	assert.False(t, ok)
}

func TestNullIsAbsentButKept(t *testing.T) {
	o := sample.JSON(`{"a":null,"b":7}`)
	assert.True(t, o.Get("a").Absent() && o.Has("a"))
	assert.True(t, o.Get("c").Absent() && !o.Has("c"))
	assert.Equal(t, "default", o.Get("a").TextOr("default"))
	assert.Empty(t, o.Get("b").TextOr("default"), "a mistyped value is not an absent one")
	assert.True(t, o.Get("b").Get("inner").Absent())
	assert.Nil(t, o.Get("b").Items())
}

func TestWithCopies(t *testing.T) {
	o := sample.JSON(`{"a":1,"b":2}`)
	assert.Equal(t, `{"a":null,"b":2}`, o.With("a", protocol.Null()).String())
	assert.Equal(t, `{"a":1,"b":2,"c":true}`, o.With("c", protocol.Bool(true)).String())
	assert.Equal(t, `{"b":2}`, o.Without("a").Without("c").String())
	assert.Equal(t, `{"a":1,"b":2}`, o.String())
}

func TestValuesAreEqualOnlyIfWrittenTheSame(t *testing.T) {
	texts := []string{`1`, `1.0`, `"1"`, `null`, `true`, `[]`, `[1]`, `[2]`, `{}`, `{"a":1,"b":2}`, `{"b":2,"a":1}`}
	for _, a := range texts {
		for _, b := range texts {
			assert.Equal(t, a == b, value(t, a).Equal(value(t, b)), "%s and %s", a, b)
		}
	}
}

func TestTypesWorkWithTheStandardLibrary(t *testing.T) {
	const text = `{"V":[1.0],"M":{"Type":1,"type":"Tick"},"R":{"ok":true,"sent":1}}`
	var decoded struct {
		V protocol.Value
		M protocol.Message
		R protocol.Reply
	}
	require.NoError(t, json.Unmarshal([]byte(text), &decoded))
	assert.Equal(t, protocol.TypeTick, decoded.M.Type())
	encoded, err := json.Marshal(decoded)
	require.NoError(t, err)
	assert.Equal(t, text, string(encoded))

	encoded, err = json.Marshal([]any{protocol.Event{Type: "X", OfferID: "d"}, &protocol.View{Now: 1}})
	require.NoError(t, err)
	assert.Equal(t, `[{"type":"X","offer_id":"d"},{"now":1,"net":{}}]`, string(encoded))
}
