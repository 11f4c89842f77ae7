package search_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type alteration = func(protocol.Message, *protocol.Reply)

// foreign is an engine that differs from the model in its rules, its words and the properties that it keeps.
func foreign(alter alteration) *adapter.InProcess {
	dialect := sample.ParseDialect(`{"base":"v0.3","captured_verdict":"followed","tries":1,"earned":"never","pool_offers":"split","states":{"Offered":"open","Held":"funded"}}`)
	return &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		if world.Version != protocol.V03 {
			return nil
		}
		world.Dialect = dialect
		return altered{impl.New(world), alter}
	}}
}

func against(t *testing.T, target, reference protocol.Target, keepGoing bool) *search.Report {
	t.Helper()
	report, err := search.Run(t.Context(), search.Config{
		Targets: []protocol.Target{target}, Options: checker.Options{Reference: reference}, Seed: 1, Checks: 150, KeepGoing: keepGoing,
	})
	require.NoError(t, err)
	return report
}

func crashOn(messageType string) alteration {
	return func(m protocol.Message, _ *protocol.Reply) {
		if m.Type() == messageType {
			panic("unhandled")
		}
	}
}

func TestATargetThatEqualsItsReferenceNeedsNoWaiver(t *testing.T) {
	report := against(t, foreign(correct), foreign(correct), false)
	assert.Empty(t, report.Findings)
	evidence := report.Evidence(nil)
	assert.Empty(t, evidence.Shortfall)
	assert.Empty(t, evidence.Properties, "none was checked")
	assert.False(t, evidence.Compared)
	assert.Greater(t, evidence.RulesReached, 100)
	assert.Equal(t, []protocol.Version{protocol.V02}, report.Lacks)
}

func TestWorkersShareAReferenceThatIsOneWorld(t *testing.T) {
	reference := workers(1, correct)[0]
	report, err := search.Run(t.Context(), search.Config{Targets: workers(4, correct), Options: checker.Options{Reference: reference}, Seed: 1, Checks: 200})
	require.NoError(t, err)
	assert.Empty(t, report.Findings)
}

func TestEachFieldIsComparedIfBothReportIt(t *testing.T) {
	for field, alter := range map[protocol.ReplyField]func(*protocol.Reply){
		protocol.FieldState:     func(r *protocol.Reply) { r.State = "other" },
		protocol.FieldErrorKind: func(r *protocol.Reply) { r.Error = reworded(r.Error, "Other", "") },
		protocol.FieldErrorCode: func(r *protocol.Reply) { r.Error = reworded(r.Error, "", "other") },
		protocol.FieldEvents:    func(r *protocol.Reply) { r.Events = nil },
		protocol.FieldTo:        func(r *protocol.Reply) { r.Flaws = []protocol.Flaw{{Field: protocol.FieldTo, Detail: "a number"}} },
		protocol.FieldView:      func(r *protocol.Reply) { r.View = nil },
	} {
		target, reference := foreign(func(_ protocol.Message, r *protocol.Reply) { alter(r) }), foreign(correct)
		assert.Len(t, against(t, target, reference, false).Findings, 1, field)
		reference.Profile.Reports = protocol.Profile{Reports: []protocol.ReplyField{field}}.Unreported()
		assert.Empty(t, against(t, target, reference, false).Findings, field)
	}
}

func reworded(e *protocol.Error, kind, code string) *protocol.Error {
	if e == nil {
		return nil
	}
	return &protocol.Error{Kind: e.Kind + kind, Code: e.Code + code}
}

func TestWhatEitherOmitsIsNeverSent(t *testing.T) {
	target, reference := foreign(crashOn(protocol.TypeTick)), foreign(crashOn(protocol.TypeQuery))
	target.Profile.Omits = []protocol.Feature{protocol.FeatureTick}
	reference.Profile.Omits = []protocol.Feature{protocol.FeatureQuery}
	report := against(t, target, reference, false)
	assert.Empty(t, report.Findings)
	assert.ElementsMatch(t, []protocol.Feature{protocol.FeatureTick, protocol.FeatureQuery}, report.Evidence(nil).Omitted)
}

func TestDeepDifferencesAreFoundAndReplayWithoutTheReference(t *testing.T) {
	var fields []string
	for _, found := range against(t, foreign(twoBugs), foreign(correct), true).Findings {
		fields = append(fields, found.Failure.Differences[0].Field)
		var file bytes.Buffer
		require.NoError(t, traces.Write(&file, found.Transcripts()...))
		assert.Contains(t, file.String(), `"format":3`)
		for saved, err := range traces.Read("saved", &file, "") {
			require.NoError(t, err)
			assert.Equal(t, found.Failure.Differences, checker.Judge(saved, checker.Options{}).Failure.Differences)
			mended, err := checker.Check(foreign(correct), saved, checker.Options{})
			require.NoError(t, err)
			assert.Nil(t, mended.Failure)
		}
	}
	assert.Subset(t, fields, []string{"to", "view"})
}

func TestAPoolThatIsFundedInAnotherWayComesToItsQuorum(t *testing.T) {
	hastyQuorum := func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeSettle && r.OK && r.State == protocol.Settling {
			r.State = protocol.ClosedSettled
		}
	}
	findings := against(t, foreign(hastyQuorum), foreign(correct), false).Findings
	require.Len(t, findings, 1)
	assert.Nil(t, findings[0].Transcript.Init.Dialect, "the aim is not sent")
}

func TestACrashIsADifferenceUnlessItIsShared(t *testing.T) {
	crashing := func() protocol.Target { return foreign(crashOn(protocol.TypeRefuse)) }
	shared := against(t, crashing(), crashing(), false)
	assert.Empty(t, shared.Findings)
	assert.Empty(t, shared.Evidence(nil).Shortfall)
	assert.Positive(t, shared.Evidence(nil).SharedFaults)

	assert.Equal(t, "target.crash", against(t, crashing(), foreign(correct), false).Findings[0].Failure.Name())
	assert.Contains(t, against(t, foreign(correct), crashing(), false).Findings[0].Failure.Differences[0].Expected, "no reply")
}

func TestAgreeingOnNothingIsNoPass(t *testing.T) {
	rejecting := func(messageType string) func() protocol.Target {
		return func() protocol.Target {
			return &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return sample.Rejecting(w, messageType, "no") }}
		}
	}
	for shortfall, open := range map[string]func() protocol.Target{
		"never seen to accept an Offer": rejecting(""),
		"never seen to pay":             rejecting(protocol.TypeSettle),
		"never seen to reject":          func() protocol.Target { return foreign(func(_ protocol.Message, r *protocol.Reply) { r.OK = true }) },
		"stopped answering":             func() protocol.Target { return foreign(crashOn(protocol.TypeAccept)) },
	} {
		report := against(t, open(), open(), false)
		assert.Empty(t, report.Findings)
		assert.Contains(t, report.Evidence(nil).Shortfall, shortfall)
	}
}

func TestAReferenceMustHaveTheVersion(t *testing.T) {
	_, err := search.Run(t.Context(), search.Config{
		Targets: workers(1, correct), Versions: []protocol.Version{protocol.V02}, Options: checker.Options{Reference: foreign(correct)}, Checks: 1,
	})
	require.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
	assert.ErrorContains(t, err, "the reference")
}
