package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func TestInitSurvivesJSON(t *testing.T) {
	world, err := protocol.ReadInit(sample.JSON(`{"funds":{"C":1e2,"A":0,"B":null}}`), protocol.V02)
	require.NoError(t, err)
	assert.Equal(t, `{"type":"Init","protocol_version":"v0.2","funds":{"A":0,"C":100}}`, world.Object().String())
}

func TestBadInit(t *testing.T) {
	for text, cause := range map[string]string{
		`{"protocol_version":"v1"}`: `unsupported protocol version "v1": use v0.2 or v0.3`,
		`{"protocol_version":0.3}`:  `unsupported protocol version 0.3`,
		`{"funds":[]}`:              "funds is [], not an object",
		`{"funds":{"C":-1}}`:        `the funds of "C" are -1`,
		`{"funds":{"C":"5"}}`:       `the funds of "C" are "5"`,
		`{"funds":{"C":1e16}}`:      "from 0 to 2^53",
	} {
		_, err := protocol.ReadInit(sample.JSON(text), protocol.V03)
		assert.ErrorContains(t, err, cause)
	}
}

func TestProfileSurvivesJSON(t *testing.T) {
	for text, unreported := range map[string]int{
		`{}`:             0,
		`{"reports":[]}`: 6,
		`{"reports":["state","to"],"omits":["pool"],"name":"n","version":"1","language":"C"}`: 4,
	} {
		profile, err := protocol.ReadProfile(sample.JSON(text))
		require.NoError(t, err)
		assert.Equal(t, text, profile.Object().String())
		assert.Len(t, profile.Unreported(), unreported)
		assert.Equal(t, profile.Name == "n", profile.Lacks(protocol.FeaturePool))
	}
}

func TestAMisspelledProfileIsAnError(t *testing.T) {
	for text, cause := range map[string]string{
		`{"reports":["error"]}`: `reports lists "error", which is not one of [state error.kind`,
		`{"omits":["pools"]}`:   `omits lists "pools"`,
		`{"omits":"pool"}`:      `omits is "pool", not a list`,
	} {
		_, err := protocol.ReadProfile(sample.JSON(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnOmittedFeatureExcludesOnlyItsMessages(t *testing.T) {
	uses := map[protocol.Feature]protocol.Message{
		protocol.FeatureGraduated: protocol.Offer("d", "C", sample.Staged()),
		protocol.FeaturePool:      protocol.Offer("d", "C", sample.Pooled()),
		protocol.FeatureSupersede: protocol.Supersede("d", "C", "e", sample.Terms(protocol.V03)),
		protocol.FeatureOracle:    sample.With(protocol.Hold("d", "E", "", 1), `{"deceptive_alt":false}`),
		protocol.FeatureTick:      protocol.Tick(1),
		protocol.FeatureQuery:     protocol.Query(""),
		protocol.FeatureFunds:     protocol.Accept("d", "A"), // no message uses it
	}
	for omitted := range uses {
		for used, m := range uses {
			excluded := protocol.Profile{Omits: []protocol.Feature{omitted}}.Excludes(m, nil)
			assert.Equal(t, omitted == used && used != protocol.FeatureFunds, excluded == omitted, "%s and %s", omitted, m)
		}
	}
	strict := protocol.Profile{Omits: []protocol.Feature{protocol.FeatureMalformed}}
	for code, want := range map[string]protocol.Feature{"malformed": "malformed", "unsupported_version": "malformed", "wrong_state": ""} {
		assert.Equal(t, want, strict.Excludes(protocol.Tick(0), &protocol.Error{Code: code}))
	}
}

// fragile lacks v0.2, and crashes on a Query.
type fragile struct{}

func (fragile) Init(world protocol.Init) (protocol.Profile, error) {
	if world.Version == protocol.V02 {
		return protocol.Profile{}, protocol.ErrUnsupportedVersion
	}
	return protocol.Profile{Name: "fragile"}, nil
}

func (fragile) Send(m protocol.Message) (protocol.Reply, error) {
	if m.Type() == protocol.TypeQuery {
		return protocol.Reply{}, &protocol.Fault{Kind: protocol.Crash, Detail: "gone"}
	}
	return protocol.Reply{OK: true}, nil
}

func TestPlayKeepsTheRepliesBeforeAFault(t *testing.T) {
	messages := []protocol.Message{protocol.Tick(1), protocol.Query(""), protocol.Tick(1)}
	profile, replies, err := protocol.Play(fragile{}, protocol.Init{Version: protocol.V03}, messages)
	assert.Equal(t, "fragile", profile.Name)
	assert.Len(t, replies, 1)
	assert.EqualError(t, err, "gone")

	_, _, err = protocol.Play(fragile{}, protocol.Init{Version: protocol.V02}, messages)
	assert.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
}
