package learn_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/checker/search"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

var drawn = flag.Int("dialects", 1, "how many drawn dialects to recover")

// A fault stands between a message and the engine.
type fault func(protocol.Message, protocol.Engine) protocol.Reply

type faulty struct {
	protocol.Engine
	fault fault
}

func (f faulty) Handle(m protocol.Message) protocol.Reply { return f.fault(m, f.Engine) }

// outsider is the engine in one dialect, whatever an Init says. It may have a fault.
func outsider(d *protocol.Dialect, f fault) protocol.Target {
	return &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		if world.Version != d.Base {
			return nil
		}
		world.Dialect = d
		if f == nil {
			return impl.New(world)
		}
		return faulty{impl.New(world), f}
	}}
}

func run(t *testing.T, target protocol.Target, checks int) *learn.Report {
	t.Helper()
	found, err := learn.Run(t.Context(), learn.Config{Targets: []protocol.Target{target}, Seed: 1, Checks: checks})
	require.NoError(t, err)
	return found
}

// firstFailure fuzzes a target's replies against a dialect.
func firstFailure(t *testing.T, d *protocol.Dialect, target protocol.Target, checks int) *checker.Result {
	t.Helper()
	config := search.Config{Targets: []protocol.Target{target}, Dialect: d, Seed: 99, Checks: checks}
	for _, p := range monitor.Properties() {
		config.Options.Known = append(config.Options.Known, checker.Waiver{Property: p.Name})
	}
	found, err := search.Run(t.Context(), config)
	require.NoError(t, err)
	if len(found.Findings) == 0 {
		return nil
	}
	return found.Findings[0].Result
}

func names(unexplained []learn.Unexplained) (all []string) {
	for _, u := range unexplained {
		all = append(all, fmt.Sprint(u.Failure.Name(), u.Failure.Differences, u.Result.Counterexample().Messages()))
	}
	return all
}

func TestRecoversDrawnDialects(t *testing.T) {
	for seed := range *drawn {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { requireRecovered(t, sample.Dialect(seed)) })
	}
}

func TestGetsPastAChoiceThatHidesBetterOnes(t *testing.T) {
	for name, truth := range map[string]*protocol.Dialect{
		"a sender in place of rejected Offers":     sample.Dialect(18),
		"any order of errors in place of a sender": sample.Dialect(107),
		"unlimited tries in place of two settings": sample.ParseDialect(`{"tries":5,"closes_as":{"verdict.third_inconclusive":"Closed:undecided"}}`),
	} {
		t.Run(name, func(t *testing.T) { requireRecovered(t, truth) })
	}
}

// requireRecovered learns from the engine in a dialect, and requires that one or one that behaves the same.
func requireRecovered(t *testing.T, truth *protocol.Dialect) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	t.Parallel()
	found, err := learn.Fit(t.Context(), learn.Config{Targets: []protocol.Target{outsider(truth, nil)}, Seed: 1})
	require.NoError(t, err)
	about := fmt.Sprintf("true: %s\nlearned: %s", truth.Object(), found.Dialect.Object())
	require.Empty(t, names(found.Unexplained), about)
	require.Empty(t, found.Proposals, about)
	require.Empty(t, found.Incomplete, about)
	if other := firstFailure(t, truth, outsider(found.Dialect, nil), 1000); other != nil {
		t.Fatal(about, "\nthey differ: ", other.Failure.Differences, other.Counterexample().Messages())
	}

	path := filepath.Join(t.TempDir(), "dialect.yaml")
	require.NoError(t, os.WriteFile(path, found.YAML(), 0o600))
	read, err := checker.LoadDialect(path)
	require.NoError(t, err)
	assert.Equal(t, found.Dialect.Object().String(), read.Object().String())
}

const fewChecks = 300

func TestAPresetHasNoDifferences(t *testing.T) {
	for _, version := range protocol.Versions() {
		found := run(t, outsider(protocol.Preset(version), nil), fewChecks)
		assert.Equal(t, "format: 1\nbase: "+string(version)+"\n", string(found.YAML()))
		assert.Empty(t, found.Known())
		assert.Empty(t, found.Proposals)
		assert.Equal(t, fewChecks, found.Tally.Transcripts)
	}
}

func TestSaysWhatAChoiceCosts(t *testing.T) {
	truth := sample.ParseDialect(`{"timeouts":["Proposed","Offered","Accepted","Held","Adjudicating"],"closes_at":"after_due","checklist_failure":"never"}`)
	found := run(t, outsider(truth, nil), fewChecks)
	assert.Equal(t, `format: 1
base: v0.3

# Whether a Tick closes a deal when the clock reaches its due, or only after. In v0.3: due.
closes_at: after_due

# The states in which a Tick closes a deal. In v0.3: [Proposed, Offered, Accepted, Held, Adjudicating, Settling].
# WARNING: it breaks deals_end: a deal can stay open, and its cash locked, for ever.
timeouts: [Proposed, Offered, Accepted, Held, Adjudicating]

# Which accepted message carries ChecklistFailure. In v0.3: on_disclosure.
# WARNING: the published texts say that missing evidence gives a ChecklistFailure (BD-02).
checklist_failure: never
`, string(found.YAML()))
	var lengths []int
	for _, d := range found.Differences {
		lengths = append(lengths, d.Shown.Failure.Step+1)
	}
	assert.Equal(t, []int{2, 6, 4}, lengths)
	require.Len(t, found.Breaks, 1)
	assert.True(t, found.Breaks[0].Confirmed)
	assert.Equal(t, "deals_end", found.Known()[0].Property)
}

func TestConfirmsARunThatNeverEnds(t *testing.T) {
	found := run(t, outsider(sample.ParseDialect(`{"tries":"unlimited"}`), nil), fewChecks)
	require.Len(t, found.Breaks, 1)
	b := found.Breaks[0]
	assert.Equal(t, "deals_end [tries: unlimited] true true", fmt.Sprint(b.Property, " ", b.Causes, b.Confirmed, b.Loop > 0))
}

func TestEveryPropertyHasACost(t *testing.T) {
	for _, p := range monitor.Properties() {
		assert.NotEmpty(t, learn.Break{Violation: checker.Violation{Property: p.Name}}.Cost(), p.Name)
	}
}

// editing is a fault that changes replies.
func editing(edit func(protocol.Message, *protocol.Reply)) fault {
	return func(m protocol.Message, e protocol.Engine) protocol.Reply {
		reply := e.Handle(m)
		edit(m, &reply)
		return reply
	}
}

func refusing(matches func(protocol.Message) bool) fault {
	return func(m protocol.Message, e protocol.Engine) protocol.Reply {
		if matches(m) {
			m = m.With("type", protocol.String("Unheard"))
		}
		return e.Handle(m)
	}
}

var refundsTooMuch = editing(func(_ protocol.Message, r *protocol.Reply) {
	for i := range r.Events {
		if r.Events[i].Kind == protocol.TransferRefund {
			r.Events[i].Cash++
		}
	}
})

func TestABugIsNotLaundered(t *testing.T) {
	for rule, f := range map[string]fault{
		"close.refunds_rest": refundsTooMuch,
		// Another spelling of Held would explain this one reply, and so would omitting Disclose the next.
		"verdict.inconclusive": editing(func(m protocol.Message, r *protocol.Reply) {
			if m.Type() == protocol.TypeVerdict && r.OK && r.State == protocol.Held {
				r.State = protocol.Adjudicating
			}
		}),
		"tick.advances": refusing(func(m protocol.Message) bool { return m.Type() == protocol.TypeTick && m.Get("steps").IntOr(1) == 2 }),
	} {
		found := run(t, outsider(protocol.Preset(protocol.V03), f), fewChecks)
		assert.Empty(t, found.Differences, rule)
		assert.Empty(t, found.Proposals, rule)
		require.NotEmpty(t, found.Unexplained, rule)
		waived := slices.IndexFunc(found.Known(), func(w checker.Waiver) bool { return w.Fields != "" && (w.Rule == rule || w.Rule == "form.well_formed") })
		assert.GreaterOrEqual(t, waived, 0, "%s: %v", rule, found.Known())
	}
}

func TestLearningGoesOnPastACrash(t *testing.T) {
	crashes := editing(func(m protocol.Message, _ *protocol.Reply) {
		if m.Type() == protocol.TypeOracleReveal {
			panic("no")
		}
	})
	found := run(t, outsider(sample.ParseDialect(`{"tries":2}`), crashes), fewChecks)
	require.Len(t, found.Unexplained, 1)
	assert.Equal(t, "target.crash", found.Unexplained[0].Failure.Name())
	assert.Empty(t, found.Known())
	assert.Equal(t, 2, found.Dialect.Tries)
}

func TestProposesWhatATargetLacks(t *testing.T) {
	lacks := protocol.Profile{Omits: []protocol.Feature{protocol.FeatureSupersede, protocol.ArtifactSHA256}}
	small := func(m protocol.Message, e protocol.Engine) protocol.Reply {
		if m.Type() == protocol.TypeTick && m.Get("steps").IntOr(1) > 1e6 {
			m = m.With("steps", protocol.Int(1e6))
		}
		reply := refusing(func(m protocol.Message) bool { return lacks.Excludes(m, nil) != "" })(m, e)
		reply.To = nil
		return reply
	}
	found := run(t, outsider(protocol.Preset(protocol.V03), small), 1500)
	assert.Empty(t, names(found.Unexplained))
	assert.Empty(t, found.Differences)
	assert.ElementsMatch(t, append(lacks.Omits, protocol.MalformedLimit), found.Profile.Omits)
	assert.Equal(t, []protocol.ReplyField{protocol.FieldTo}, found.Profile.Unreported())
	for _, p := range found.Proposals {
		assert.NotNil(t, p.Shown, p)
	}
}

func TestAnInterruptionIsNoAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	found, err := learn.Run(ctx, learn.Config{Targets: []protocol.Target{outsider(protocol.Preset(protocol.V03), nil)}})
	require.NoError(t, err)
	assert.Equal(t, "interrupted", found.Incomplete)
}

func TestExplainNamesAnOptionOnlyIfItHolds(t *testing.T) {
	usual := protocol.Preset(protocol.V03)
	explain := func(target protocol.Target) string {
		return fmt.Sprint(learn.Explain(t.Context(), target, firstFailure(t, usual, target, 1000)))
	}
	assert.Equal(t, "[closes_at: after_due]", explain(outsider(sample.ParseDialect(`{"closes_at":"after_due"}`), nil)))
	assert.Equal(t, "[states: {Held: Funded}]", explain(outsider(sample.ParseDialect(`{"states":{"Held":"Funded"}}`), nil)))
	for _, tries := range []string{`2`, `4`, `5`, `9`, `"unlimited"`} {
		assert.Equal(t, "[tries: "+strings.Trim(tries, `"`)+"]", explain(outsider(sample.ParseDialect(`{"tries":`+tries+`}`), nil)))
	}
	assert.Equal(t, "[]", explain(outsider(usual, refundsTooMuch)))
	assert.Equal(t, "[]", explain(outsider(usual, editing(func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeAccept && !r.OK && r.State == protocol.Accepted {
			r.State = protocol.Offered
		}
	}))))
}
