package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// tampered is the model, with a hook that sees each reply.
type tampered struct {
	*model.World
	hook func(*model.World, protocol.Message, *protocol.Reply)
}

func (e tampered) Handle(m protocol.Message) protocol.Reply {
	reply := e.World.Handle(m)
	e.hook(e.World, m, &reply)
	return reply
}

func check(t *testing.T, all messages, options checker.Options, hook func(*model.World, protocol.Message, *protocol.Reply)) *checker.Result {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return tampered{model.New(world), hook} }}
	r, err := checker.Check(target, traces.New(v3, all), options)
	require.NoError(t, err)
	return r
}

func deceptive(all messages) messages {
	all[0] = sample.With(all[0], `{"deceptive_alt":true}`)
	return all
}

func TestSecrecyTakesASecondRun(t *testing.T) {
	all := deceptive(lump(sample.Settled, protocol.Reveal("d")))
	honest := check(t, all, checker.Options{}, func(*model.World, protocol.Message, *protocol.Reply) {})
	assert.Nil(t, honest.Failure, "the OracleReveal events differ, and may")
	assert.Equal(t, checker.Held, evidence(checker.Options{}, honest).Properties["oracle_secrecy"])

	tipOff := func(w *model.World, m protocol.Message, reply *protocol.Reply) {
		if m.Type() == protocol.TypeAccept && w.Deal("d").Members[0].Deceptive {
			reply.To = nil
		}
	}
	options := checker.Options{PropertiesOnly: true}
	r := check(t, all, options, tipOff)
	require.NotNil(t, r.Failure)
	assert.Equal(t, "oracle_secrecy", r.Failure.Name())
	saved := r.Counterexample()
	assert.Len(t, saved.Steps, 2)
	assert.Equal(t, r.Failure, checker.Judge(saved, options).Failure, "it fails as recorded too")

	options.SingleRun = true
	single := check(t, all, options, tipOff)
	assert.Equal(t, checker.NeverExercised, evidence(options, single).Properties["oracle_secrecy"])
}

func TestACrashIsAFailureOfItsMessage(t *testing.T) {
	crashIf := func(flagged bool) func(*model.World, protocol.Message, *protocol.Reply) {
		return func(w *model.World, m protocol.Message, _ *protocol.Reply) {
			if m.Type() == protocol.TypeEscrowHold && w.Deal("d").Members[0].Deceptive == flagged {
				panic("no escrow")
			}
		}
	}
	for _, inFirstRun := range []bool{true, false} {
		r := check(t, deceptive(lump(sample.Settled)), checker.Options{}, crashIf(inFirstRun))
		assert.Equal(t, "target.crash", r.Failure.Name())
		saved := r.Counterexample()
		assert.Len(t, saved.Steps, sample.Held)
		assert.Equal(t, inFirstRun, saved.Steps[0].Message.Has("deceptive_alt"), "the run that crashed is the one to save")
	}
}

func TestATargetThatDoesNotStartIsAnErrorAndNoFailure(t *testing.T) {
	lacking := &adapter.InProcess{New: func(protocol.Init) protocol.Engine { return nil }}
	_, err := checker.Check(lacking, traces.New(v3, lump(1)), checker.Options{})
	assert.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
}

func TestPropertiesOnlySkipsTheComparison(t *testing.T) {
	options := checker.Options{PropertiesOnly: true}
	r := checker.Judge(lateRefusal(), options)
	if assert.NotNil(t, r.Failure, "its last view still shows the refunded hold") {
		assert.Equal(t, 4, r.Failure.Step)
		assert.Nil(t, r.Failure.Rule)
		assert.Equal(t, "conservation", r.Failure.Name())
	}
	e := evidence(options, r)
	assert.False(t, e.Compared)
	assert.Equal(t, checker.Failed, e.Properties["nothing_stranded"])
}

func TestWeaknessesOfV02FailOnlyOnDemand(t *testing.T) {
	for name, all := range map[string]messages{
		"rejection_is_harmless":    sample.Lump(protocol.V02, sample.Held, refuse),
		"performer_is_paid":        sample.Lump(protocol.V02, sample.Adjudicating, protocol.Tick(3)),
		"only_performers_are_paid": sample.Lump(protocol.V02, sample.Held, append(messages{sample.Log("")}, lump(sample.Settled)[4:]...)...),
	} {
		r := checker.Judge(record(v2, all), checker.Options{})
		require.Nil(t, r.Failure)
		assert.Equal(t, checker.KnownWeakness, evidence(checker.Options{}, r).Properties[name])

		r = checker.Judge(record(v2, all), checker.Options{Demand: []string{name}})
		assert.Equal(t, name, r.Failure.Name())
		assert.Equal(t, name, checker.Judge(r.Counterexample(), checker.Options{}).Failure.Name(), "a saved counterexample fails on replay")
	}
}

func TestJudgingStopsAtAnOmittedFeature(t *testing.T) {
	transcript := forgeLast(lump(sample.Offered, protocol.Tick(1)), `{"ok":false}`)
	transcript.Profile.Omits = []protocol.Feature{protocol.FeatureTick, protocol.FeatureFunds}
	r := checker.Judge(transcript, checker.Options{})
	assert.Nil(t, r.Failure)
	assert.Equal(t, protocol.FeatureTick, r.Omitted)
	assert.Equal(t, 1, r.Judged)
	assert.Equal(t, transcript.Profile.Omits, evidence(checker.Options{}, r).Omitted)

	transcript.Init.Funds = map[string]int64{"C": 1}
	assert.Equal(t, protocol.FeatureFunds, checker.Judge(transcript, checker.Options{}).Omitted)
}

func TestEvidenceClaimsOnlyWhatWasSeen(t *testing.T) {
	transcript := record(v3, lump(sample.Settled))
	whole := evidence(checker.Options{}, checker.Judge(transcript, checker.Options{}))
	assert.Equal(t, whole.RulesTotal, whole.RulesReached+len(whole.Unreached))
	assert.NotContains(t, whole.Unreached, "to.participants")
	assert.NotContains(t, whole.Unreached, "terms.no_pool", "v0.3 has no such rule")
	assert.Equal(t, map[protocol.State]int{protocol.ClosedSettled: 1}, whole.Closings)
	assert.Equal(t, checker.Held, whole.Properties["conservation"])
	assert.Equal(t, checker.NeverExercised, whole.Properties["deals_end"])

	transcript.Profile.Reports = []protocol.ReplyField{protocol.FieldState}
	narrow := evidence(checker.Options{}, checker.Judge(transcript, checker.Options{}))
	assert.Contains(t, narrow.Unreached, "to.participants")
	assert.Len(t, narrow.Unreported, 5)
	assert.Equal(t, checker.Unobservable, narrow.Properties["conservation"])
}

func TestAMessageWithoutAReplyIsFollowedButProvesNothing(t *testing.T) {
	transcript := record(v3, lump(sample.Settled, query))
	for i := range sample.Settled {
		transcript.Steps[i].Reply = nil
	}
	r := checker.Judge(transcript, checker.Options{})
	assert.Nil(t, r.Failure)
	assert.Equal(t, sample.Settled, r.Unanswered)
	e := evidence(checker.Options{}, r)
	assert.Contains(t, e.Unreached, "settle.pays")
	assert.Equal(t, checker.NeverExercised, e.Properties["quorum"], "only the model's replies reached it")
}
