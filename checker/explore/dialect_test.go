package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var oneLumpDeal = Bounds{Deals: 1, Parties: 1, Stages: 1, Omit: noOracle}

func explored(t *testing.T, config Config) *Report {
	t.Helper()
	report, err := Run(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, report.CutShort)
	return report
}

// everyNth picks some of the drawn dialects, and fewer for a short test.
func everyNth(n int) (seeds []int) {
	if testing.Short() {
		n *= 4
	}
	for seed := 0; seed < sample.DrawnDialects; seed += n {
		seeds = append(seeds, seed)
	}
	return seeds
}

func modelAsTarget(profile protocol.Profile) []protocol.Target {
	return []protocol.Target{&adapter.InProcess{Profile: profile, New: func(world protocol.Init) protocol.Engine { return model.New(world) }}}
}

func everyPropertyKnown() (known checker.Known) {
	for _, p := range monitor.Properties() {
		known = append(known, checker.Waiver{Property: p.Name})
	}
	return known
}

func TestWhatADialectBreaks(t *testing.T) {
	for file, want := range map[string][]string{
		`{"closes_at":"after_due"}`:                                          nil,
		`{"deadline":"once"}`:                                                nil,
		`{"deadline":"once", "tries":"unlimited"}`:                           nil,
		`{"tries":"unlimited"}`:                                              {"deals_end failed in 6, of which 3 repeat"},
		`{"timeouts":[]}`:                                                    {"deals_end failed in 2"},
		`{"timeouts":[], "closes_at":"after_due"}`:                           {"deals_end failed in 2"},
		`{"timeouts":["Offered","Accepted","Held","Adjudicating"]}`:          {"deals_end failed in 6"},
		`{"rejection":"closes", "earned":"never"}`:                           {"rejection_is_harmless failed in 2", "performer_is_paid failed in 5"},
		`{"base":"v0.2", "earned":"audited", "captured_verdict":"rejected"}`: {"rejection_is_harmless " + checker.KnownWeakness + " in 2"},
	} {
		report := explored(t, Config{Dialect: sample.ParseDialect(file), Bounds: []Bounds{oneLumpDeal}})
		var found []string
		for _, f := range report.Findings {
			text := fmt.Sprint(f.Property, " ", f.Status, " in ", len(f.Transcript.Steps))
			if f.Loop > 0 {
				text += fmt.Sprint(", of which ", f.Loop, " repeat")
			}
			found = append(found, text)
		}
		assert.ElementsMatch(t, want, found, file)
		assert.True(t, report.Graphs[0].Finished, file)
	}
}

func TestAKnownPropertyIsNoFailureInADialect(t *testing.T) {
	config := Config{Dialect: sample.ParseDialect(`{"tries":"unlimited"}`), Bounds: []Bounds{oneLumpDeal}}
	for _, config.Targets = range [][]protocol.Target{nil, modelAsTarget(protocol.Profile{})} {
		config.Options.Known = nil
		assert.Equal(t, checker.Failed, explored(t, config).Evidence.Properties["deals_end"])
		config.Options.Known = checker.Known{{Property: "deals_end"}}
		assert.False(t, slices.ContainsFunc(explored(t, config).Findings, func(f Finding) bool { return f.Status == checker.Failed }))
	}
}

func TestEveryFindingInADialectShowsOnReplay(t *testing.T) {
	for _, seed := range everyNth(7) {
		for _, f := range explored(t, Config{Dialect: sample.Dialect(seed), Bounds: []Bounds{oneLumpDeal}}).Findings {
			if f.Loop == 0 {
				others := slices.DeleteFunc(everyPropertyKnown(), func(w checker.Waiver) bool { return w.Property == f.Property })
				result := checker.Judge(f.Transcript, checker.Options{Known: others, Demand: []string{f.Property}})
				require.NotNil(t, result.Failure, "seed %d: %s: %s", seed, f.Property, f.Detail)
				require.Equal(t, f.Property, result.Failure.Name(), "seed %d", seed)
				continue
			}
			messages := f.Transcript.Messages()
			world := model.New(f.Transcript.Init)
			for _, m := range slices.Concat(messages, slices.Repeat(messages[len(messages)-f.Loop:], 20)) {
				world.Apply(m)
			}
			require.False(t, world.Deal(ownID).State.Closed(), "seed %d", seed)
			require.Greater(t, world.Now(), int64(20), "seed %d", seed)
		}
	}
}

// The table must foretell the whole model along long random runs, in which deals grow ever more overdue.
func TestTheTableFollowsTheWholeModelInEveryDialect(t *testing.T) {
	for _, seed := range everyNth(23) {
		x := finished(t, sample.Dialect(seed), Bounds{Deals: 2, Parties: 1, Stages: 1, Omit: noOracle}, false)
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		for range 200 {
			world := model.New(x.init)
			at := emptyWorld
			for range 25 {
				choices := slices.DeleteFunc(slices.Collect(x.transitionsFrom(at)), func(tr transition) bool {
					return !tr.accepted && random.IntN(30) > 0 // or few runs would get far
				})
				tr := choices[random.IntN(len(choices))]
				require.Equal(t, world.Apply(x.letters[tr.letter].to(int(tr.slot), int(tr.other))).Accepted(), tr.accepted, "seed %d", seed)
				at = tr.next
				for i := range x.deals {
					require.Equal(t, (&tableEntry{dealState: &dealState{model: world.Deal(dealID(i))}}).state(), x.entries[x.slot(at, i)].state(), "seed %d", seed)
				}
			}
		}
	}
}

func TestTheAlphabetHasEveryTypeFromEachOfItsSenders(t *testing.T) {
	dialects := []*protocol.Dialect{protocol.Preset(protocol.V02), protocol.Preset(protocol.V03)}
	for seed := range sample.DrawnDialects {
		dialects = append(dialects, sample.Dialect(seed))
	}
	for _, dialect := range dialects {
		letters := newAlphabet(dialect.Init(), Bounds{Deals: 2, Parties: 1, Stages: 1}, nil).letters
		for _, kind := range model.MessageTypes(dialect) {
			var senders []string
			for _, l := range letters {
				if l.message.Type() == kind.Name {
					senders = append(senders, l.message.From())
				}
			}
			require.NotEmpty(t, senders, kind.Name)
			for _, role := range kind.Senders {
				require.Contains(t, senders, partyIn(role), kind.Name)
			}
		}
	}
}

func TestAPoolSettlesHoweverItIsOfferedAndWhoeverSends(t *testing.T) {
	for _, file := range []string{`{"pool_offers":"joint"}`, `{"pool_offers":"split"}`, `{"senders":{"Settle":["E"], "EscrowHold":["C"]}}`} {
		x := finished(t, sample.ParseDialect(file), Bounds{Deals: 1, Parties: 2, Stages: 1, Omit: noOracle}, true)
		assert.True(t, slices.ContainsFunc(x.entries, func(e *tableEntry) bool {
			return e.state() == protocol.ClosedSettled && len(e.model.Members) == 2
		}), file)
	}
	// Here C2's offer binds C1 to more than C1 ever offers.
	finished(t, sample.ParseDialect(`{"pool_offers":"joint", "tries":1}`), Bounds{Deals: 2, Parties: 2, Stages: 1, Funds: 4, Omit: noOracle}, true)
}

func TestAWalkCoversADialect(t *testing.T) {
	for _, seed := range everyNth(41) {
		report := explored(t, Config{
			Dialect: sample.Dialect(seed), Bounds: []Bounds{oneLumpDeal},
			Targets: modelAsTarget(protocol.Profile{}), Options: checker.Options{Known: everyPropertyKnown()},
		})
		require.Nil(t, report.Failure, "seed %d", seed)
		require.Equal(t, report.Graphs[0].Transitions, report.Graphs[0].Walk.Agreed, "seed %d", seed)
	}
}

func TestAWalkTellsATargetFromItsDialect(t *testing.T) {
	ignoresTheDialect := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		world.Dialect = nil
		return model.New(world)
	}}
	for _, file := range []string{
		`{"closes_at":"after_due"}`, `{"deadline":"once"}`, `{"tries":"unlimited"}`, `{"timeouts":["Offered","Accepted","Held","Adjudicating"]}`,
		`{"closers":{"Cancel":{"senders":["C"], "needs":["Held"], "closes":"Closed:cancelled"}}}`,
	} {
		report := explored(t, Config{
			Dialect: sample.ParseDialect(file), Bounds: []Bounds{oneLumpDeal},
			Targets: []protocol.Target{ignoresTheDialect}, Options: checker.Options{Known: everyPropertyKnown()},
		})
		assert.NotNil(t, report.Failure, file)
	}
}

func TestAWalkMakesDoWithAnyOnePredicate(t *testing.T) {
	walk := func(kept string) (*Report, error) {
		omits := []protocol.Feature{protocol.FeatureOutOfChannel, protocol.FeatureNamedRoles, protocol.MalformedEmpty}
		for _, predicate := range predicates {
			if predicate != kept {
				omits = append(omits, protocol.Feature(predicate))
			}
		}
		return Run(t.Context(), Config{Dialect: protocol.Preset(protocol.V03), Bounds: []Bounds{oneLumpDeal}, Targets: modelAsTarget(protocol.Profile{Omits: omits})})
	}
	for _, kept := range predicates {
		report, err := walk(kept)
		require.NoError(t, err)
		assert.Equal(t, report.Graphs[0].Transitions, report.Graphs[0].Walk.Agreed, kept)
		assert.Equal(t, checker.Held, report.Evidence.Properties["quorum"], "a deal settles with %s", kept)
	}
	_, err := walk("")
	assert.ErrorContains(t, err, "every predicate is omitted")
}

func TestADialectsDiagramIsInItsWords(t *testing.T) {
	diagram, err := DrawDialect(t.Context(), sample.ParseDialect(`{"pools":false, "graduated":false, "tries":1,
		"states":{"Held":"Funded", "Closed:settled":"Done"}, "timeouts":["Offered","Accepted","Held","Adjudicating"],
		"closers":{"Cancel":{"senders":["C"], "needs":["Held"], "closes":"Closed:cancelled"}}}`))
	require.NoError(t, err)
	assert.Contains(t, diagram.Mermaid(), "Funded --> cancelled: Cancel\n")
	assert.Contains(t, diagram.Mermaid(), "Settling --> Done: Settle\n")
	assert.Contains(t, diagram.Mermaid(), "Settling --> breach: changed terms\n")
	assert.Contains(t, diagram.DOT(), `"Done" [peripheries=2]`)
}
