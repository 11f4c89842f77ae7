package conformance

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestACrashSpoilsOnlyItsCase(t *testing.T) {
	results := runAll(t, target(func(_ int, m protocol.Message, _ *protocol.Reply) {
		if m.OfferID() == "sm-02" && m.Type() == protocol.TypeAccept {
			panic("boom")
		}
	}), Published())
	assert.Equal(t, Totals{Total: 11, Passed: 10, Failed: 1}, results.Totals[SuitePublished])
	assert.Equal(t, []Failure{{ID: "SM-02", Rule: "target.crash"}}, results.Failures)
	assert.Len(t, results.Results[1].Records, 2)
	assert.Contains(t, results.Results[1].Explain(), "message 2, reply: expected an answer, got the engine panicked: boom")
}

func TestWhatATargetOmitsIsNeverAPass(t *testing.T) {
	allBut := func(field protocol.ReplyField) protocol.Profile {
		return protocol.Profile{Reports: slices.DeleteFunc(protocol.Profile{Reports: []protocol.ReplyField{}}.Unreported(), func(f protocol.ReplyField) bool { return f == field })}
	}
	for _, test := range []struct {
		profile protocol.Profile
		errors  []string
	}{
		{protocol.Profile{Omits: []protocol.Feature{protocol.FeaturePool}}, []string{"MP-01", "MP-02"}},
		{protocol.Profile{Omits: []protocol.Feature{protocol.FeatureGraduated}}, []string{"MV-03", "BD-03"}},
		{protocol.Profile{Omits: []protocol.Feature{protocol.FeatureMalformed}}, []string{"MV-01", "MV-02"}},
		{protocol.Profile{Omits: []protocol.Feature{protocol.FeatureQuery}}, []string{"MV-03", "MP-01"}},
		{allBut(protocol.FieldEvents), []string{"BD-02", "BD-03"}},
		{allBut(protocol.FieldTo), []string{"MP-01"}},
		{allBut(protocol.FieldView), []string{"MV-03", "MP-01"}},
		{allBut(protocol.FieldErrorKind), []string{"SM-02", "SM-03", "MV-01", "MV-02", "BD-01", "BD-02"}},
	} {
		narrow := target(nil)
		narrow.Profile = test.profile
		results := runAll(t, narrow, Published())
		assert.Equal(t, test.errors, withStatus(results, Error))
		assert.Equal(t, "unknown", results.Status)
	}

	narrow := target(at(3, func(r *protocol.Reply) { r.OK = true }))
	narrow.Profile = allBut(protocol.FieldState)
	assert.Equal(t, Fail, runOne(t, narrow, published(t, "SM-02")).Status, "what it does report is still judged")
	narrow = target(nil)
	narrow.Profile = allBut(protocol.FieldState)
	assert.Empty(t, withStatus(runAll(t, narrow, Published()), Pass))
	narrow.Profile = protocol.Profile{Omits: []protocol.Feature{protocol.FeatureFunds}}
	assert.Contains(t, withStatus(runAll(t, narrow, Extended(protocol.V03)), Error), "v0.3/hold.funds")
}

func TestVersionsThatTheTargetLacks(t *testing.T) {
	onlyV02 := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		if world.Version != protocol.V02 {
			return nil
		}
		return model.New(world)
	}}
	_, err := Run(t.Context(), onlyV02, Published(), nil)
	require.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
	results := runAll(t, onlyV02, append(Published(), Extended(protocol.V02)...))
	assert.Equal(t, Totals{Total: 11, Errors: 11}, results.Totals[SuitePublished])
	assert.Len(t, withStatus(results, Pass), len(Extended(protocol.V02)))
}

func TestNothingToRunIsAnError(t *testing.T) {
	_, err := Run(t.Context(), target(nil), nil, nil)
	require.EqualError(t, err, "no case is selected")
	_, err = Run(t.Context(), target(nil), Published(), checker.Known{{Rule: "no.such"}})
	require.ErrorContains(t, err, `no rule "no.such"`)
}

func TestAnInterruptedRunIsNoPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results, err := Run(ctx, target(at(6, func(*protocol.Reply) { cancel() })), Published(), checker.Known{{TestID: "MP-02"}})
	require.NoError(t, err)
	assert.Equal(t, Totals{Total: 11, Passed: 1, Errors: 10}, results.Totals[SuitePublished])
	assert.Equal(t, "unknown", results.Status)
}

// diesAfter stops answering Init after so many.
type diesAfter struct {
	protocol.Target
	inits int
}

func (d *diesAfter) Init(world protocol.Init) (protocol.Profile, error) {
	if d.inits--; d.inits < 0 {
		return protocol.Profile{}, errors.New("no answer to Init")
	}
	return d.Target.Init(world)
}

func TestATargetThatStopsStartingKeepsItsEarlierResults(t *testing.T) {
	results := runAll(t, &diesAfter{target(nil), 3}, Published())
	assert.Equal(t, []string{"SM-01", "SM-02"}, withStatus(results, Pass))
	assert.Equal(t, "no answer to Init", results.Results[2].Reason)
}

func TestKnownDifferences(t *testing.T) {
	noQuorum := target(at(11, func(r *protocol.Reply) { r.State, r.Events = protocol.Settling, nil }))
	failure := runAll(t, noQuorum, Published()).Failures
	require.Len(t, failure, 1)
	for _, waiver := range []checker.Waiver{{TestID: "MP-02", Reason: "no quorum yet"}, {Rule: failure[0].Rule, Reason: "no quorum yet"}} {
		results := runAll(t, noQuorum, Published(), waiver)
		assert.Equal(t, "pass", results.Status)
		assert.Equal(t, Totals{Total: 11, Passed: 10, Failed: 1, Known: 1}, results.Totals[SuitePublished], "it stays a FAIL")
		assert.Equal(t, checker.Known{waiver}, results.Results[10].Known)
	}
	assert.Equal(t, "fail", runAll(t, noQuorum, Published(), checker.Waiver{Rule: "refuse.needs_state"}).Status)

	stale := runAll(t, target(nil), Published(), checker.Waiver{TestID: "MP-02"})
	assert.Equal(t, []string{"MP-02 passes, so take it off the list of known differences"}, stale.Problems)
	assert.Equal(t, "unknown", stale.Status)
}

func TestAListedRuleExcusesNothingElse(t *testing.T) {
	twoFaults := target(func(step int, _ protocol.Message, r *protocol.Reply) {
		if r.To = nil; step == 8 {
			r.State = protocol.Accepted
		}
	})
	listed := []checker.Waiver{{Rule: "to.participants"}, {Rule: "to.pool"}}
	assert.Empty(t, runOne(t, twoFaults, published(t, "MP-01"), listed...).Known)
	oneFault := target(func(_ int, _ protocol.Message, r *protocol.Reply) { r.To = nil })
	assert.Len(t, runOne(t, oneFault, published(t, "MP-01"), listed...).Known, 2)
}

func TestAFailureNamesItsOwnRule(t *testing.T) {
	result := runOne(t, target(func(step int, _ protocol.Message, r *protocol.Reply) {
		if r.To = nil; step == 3 { // the first fault is none of SM-02's business
			r.OK, r.Error = true, nil
		}
	}), published(t, "SM-02"))
	assert.Equal(t, "settle.needs_state", result.Rule)

	results := runAll(t, target(at(7, func(r *protocol.Reply) { r.Error.Message = "" })), []Case{published(t, "SM-03")})
	assert.Equal(t, []Failure{{ID: "SM-03", Rule: "case.expectation"}}, results.Failures)
}

func TestExpectedErrors(t *testing.T) {
	c := Case{ID: "x", Version: protocol.V03, FinalState: protocol.Proposed, Messages: []protocol.Message{protocol.Accept("d", "A"), protocol.Tick(0)}}
	for want, lists := range map[Status][][]string{
		Pass: {
			{"StateError", "ValidationError"},
			{"StateError/unknown_deal", "ValidationError/malformed"},
			{"StateError: Unknown deal", "ValidationError: a count is a whole number"},
		},
		Fail: {
			{}, {"StateError"}, {"ValidationError", "StateError"}, {"StateError", "ValidationError", "StateError"},
			{"StateError/unknown", "ValidationError"}, {"StateError: known deal", "ValidationError"},
		},
		Error: {{"Error", "ValidationError"}},
	} {
		for _, c.Errors = range lists {
			assert.Equal(t, want, runOne(t, target(nil), c).Status, c.Errors)
		}
	}
}

func TestPatternsOfEventsMatchInAnyOrder(t *testing.T) {
	c := published(t, "MP-02")
	want, err := protocol.ParseObject([]byte(`{"step":11,"events":[{"type":"Transfer"},{"type":"Closed"},{"type":"Transfer"},{"type":"Transfer","payer":"C1"}]}`))
	require.NoError(t, err)
	c.Replies = []protocol.Object{want}
	assert.Equal(t, Pass, runOne(t, target(nil), c).Status)
}

func TestAMistypedFieldIsNotTakenForAnEmptyOne(t *testing.T) {
	c := Case{ID: "x", Version: protocol.V03, Messages: []protocol.Message{protocol.Tick(1)}}
	c.Replies = []protocol.Object{protocol.Object{}.With("step", protocol.Int(1)).With("to", protocol.List())}
	result := runOne(t, target(at(1, func(r *protocol.Reply) { *r, _ = protocol.ParseReply([]byte(`{"ok":true,"to":"A"}`)) })), c)
	assert.Equal(t, `message 1, to: expected well-formed to, got to is "A", not a list`, result.Reason)
}
