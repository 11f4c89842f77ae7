package protocol_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestBadDialectNamesTheOptionAndItsChoices(t *testing.T) {
	for file, cause := range map[string]string{
		`{"format":2}`:                        "format is 2, and this program reads dialects of format 1",
		`{"base":"v1"}`:                       `base: "v1" is not one of v0.3, v0.2`,
		`{"name":7}`:                          "name: 7 is not a text",
		`{"trys":2}`:                          `no option "trys"; there are rejection, captured_verdict`,
		`{"earned":"always"}`:                 `earned: "always" is not one of never, on_timeout, settling, audited, every_passed`,
		`{"pools":"no"}`:                      `pools: "no" is not one of true, false`,
		`{"tries":0}`:                         "tries: 0 is neither a number from 1 to 16 nor unlimited",
		`{"timeouts":"Held"}`:                 `timeouts: "Held" is not a list of any of Proposed`,
		`{"ghosts":["Offered"]}`:              `ghosts: "Offered" is not one of Held, Adjudicating, Settling`,
		`{"senders":["C"]}`:                   `senders: ["C"] is not a map`,
		`{"senders":{"Tick":["C"]}}`:          `senders: Tick: "Tick" is not one of Offer,`,
		`{"senders":{"Settle":[]}}`:           "senders: Settle: the list is empty",
		`{"senders":{"Settle":["B"]}}`:        `senders: Settle: "B" is not one of C, A, K, E, oracle, anyone`,
		`{"needs":{"Accept":[]}}`:             `"Accept" is not one of Refuse, OfferSupersede`,
		`{"closers":{"Refuse":{}}}`:           "closers: Refuse: a closer needs a name that no message type has",
		`{"closers":{"Cancel":{"needs":[]}}}`: "exactly the keys senders, needs and closes",
		`{"closes_as":{"tick.expires":"X"}}`:  `"X" is not a state that starts with Closed`,
		`{"states":{"Held":1}}`:               "states: Held: 1 is not the name of a state",
		`{"errors":{"deal.open":"X/"}}`:       "neither Kind nor Kind/code",

		`{"closers":{"Cancel":{"senders":["C"],"needs":["Shut"],"closes":"Closed"}}}`: `closers: Cancel: needs: "Shut" is not one of`,
	} {
		assert.ErrorContains(t, new(protocol.Dialect).UnmarshalJSON([]byte(file)), cause, file)
	}
}

func TestAnInitCarriesADialectUnlessItIsAPreset(t *testing.T) {
	preset := sample.ParseDialect(`{"name":"same","base":"v0.2","tries":3,"needs":{"Refuse":["AcceptedPendingHold","Offered"]}}`)
	assert.Equal(t, protocol.Init{Version: protocol.V02}, preset.Init())

	for seed := range sample.DrawnDialects {
		world := sample.Dialect(seed).Init()
		read, err := protocol.ReadInit(world.Object(), "")
		require.NoError(t, err)
		require.Equal(t, world.Dialect.Object().String(), read.Dialect.Object().String())
	}

	mixed := sample.ParseDialect(`{"tries":1}`).Init().Object().With("protocol_version", protocol.String("v0.2"))
	_, err := protocol.ReadInit(mixed, "")
	assert.ErrorContains(t, err, "dialect: its base is v0.3, and the protocol_version is v0.2")
}

func TestChangingADialectLeavesThePreset(t *testing.T) {
	protocol.Preset(protocol.V03).Needs[protocol.TypeRefuse] = nil
	assert.NotEmpty(t, protocol.Preset(protocol.V03).Needs[protocol.TypeRefuse])
}

func TestDrawnDialectsHaveEveryPairOfValues(t *testing.T) {
	drawn := map[string]bool{}
	for seed := range sample.DrawnDialects {
		file := sample.DialectFile(seed)
		for _, a := range file {
			for _, b := range file {
				drawn[fmt.Sprint(a, b)] = true
			}
		}
	}
	options := protocol.Options()
	for i, a := range options {
		for _, b := range options[:i] {
			for _, x := range sample.OptionValues(a) {
				for _, y := range sample.OptionValues(b) {
					pair := fmt.Sprint(protocol.Field{Key: a.Name, Value: x}, protocol.Field{Key: b.Name, Value: y})
					require.True(t, drawn[pair], pair)
				}
			}
		}
	}
}
