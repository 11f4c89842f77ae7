package shrink_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

var v03 = protocol.Init{Version: protocol.V03}

// applies is the predicate that a transcript fails where the rule first applies.
func applies(rule string) shrink.Predicate {
	return func(t traces.Transcript) (int, error) {
		world := model.New(t.Init)
		return 1 + slices.IndexFunc(t.Messages(), func(m protocol.Message) bool { return world.Apply(m).Rules.Has(model.Lookup(rule)) }), nil
	}
}

// generated lists the first few generated transcripts that fail, up to their failure.
func generated(fails shrink.Predicate, n int) []traces.Transcript {
	return generatedBy(generators.Config{Version: protocol.V03}, fails, n)
}

func generatedBy(config generators.Config, fails shrink.Predicate, n int) (failing []traces.Transcript) {
	for index := uint64(0); len(failing) < n; index++ {
		if index == 20_000 {
			panic("the generator does not reach the failure")
		}
		run := generators.Generate(generators.Seeded(index), config)
		if length, _ := fails(traces.New(run.Init, run.Messages)); length > 0 {
			failing = append(failing, traces.New(run.Init, run.Messages[:length]))
		}
	}
	return failing
}

func Example() {
	fails := applies("refuse.closes")
	shortest, _ := shrink.Minimize(generated(fails, 1)[0], fails)
	fmt.Println(len(shortest.Steps), shortest.Steps[1].Message)
	// Output: 2 {"type":"Refuse","offer_id":"d1","from":"A"}
}

func TestAnyTranscriptShrinksToTheShortest(t *testing.T) {
	for rule, shortest := range map[string]int{
		"form.payer": 1, "supersede.new_id": 2, "tick.agent_ghosts": 4, "hold.once": 5, "close.pays_earned_stage": 6,
		"settle.next_stage": 6, "verdict.third_inconclusive": 9, "settle.once": 9,
	} {
		for _, failing := range generated(applies(rule), 4) {
			got, err := shrink.Minimize(failing, applies(rule))
			require.NoError(t, err)
			assert.Len(t, got.Messages(), shortest, rule)
		}
	}
}

func TestNamesAmountsAndFieldsComeOutCanonical(t *testing.T) {
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 1, Expires: 1, Deadline: 1,
		Checklist: []protocol.Item{{ID: "i1", Predicate: protocol.ArtifactPresent, Name: "f"}},
	}
	want := []protocol.Message{protocol.Offer("d1", "C1", terms), protocol.Accept("d1", "A"), protocol.Hold("d1", "E", "", 1), protocol.Disclose("d1", "A", nil, nil)}
	fails := applies("audit.missing_is_inconclusive")
	for _, failing := range generated(fails, 20) {
		got, err := shrink.Minimize(failing, fails)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(want), fmt.Sprint(got.Messages()))
		assert.Empty(t, got.Init.Funds)
	}
}

func TestEvidenceComesOutCanonical(t *testing.T) {
	fails := applies("audit.pass")
	for _, failing := range generated(fails, 20) {
		got, err := shrink.Minimize(failing, fails)
		require.NoError(t, err)
		assert.Equal(t, `[{"name":"f","content":"x"}]`, got.Steps[3].Message.Get("artifacts").String(), got.Messages())
	}
}

func TestAnErrorKeepsTheBestSoFar(t *testing.T) {
	fails, runs, broken := applies("settle.closes"), 0, errors.New("the target is gone")
	failing := generated(fails, 1)[0]
	got, err := shrink.Minimize(failing, func(t traces.Transcript) (int, error) {
		if runs++; runs > 5 {
			return 0, broken
		}
		return fails(t)
	})
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, 6, runs)
	length, _ := fails(got)
	assert.Len(t, got.Steps, length)
}

func TestNoCandidateUsesAnOmittedFeature(t *testing.T) {
	failing := traces.New(v03, sample.Lump(protocol.V03, sample.Settled))
	failing.Profile.Omits = []protocol.Feature{protocol.FeatureQuery, protocol.FeatureTick}
	_, err := shrink.Minimize(failing, func(candidate traces.Transcript) (int, error) {
		for _, m := range candidate.Messages() {
			require.Empty(t, failing.Profile.Excludes(m, nil))
		}
		return applies("settle.closes")(candidate)
	})
	require.NoError(t, err)
}

// forgetful is an engine that tells nobody of some messages.
type forgetful struct {
	protocol.Engine
	forgets func(protocol.Message) bool
}

func (e forgetful) Handle(m protocol.Message) protocol.Reply {
	reply := e.Engine.Handle(m)
	if e.forgets(m) {
		reply.To = nil
	}
	return reply
}

func job(t *testing.T, options checker.Options, forgets func(protocol.Message) bool, messages ...protocol.Message) shrink.Job {
	t.Helper()
	target := &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return forgetful{impl.New(w), forgets} }}
	found, err := checker.Check(target, traces.New(v03, messages), options)
	require.NoError(t, err)
	require.NotNil(t, found.Failure)
	return shrink.Job{Target: target, Found: found, Options: options}
}

func isHold(m protocol.Message) bool { return m.Type() == protocol.TypeEscrowHold }

func TestShrinkingNeverDriftsToAWaivedFailure(t *testing.T) {
	forgets := func(m protocol.Message) bool { return isHold(m) || m.Type() == protocol.TypeOutOfHonestyChannel }
	messages := append([]protocol.Message{protocol.OutOfChannel("Z", "")}, sample.Lump(protocol.V03, sample.Held)...)
	got := shrink.Failure(t.Context(), job(t, checker.Options{Known: checker.Known{{Rule: "to.agent"}}}, forgets, messages...))
	assert.Equal(t, "to.participants", got.Failure.Name())
	assert.Len(t, got.Counterexample().Steps, 3)
	assert.True(t, got.Minimal)
	assert.False(t, got.Flaky)
}

func TestAFlakyTargetIsRetriedAndCalledFlaky(t *testing.T) {
	holds := 0
	everyThirdHold := func(m protocol.Message) bool {
		if isHold(m) {
			holds++
		}
		return isHold(m) && holds%3 == 1
	}
	got := shrink.Failure(t.Context(), job(t, checker.Options{}, everyThirdHold, sample.Pool()...))
	assert.True(t, got.Flaky)
	assert.False(t, got.Once)
	assert.Len(t, got.Counterexample().Steps, 3)
}

func TestAFailureThatNeverReturnsIsKeptAsFound(t *testing.T) {
	first := true
	onlyOnce := func(m protocol.Message) bool {
		forgets := first && isHold(m)
		first = first && !forgets
		return forgets
	}
	j := job(t, checker.Options{}, onlyOnce, sample.Pool()...)
	got := shrink.Failure(t.Context(), j)
	assert.True(t, got.Once)
	assert.False(t, got.Minimal)
	assert.Same(t, j.Found, got.Result)
}

func TestAnInterruptedShrinkIsNotCalledMinimal(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := shrink.Failure(ctx, job(t, checker.Options{}, isHold, sample.Pool()...))
	assert.False(t, got.Minimal)
	assert.False(t, got.Flaky)
	assert.NotNil(t, got.Failure)
}

func TestAFailureMovesToTheVersionInWhichItIsShorter(t *testing.T) {
	for length, versions := range map[int][]protocol.Version{6: nil, 5: protocol.Versions()} {
		target := &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return unpaying{impl.New(w)} }}
		found, err := checker.Check(target, traces.New(protocol.Init{Version: protocol.V02}, sample.Lump(protocol.V02, sample.Settled)), checker.Options{})
		require.NoError(t, err)
		got := shrink.Failure(t.Context(), shrink.Job{Target: target, Found: found, Versions: versions})
		assert.Len(t, got.Counterexample().Steps, length)
	}
}

// unpaying is an engine that reports no payment.
type unpaying struct{ protocol.Engine }

func (e unpaying) Handle(m protocol.Message) protocol.Reply {
	reply := e.Engine.Handle(m)
	reply.Events = slices.DeleteFunc(reply.Events, func(e protocol.Event) bool { return e.Kind == protocol.TransferPay })
	return reply
}
