package search_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// altered is the engine with its replies changed.
type altered struct {
	protocol.Engine
	alter func(protocol.Message, *protocol.Reply)
}

func (e altered) Handle(m protocol.Message) protocol.Reply {
	reply := e.Engine.Handle(m)
	e.alter(m, &reply)
	return reply
}

func workers(n int, alter func(protocol.Message, *protocol.Reply)) (targets []protocol.Target) {
	for range n {
		targets = append(targets, &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return altered{impl.New(w), alter} }})
	}
	return targets
}

func correct(protocol.Message, *protocol.Reply) {}

func silentRefusal(m protocol.Message, r *protocol.Reply) {
	if m.Type() == protocol.TypeRefuse {
		r.To = nil
	}
}

func twoBugs(m protocol.Message, r *protocol.Reply) {
	if silentRefusal(m, r); r.View != nil && r.View.Stage > 1 {
		r.View.Paid++
	}
}

func Example() {
	report, _ := search.Run(context.Background(), search.Config{Targets: workers(2, silentRefusal), Seed: 1, Checks: 1000})
	found := report.Findings[0]
	fmt.Println(found.Failure.Name(), "after", len(found.Counterexample.Counterexample().Steps), "messages")
	// Output: to.participants after 2 messages
}

func run(t *testing.T, config search.Config) *search.Report {
	t.Helper()
	report, err := search.Run(t.Context(), config)
	require.NoError(t, err)
	return report
}

func TestTheResultIsTheSameOnAnyNumberOfWorkers(t *testing.T) {
	summary := func(n int, keepGoing bool) string {
		r := run(t, search.Config{Targets: workers(n, twoBugs), Seed: 3, Checks: 300, KeepGoing: keepGoing})
		text := fmt.Sprint(r.Transcripts, r.Messages, r.Moves, r.Evidence(nil))
		for _, f := range r.Findings {
			text += fmt.Sprint(f.Messages, f.Transcript.Messages())
		}
		return text
	}
	for _, keepGoing := range []bool{false, true} {
		assert.Equal(t, summary(1, keepGoing), summary(7, keepGoing))
	}
}

func TestSeedsAndShardsDrawOtherTranscripts(t *testing.T) {
	moves := map[string]bool{}
	for _, config := range []search.Config{{Seed: 1}, {Seed: 2}, {Seed: 1, Shard: 1}, {Seed: 2, Shard: 1}} {
		config.Targets, config.Checks = workers(1, correct), 20
		r := run(t, config)
		assert.Equal(t, 20, r.Transcripts)
		moves[fmt.Sprint(r.Moves)] = true
	}
	assert.Len(t, moves, 4)
}

func TestKeepGoingCollectsOneFailureForEachRule(t *testing.T) {
	var names []string
	for _, f := range run(t, search.Config{Targets: workers(2, twoBugs), Seed: 1, Checks: 300, KeepGoing: true}).Findings {
		names = append(names, f.Failure.Name())
	}
	assert.ElementsMatch(t, []string{"to.participants", "query.open_deal"}, names)
}

func TestAKnownDifferenceHidesNoOtherBug(t *testing.T) {
	known := checker.Known{{Rule: "to.participants"}}
	r := run(t, search.Config{Targets: workers(2, twoBugs), Seed: 1, Checks: 300, Options: checker.Options{Known: known}})
	require.Len(t, r.Findings, 1)
	assert.Equal(t, "query.open_deal", r.Findings[0].Failure.Name())
}

func TestKeepGoingFindsWhatANarrowedWaiverLeaves(t *testing.T) {
	known := checker.Known{{Rule: "to.participants", When: `message.type == "Accept"`}, {Rule: "query.open_deal", Fields: "state"}}
	r := run(t, search.Config{Targets: workers(2, twoBugs), Seed: 1, Checks: 300, KeepGoing: true, Options: checker.Options{Known: known}})
	require.Len(t, r.Findings, 2)
	assert.False(t, r.Findings[0].Flaky || r.Findings[1].Flaky)
}

func TestAVersionThatTheTargetLacksIsNamed(t *testing.T) {
	target := &adapter.InProcess{New: func(w protocol.Init) protocol.Engine {
		if w.Version == protocol.V03 {
			return nil
		}
		return impl.New(w)
	}}
	r := run(t, search.Config{Targets: []protocol.Target{target}, Checks: 5})
	assert.Equal(t, []protocol.Version{protocol.V03}, r.Lacks)
	assert.Equal(t, 5, r.Transcripts)

	_, err := search.Run(t.Context(), search.Config{Targets: []protocol.Target{target}, Checks: 5, Versions: []protocol.Version{protocol.V03}})
	assert.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
}

func TestAnInterruptedSearchSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := search.Run(ctx, search.Config{Targets: workers(2, correct), Progress: func(*search.Report, bool) { cancel() }})
	require.NoError(t, err)
	assert.True(t, r.Interrupted)
	assert.Positive(t, r.Transcripts)
}

func TestASearchNeedsATarget(t *testing.T) {
	_, err := search.Run(t.Context(), search.Config{Checks: 1})
	assert.ErrorContains(t, err, "no target")
}

// One wrong rejection breaks several rules, so the waiver of a finding hides others of its round.
func TestADeterministicTargetIsNeverCalledFlaky(t *testing.T) {
	for _, refused := range []string{protocol.TypeSettle, protocol.TypeVerdict} {
		refuse := func(m protocol.Message, r *protocol.Reply) {
			if m.Type() == refused {
				*r = protocol.Reply{State: r.State, Error: &protocol.Error{Kind: protocol.StateError, Code: protocol.CodeUnauthorized}}
			}
		}
		r := run(t, search.Config{Targets: workers(1, refuse), Seed: 1, Checks: 96, KeepGoing: true})
		require.NotEmpty(t, r.Findings)
		for _, f := range r.Findings {
			assert.False(t, f.Flaky, f.Failure.Name())
		}
	}
}

// stutterer answers a Refuse twice. Written ahead, that shifts its replies; alone, it is seen for what it is.
type stutterer struct {
	protocol.Target
	alone bool
}

func (s stutterer) Isolated(time.Duration) protocol.Target { return stutterer{s.Target, true} }

func (s stutterer) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	profile, replies, err := protocol.Play(s.Target, world, messages)
	at := slices.IndexFunc(messages, func(m protocol.Message) bool { return m.Type() == protocol.TypeRefuse })
	switch {
	case at < 0:
		return profile, replies, err
	case s.alone || at == len(messages)-1:
		return profile, replies[:at], &protocol.Fault{Kind: protocol.Flood}
	}
	return profile, slices.Insert(replies, at, replies[at])[:len(messages)], err
}

func TestAStrayLineIsOneFindingAndNotFlaky(t *testing.T) {
	r := run(t, search.Config{Targets: []protocol.Target{stutterer{Target: workers(1, correct)[0]}}, Seed: 1, Checks: 200, KeepGoing: true})
	require.Len(t, r.Findings, 1)
	assert.Equal(t, "target.flood", r.Findings[0].Failure.Name())
	assert.False(t, r.Findings[0].Flaky)
}

// inits counts the runs of a target.
type inits struct {
	protocol.Target
	count int
}

func (c *inits) Init(world protocol.Init) (protocol.Profile, error) {
	c.count++
	return c.Target.Init(world)
}

func TestACallersSingleRunHolds(t *testing.T) {
	const checks = 200
	runs := func(options checker.Options) int {
		target := &inits{Target: workers(1, correct)[0]}
		run(t, search.Config{Targets: []protocol.Target{target}, Versions: []protocol.Version{protocol.V03}, Checks: checks, Options: options})
		return target.count - 1 // the greeting
	}
	assert.Equal(t, checks, runs(checker.Options{SingleRun: true}))
	assert.Equal(t, checks, runs(checker.Options{SingleRun: true, PropertiesOnly: true}))
	assert.Greater(t, runs(checker.Options{}), checks)
	assert.Greater(t, runs(checker.Options{PropertiesOnly: true}), runs(checker.Options{}))
}

func TestASearchIsByItsDialect(t *testing.T) {
	dialect := protocol.Preset(protocol.V03)
	dialect.States = map[protocol.State]protocol.State{protocol.Offered: "Open"}
	searched := func(engine func(protocol.Init) protocol.Engine) *search.Report {
		return run(t, search.Config{Targets: []protocol.Target{&adapter.InProcess{New: engine}}, Dialect: dialect, Seed: 1, Checks: 100})
	}
	assert.Empty(t, searched(func(world protocol.Init) protocol.Engine { return model.New(world) }).Findings)

	found := searched(func(world protocol.Init) protocol.Engine {
		world.Dialect = nil
		return model.New(world)
	}).Findings
	require.Len(t, found, 1)
	assert.Equal(t, dialect, found[0].Transcript.Init.Dialect)
	assert.Len(t, found[0].Transcripts()[0].Steps, 1)
}
