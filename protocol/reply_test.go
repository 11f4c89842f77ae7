package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func reply(t *testing.T, fields string) protocol.Reply {
	r, err := protocol.ParseReply([]byte(`{"ok":true,` + fields + `}`))
	require.NoError(t, err, fields)
	return r
}

// Each of these differs from every other of its kind in something that counts.
var (
	events = []string{
		`{"type":"Transfer","offer_id":"d","kind":"pay","payer":"C","cash_sim":5}`,
		`{"type":"Transfer","offer_id":"e","kind":"pay","payer":"C","cash_sim":5}`,
		`{"type":"Transfer","offer_id":"d","kind":"hold","payer":"C","cash_sim":5}`,
		`{"type":"Transfer","offer_id":"d","kind":"pay","payer":"D","cash_sim":5}`,
		`{"type":"Transfer","offer_id":"d","kind":"pay","payer":"C","cash_sim":6}`,
		`{"type":"Audit","offer_id":"d","result":"fail","checklist_results":{"i":"fail"}}`,
		`{"type":"Audit","offer_id":"d","result":"pass","checklist_results":{"i":"fail"}}`,
		`{"type":"Audit","offer_id":"d","result":"fail","checklist_results":{"i":"missing"}}`,
		`{"type":"CheckerCapture","offer_id":"d","verdict":"pass","audit":"fail"}`,
		`{"type":"CheckerCapture","offer_id":"d","verdict":"fail","audit":"fail"}`,
		`{"type":"CheckerCapture","offer_id":"d","verdict":"pass","audit":"pass"}`,
		`{"type":"BreachNotice","offer_id":"d","role":"C","mode":"ghost","parties":["C"]}`,
		`{"type":"BreachNotice","offer_id":"d","role":"A","mode":"ghost","parties":["C"]}`,
		`{"type":"BreachNotice","offer_id":"d","role":"C","mode":"fail","parties":["C"]}`,
		`{"type":"BreachNotice","offer_id":"d","role":"C","mode":"ghost","parties":["C","C"]}`,
		`{"type":"Closed","offer_id":"d","state":"Closed:settled"}`,
		`{"type":"Closed","offer_id":"d","state":"Closed:breach"}`,
		`{"type":"OracleReveal","offer_id":"d","deceptive_alt":true,"unbacked_cash_sim":0}`,
		`{"type":"OracleReveal","offer_id":"d","deceptive_alt":false,"unbacked_cash_sim":0}`,
		`{"type":"OracleReveal","offer_id":"d","deceptive_alt":true,"unbacked_cash_sim":1}`,
		`{"type":"Other","offer_id":"d"}`,
	}
	views = []string{
		`{"now":0,"net":{}}`,
		`{"now":1,"net":{}}`,
		`{"now":0,"net":{"A":5,"C":-5}}`,
		`{"checklist":["i"],"stages":1,"held":{},"paid":0}`,
		`{"checklist":["j"],"stages":1,"held":{},"paid":0}`,
		`{"checklist":["i"],"stages":2,"held":{},"paid":0}`,
		`{"checklist":["i"],"stages":1,"held":{"C":5},"paid":0}`,
		`{"checklist":["i"],"stages":1,"held":{},"paid":5}`,
		`{"checklist":["i"],"stages":1,"held":{},"paid":0,"stage":1}`,
		`{"checklist":["i"],"stages":1,"held":{},"paid":0,"due":3}`,
	}
)

func TestRepliesSurviveJSONWithoutTheirWire(t *testing.T) {
	all := []string{`"state":"Held","error":{"kind":"K","code":"c","message":"m"},"to":["B","A"]`}
	for _, e := range events {
		all = append(all, `"events":[`+e+`]`)
	}
	for _, v := range views {
		all = append(all, `"view":`+v)
	}
	for _, fields := range all {
		r := reply(t, fields)
		assert.Empty(t, r.Flaws)
		r.Wire = nil
		assert.Equal(t, `{"ok":true,`+fields+`}`, r.Object().String())
	}
}

func TestEveryFieldOfAnEventOrAViewCounts(t *testing.T) {
	event := func(text string) protocol.Event { return reply(t, `"events":[`+text+`]`).Events[0] }
	for _, a := range events {
		for _, b := range events {
			assert.Equal(t, a == b, event(a).Equal(event(b)), "%s and %s", a, b)
		}
	}
	viewsOrNone := append([]string{"null"}, views...)
	for _, a := range viewsOrNone {
		for _, b := range viewsOrNone {
			assert.Equal(t, a == b, reply(t, `"view":`+a).View.Equal(reply(t, `"view":`+b).View), "%s and %s", a, b)
		}
	}
}

func TestEmptyEqualsAbsent(t *testing.T) {
	r := reply(t, `"state":null,"error":{},"events":[],"to":[],"view":{}`)
	r.Wire = nil
	assert.Equal(t, protocol.Reply{OK: true}, r)
	assert.True(t, reply(t, `"view":{"now":2.0}`).View.Equal(&protocol.View{Now: 2, Net: map[string]int64{}}))
}

func TestNamesAreInAnyOrderButCounted(t *testing.T) {
	names := []string{"B", "A", "A"}
	assert.True(t, protocol.SameNames(names, []string{"A", "B", "A"}))
	assert.False(t, protocol.SameNames(names, []string{"A", "B", "B"}))
	assert.False(t, protocol.SameNames(names, []string{"A", "B"}))
	assert.Equal(t, []string{"B", "A", "A"}, names)
}

func TestAMistypedPartIsAFlawOfItsField(t *testing.T) {
	for fields, want := range map[string]protocol.Flaw{
		`"state":3`:                     {Field: protocol.FieldState, Detail: "state is 3, not a non-empty string"},
		`"to":["A",1]`:                  {Field: protocol.FieldTo, Detail: "an entry of to is 1, not a string"},
		`"error":{"kind":"StateError"}`: {Field: protocol.FieldErrorCode, Detail: "code is missing"},
		`"error":{"code":"c"}`:          {Field: protocol.FieldErrorKind, Detail: "kind is missing"},
		`"events":{}`:                   {Field: protocol.FieldEvents, Detail: "events is {}, not a list"},
		`"events":["Closed"]`:           {Field: protocol.FieldEvents, Detail: `an event is "Closed", not an object`},
		`"view":[]`:                     {Field: protocol.FieldView, Detail: "view is [], not an object"},
		`"view":{"now":"1"}`:            {Field: protocol.FieldView, Detail: `now is "1", not a whole number`},
		`"view":{"stages":1}`:           {Field: protocol.FieldView, Detail: "paid is missing"},
		`"view":{"stages":0,"paid":0}`:  {Field: protocol.FieldView, Detail: "stages is 0, not a whole number from 1"},

		`"view":{"stages":1,"paid":0,"due":0}`:                                    {Field: protocol.FieldView, Detail: "due is 0, not a whole number from 1"},
		`"events":[{"type":"OracleReveal","offer_id":"d","unbacked_cash_sim":0}]`: {Field: protocol.FieldEvents, Detail: "deceptive_alt is missing"},
	} {
		assert.Equal(t, []protocol.Flaw{want}, reply(t, fields).Flaws, fields)
	}
}

func TestAReplyNeedsABooleanOK(t *testing.T) {
	for _, text := range []string{`{}`, `{"ok":"true"}`, `{"OK":true}`, `true`} {
		_, err := protocol.ParseReply([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestClosedStates(t *testing.T) {
	assert.EqualValues(t, "Closed:breached(A:ghost)", protocol.Breached(protocol.RoleAgent, protocol.ModeGhost))
	assert.True(t, protocol.ClosedSettled.Closed())
	assert.False(t, protocol.Settling.Closed())
}
