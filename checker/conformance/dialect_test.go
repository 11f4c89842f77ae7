package conformance

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestEachRuleOfADialectHasACaseThatTheEnginePasses(t *testing.T) {
	engine := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
	for seed := range 2 {
		dialect := sample.Dialect(seed)
		cases := ExtendedIn(dialect)
		var applied model.RuleSet
		for _, c := range cases {
			if rule := model.Lookup(c.Rule); slices.ContainsFunc(c.outcomes(), func(o *model.Outcome) bool { return o.Rules.Has(rule) }) {
				applied.Add(rule)
			}
			read, err := parse(c.File())
			require.NoError(t, err, c.ID)
			require.Equal(t, string(c.File()), string(read.File()))
		}
		for _, rule := range model.Rules() {
			assert.Equal(t, rule.InDialect(dialect), applied.Has(rule), "%s in dialect %d", rule.ID, seed)
		}
		assert.Len(t, withStatus(runAll(t, engine, cases), Pass), len(cases))
	}
}

func TestCasesTellADialectFromEachNeighbourAndAreJudgedAgainUnderIt(t *testing.T) {
	dialect := sample.ParseDialect(`{"tries":5,"closes_at":"after_due","senders":{"Refuse":["A","C"],"EscrowHold":["C"]},"errors":{"hold.amount":"app::Bad/x"}}`)
	cases := ExtendedIn(dialect)
	for _, change := range changes(dialect) {
		neighbour := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
			world.Dialect = change.neighbour
			return model.New(world)
		}}
		assert.NotEmpty(t, withStatus(runAll(t, neighbour, cases), Fail), change.name)
	}
	results := runAll(t, target(nil), append(Under(Published(), dialect), cases...))
	assert.Contains(t, withStatus(results, Fail), "SM-01", "its hold is the escrow's")
	assert.Equal(t, len(cases), results.Totals[SuiteExtended].Passed)
	text, err := json.Marshal(results)
	require.NoError(t, err)
	read, err := ParseResults(text)
	require.NoError(t, err)
	assert.Equal(t, dialectFormat, read.Format)
	assert.Zero(t, read.Review())
	read.Dialect = nil
	assert.NotEmpty(t, read.Review().Contradictions)
}
