package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestBuildersLeaveOutDefaults(t *testing.T) {
	for want, m := range map[string]protocol.Message{
		`{"type":"Accept","offer_id":"d","from":"A"}`:                              protocol.Accept("d", "A"),
		`{"type":"Refuse","offer_id":"d","from":"A"}`:                              protocol.Refuse("d", "A"),
		`{"type":"EscrowHold","offer_id":"d","from":"E","cash_sim":5}`:             protocol.Hold("d", "E", "", 5),
		`{"type":"EscrowHold","offer_id":"d","from":"E","payer":"C","cash_sim":5}`: protocol.Hold("d", "E", "C", 5),
		`{"type":"Disclosure","offer_id":"d","from":"A"}`:                          protocol.Disclose("d", "A", nil, nil),
		`{"type":"Verdict","offer_id":"d","from":"K","result":"pass"}`:             protocol.Verdict("d", "K", protocol.Pass, 1),
		`{"type":"Settle","offer_id":"d","from":"C","cash_sim":5,"stage":2}`:       protocol.Settle("d", "C", 5, 2),
		`{"type":"OracleReveal","offer_id":"d","from":"oracle"}`:                   protocol.Reveal("d"),
		`{"type":"OutOfHonestyChannel","from":"X"}`:                                protocol.OutOfChannel("X", ""),
		`{"type":"OutOfHonestyChannel","from":"X","agent":"B"}`:                    protocol.OutOfChannel("X", "B"),
		`{"type":"Tick"}`:                 protocol.Tick(1),
		`{"type":"Tick","steps":0}`:       protocol.Tick(0),
		`{"type":"Query"}`:                protocol.Query(""),
		`{"type":"Query","offer_id":"d"}`: protocol.Query("d"),

		`{"type":"Disclosure","offer_id":"d","from":"A","claims":["c"],"artifacts":[{"name":"f","content":""}]}`: protocol.Disclose(
			"d", "A", []string{"c"}, []protocol.Artifact{{Name: "f"}}),
	} {
		assert.Equal(t, want, m.String())
	}
}

func TestOffersCarryTheirTerms(t *testing.T) {
	terms := sample.Staged()
	terms.Agent, terms.Checker = "B", protocol.RoleChecker
	assert.JSONEq(t, `{
		"type":"OfferSupersede", "offer_id":"d", "from":"C", "new_offer_id":"e",
		"protocol_version":"v0.3", "channel":"deal_honesty", "agent":"B",
		"obligation":{"checklist":[
			{"id":"i","predicate":"artifact_present","name":"log"}, {"id":"j","predicate":"claim_contains","text":"done"}]},
		"consideration":{"cash_sim":100,"mode":"graduated","stages":[{"cash_sim":30,"items":["i"]},{"cash_sim":70,"items":["j"]}]},
		"expires_steps":5, "deadline_steps":3}`, protocol.Supersede("d", "C", "e", terms).String())

	offer := protocol.Offer("d", "C", sample.Pooled())
	assert.Equal(t, []string{"Offer", "d", "C"}, []string{offer.Type(), offer.OfferID(), offer.From()})
	assert.Equal(t, `{"parties":["C","C2","C3"],"quorum":2}`, offer.Get("pool").String())
	assert.Equal(t, `{"cash_sim":100}`, offer.Get("consideration").String())
}
