package describe_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestAMessageLosesNothing(t *testing.T) {
	offer := protocol.Offer("d", "C", sample.Terms(protocol.V03))
	const item, steps = `item i: artifact_present(name: "log")`, "expires 5, deadline 3"
	for want, m := range map[string]protocol.Message{
		"Offer d, 100 cash | " + item + "; " + steps:                                        offer,
		"OfferSupersede d by e, 100 cash | " + item + "; " + steps:                          protocol.Supersede("d", "C", "e", sample.Terms(protocol.V03)),
		"Offer d | 7; " + steps + `; consideration.cash_sim: "1"; protocol_version: "v0.2"`: sample.With(offer, `{"obligation.checklist":[7],"consideration.cash_sim":"1","protocol_version":"v0.2"}`),

		"EscrowHold d, 1e2, payer C | ":            sample.With(protocol.Hold("d", "E", "C", 1), `{"cash_sim":1e2}`),
		"Settle d, 5, stage 2 | ":                  protocol.Settle("d", "C", 5, 2),
		"Verdict d, fail | ":                       protocol.Verdict("d", "K", "fail", 1),
		"Tick 1 | ":                                protocol.Tick(1),
		"Tick | steps: null":                       sample.JSON(`{"type":"Tick","steps":null}`),
		`(no type) | type: 1; from: ""; x: {y: 1}`: sample.JSON(`{"type":1,"from":"","x":{"y":1}}`),
	} {
		headline, details := describe.Message(m, protocol.V03)
		assert.Equal(t, want, headline+" | "+details)
	}
}

func TestNamesThatDifferLookDifferent(t *testing.T) {
	for name, want := range map[string]string{
		"C1": "C1", "é": "é", "e\u0301": `"e\u0301"`, "": `""`, "A ": `"A "`, "A\u200b": `"A\u200b"`, "\x1b[2J": `"\x1b[2J"`,
		strings.Repeat("é", 128): `"éééééééééééééééééééééééé"… (256 bytes, #e42dd2)`,
	} {
		assert.Equal(t, want, describe.Name(name))
	}
}

func TestPrintableEscapesWhatATerminalActsOn(t *testing.T) {
	assert.Equal(t, `é\x1b\a\r\n\u009b\u202e it's`, describe.Printable("é\x1b\a\r\n\u009b\u202e it's"))
}

func TestLongThingsAreCutShort(t *testing.T) {
	_, details := describe.Message(slices.Repeat(sample.JSON(`{"k":1}`), 1020), protocol.V03)
	assert.Equal(t, strings.Repeat("k: 1; ", 20)+"… and 1,000 more fields", details)
	assert.Equal(t, "a, b, c, … (7 in all), g", describe.Names(strings.Split("abcdefg", "")))
	assert.Equal(t, "111111111111111111111111… (50 digits)", describe.Value(sample.JSON(`{"n":`+strings.Repeat("1", 50)+`}`).Get("n")))
	assert.Equal(t, "1 message, 1,002,003 messages", describe.Count(1, "message")+", "+describe.Count(1_002_003, "message"))
}

func TestReplies(t *testing.T) {
	reply := sample.Forge(&protocol.Reply{}, `{"view":{"checklist":["j","i"],"stages":1,"held":{"C":5},"paid":0,"stage":1},"events":[
		{"type":"Closed","offer_id":"d"}, {"type":"BreachNotice","offer_id":"e","role":"A","mode":"fail"}, {"type":"x\n","offer_id":"e"}]}`)
	assert.Equal(t, `closes as no state; e: breach A:fail by nobody; an event of type "x\n"`, describe.Events(reply.Events, "d"))
	assert.Equal(t, []string{"checklist [i, j]", "stages 1", "held {C 5}", "paid 0", "stage 1", "no due"}, describe.View(reply.View))
	for fields, want := range map[string]string{
		`{}`: "rejected", `{"ok":true}`: "accepted", `{"error.code":"a\n"}`: `rejected with a\n`, `{"ok":true,"error":{"kind":"K","code":"c"}}`: "accepted with K/c",
	} {
		assert.Equal(t, want, describe.Decision(sample.Forge(reply, fields)))
	}
}
