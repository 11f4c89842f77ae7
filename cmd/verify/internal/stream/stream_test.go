package stream_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/cmd/verify/internal/stream"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type spoiler func(protocol.Message, *protocol.Reply)

type spoiled struct {
	*model.World
	spoil spoiler
}

func (e spoiled) Handle(m protocol.Message) protocol.Reply {
	reply := e.World.Handle(m)
	e.spoil(m, &reply)
	return reply
}

func targetWith(spoil spoiler) protocol.Target {
	return &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return spoiled{model.New(w), spoil} }}
}

func inParts(t *testing.T, target protocol.Target, transcript traces.Transcript, options checker.Options) *stream.Check {
	t.Helper()
	check, err := stream.Start(target, transcript, options)
	require.NoError(t, err)
	for part := range slices.Chunk(slices.Clone(transcript.Steps), 7) {
		require.NoError(t, check.Add(part))
	}
	require.NoError(t, check.SecondRun())
	return check
}

func evidence(result *checker.Result, known checker.Known) (int, checker.Evidence) {
	tally := checker.Tally{Given: true}
	tally.Add(result)
	return tally.Messages, tally.Evidence(known)
}

func TestAStreamIsJudgedAsTheWholeWouldBe(t *testing.T) {
	dropsPayments := func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeEscrowHold {
			r.Events = nil
		}
	}
	for name, c := range map[string]struct {
		spoil spoiler
		known checker.Known
		fails bool
	}{
		"right":  {spoil: func(protocol.Message, *protocol.Reply) {}},
		"wrong":  {spoil: dropsPayments, fails: true},
		"waived": {spoil: dropsPayments, known: checker.Known{{Rule: "hold.holds", Silent: true}}},
		"crashes": {fails: true, spoil: func(m protocol.Message, _ *protocol.Reply) {
			if m.Type() == protocol.TypeVerdict {
				panic("no verdicts")
			}
		}},
	} {
		failures, options := 0, checker.Options{Known: c.known}
		for seed := range uint64(20) {
			run := generators.Generate(generators.Seeded(seed), generators.Config{Version: protocol.V03})
			transcript := traces.New(run.Init, run.Messages[:min(len(run.Messages), 100)])
			want, err := checker.Check(targetWith(c.spoil), transcript, options)
			require.NoError(t, err)
			for _, got := range []*stream.Check{inParts(t, targetWith(c.spoil), transcript, options), inParts(t, nil, want.Transcript, options)} {
				assert.Equal(t, want.Judged, got.Result().Judged, name)
				assert.Equal(t, want.Excused, got.Result().Excused, name)
				require.Equal(t, want.Failure == nil, got.Result().Failure == nil, name)
				if want.Failure == nil {
					wantMessages, wantEvidence := evidence(want, c.known)
					gotMessages, gotEvidence := evidence(got.Result(), c.known)
					assert.Equal(t, wantMessages, gotMessages, name)
					assert.Equal(t, wantEvidence, gotEvidence, name)
					continue
				}
				failures++
				whole, err := got.Failure()
				require.NoError(t, err)
				assert.Equal(t, want.Failure.Step, whole.Failure.Step, name)
				assert.Equal(t, want.Failure.Name(), whole.Failure.Name(), name)
			}
		}
		assert.Equal(t, c.fails, failures > 0, name)
	}
}

func offers(n int) (t traces.Transcript) {
	t.Init.Version = protocol.V03
	terms := protocol.Terms{Version: protocol.V03, Cash: 1, Expires: 1, Deadline: 1, Checklist: []protocol.Item{{ID: "i", Predicate: protocol.ArtifactPresent, Name: "f"}}}
	for i := range n {
		t.Steps = append(t.Steps, traces.Step{Message: protocol.Offer(fmt.Sprint("d", i), "C1", terms), Line: i + 1})
	}
	return t
}

func TestAnExcerptHasOnlyTheFailingDeal(t *testing.T) {
	transcript := offers(30)
	transcript.Steps = append(transcript.Steps, traces.Step{Message: protocol.Accept("d3", "A"), Line: 31})
	check := inParts(t, targetWith(func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeAccept {
			r.To = nil
		}
	}), transcript, checker.Options{})
	excerpt, err := check.Excerpt()
	require.NoError(t, err)
	require.Len(t, excerpt.Transcript.Steps, 2)
	assert.Equal(t, []int{4, 31}, []int{excerpt.Transcript.Steps[0].Line, excerpt.Transcript.Steps[1].Line})
}

func TestAFailureThatNeedsOtherDealsIsShownWhole(t *testing.T) {
	transcript := offers(30)
	transcript.Steps = append(transcript.Steps, traces.Step{Message: protocol.Tick(1), Line: 31})
	check := inParts(t, targetWith(func(_ protocol.Message, r *protocol.Reply) { r.Events = nil }), transcript, checker.Options{})
	excerpt, err := check.Excerpt()
	require.NoError(t, err)
	assert.Len(t, excerpt.Transcript.Steps, 31)
}

func TestTheSecondRunSeesALeak(t *testing.T) {
	transcript := offers(30)
	transcript.Steps[20].Message = transcript.Steps[20].Message.With("deceptive_alt", protocol.Bool(true))
	check := inParts(t, targetWith(func(m protocol.Message, r *protocol.Reply) {
		if m.Has("deceptive_alt") {
			r.To = nil
		}
	}), transcript, checker.Options{PropertiesOnly: true})
	require.NotNil(t, check.Result().Failure)
	assert.Equal(t, "oracle_secrecy", check.Result().Failure.Name())
	assert.Equal(t, 20, check.Result().Failure.Step)
}
