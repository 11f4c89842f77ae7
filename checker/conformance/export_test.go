package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// exported takes a transcript through a case file and back.
func exported(t *testing.T, transcript traces.Transcript) Case {
	t.Helper()
	c, err := Export(transcript)
	require.NoError(t, err)
	c, err = parse(c.File())
	require.NoError(t, err)
	return c
}

func TestAnyCounterexampleBecomesACaseThatFailsUntilItIsFixed(t *testing.T) {
	faults := []func(*protocol.Reply){
		func(r *protocol.Reply) { r.OK = !r.OK },
		func(r *protocol.Reply) { r.State += "x" },
		func(r *protocol.Reply) { r.Error = &protocol.Error{Kind: protocol.StateError, Code: "other"} },
		func(r *protocol.Reply) {
			r.Events = append(r.Events, protocol.Event{Type: protocol.EventClosed, OfferID: "z"})
		},
		func(r *protocol.Reply) { r.To = append(r.To, "z") },
		func(r *protocol.Reply) { r.View = &protocol.View{Now: -1} },
		func(*protocol.Reply) { panic("boom") },
	}
	for seed := range 140 {
		run := generators.Generate(generators.Seeded(uint64(seed)), generators.Config{Version: protocol.Versions()[seed%2]})
		faulty := target(at(len(run.Messages), faults[seed%len(faults)]))
		found, err := checker.Check(faulty, traces.New(run.Init, run.Messages), checker.Options{})
		require.NoError(t, err)
		c := exported(t, found.Counterexample())
		assert.Equal(t, Fail, runOne(t, faulty, c).Status, "seed %d", seed)
		assert.Empty(t, runOne(t, target(nil), c).Reason, "seed %d", seed)
	}
}

func TestALeakBecomesACaseThatChecksTheProperty(t *testing.T) {
	leaky := target(func(_ int, m protocol.Message, r *protocol.Reply) {
		r.Wire = r.Object().With("sent", m.Value())
	})
	offer := published(t, "SM-01").Messages[0].With("deceptive_alt", protocol.Bool(true))
	found, err := checker.Check(leaky, traces.New(protocol.Init{Version: protocol.V03}, []protocol.Message{offer}), checker.Options{})
	require.NoError(t, err)
	c := exported(t, found.Counterexample())
	assert.Equal(t, "oracle_secrecy", c.ID)
	assert.Equal(t, Pass, runOne(t, target(nil), c).Status)
	assert.Equal(t, "oracle_secrecy", runOne(t, leaky, c).Rule)
	assert.Len(t, runOne(t, leaky, c, checker.Waiver{Property: "oracle_secrecy"}).Known, 1)
}

func TestACaseExpectsOnlyWhatItsTargetReported(t *testing.T) {
	narrow := target(nil)
	narrow.Profile.Reports = []protocol.ReplyField{protocol.FieldState, protocol.FieldErrorKind}
	transcript := traces.New(protocol.Init{Version: protocol.V03}, published(t, "SM-03").Messages)
	transcript.Profile = narrow.Profile
	assert.Equal(t, Pass, runOne(t, narrow, exported(t, transcript)).Status)
}

func TestWhatCannotBeExported(t *testing.T) {
	_, err := Export(traces.Transcript{})
	require.ErrorContains(t, err, "no messages")
	_, err = Export(traces.Transcript{Steps: []traces.Step{{Message: protocol.Tick(1), Call: &traces.Call{}}}})
	require.ErrorContains(t, err, "concurrent")
}
