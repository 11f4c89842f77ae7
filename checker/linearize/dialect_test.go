package linearize

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func TestTheSearchAgreesWithTheDefinitionInEveryDialect(t *testing.T) {
	const historiesEach = 10
	verdicts := map[bool]int{}
	for n := range sample.DrawnDialects {
		dialect := sample.Dialect(n)
		for i := range cases(historiesEach) {
			seed := uint64(n)<<32 + i
			h := doubtful(seed, 11, dialect)
			want := someOrderExplains(h, nil)
			verdicts[want]++
			if found := searched(h, true).found != nil; found != want {
				t.Fatalf("dialect %d, history %d: found is %t in\n%s", n, i, found, text(h))
			}
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), max(verdicts[true], verdicts[false])/10)
}

// It takes longer histories for deals to get as far as the states in which dialects differ most.
func TestShortCutsLoseNoOrderInAnyDialect(t *testing.T) {
	const historiesEach = 2
	for n := range cases(sample.DrawnDialects) {
		dialect := sample.Dialect(int(n))
		for i := range uint64(historiesEach) {
			h := doubtful(n<<32+i, 60, dialect)
			require.Equal(t, searched(h, false).found != nil, searched(h, true).found != nil, "dialect %d, history %d", n, i)
		}
	}
}

func TestALongHistoryIsJudgedInFewStepsInADialect(t *testing.T) {
	const calls = 1000
	for n := range int(cases(40)) {
		w := busy(calls)
		w.dialect = sample.Dialect(n)
		w.version = w.dialect.Base
		s := searched(w.record(1), true)
		require.NotNil(t, s.found, "dialect %d", n)
		assert.Less(t, s.steps, 15*calls, "dialect %d", n)
	}
}

// plans writes races, and every tenth time a crash.
func plans(dialect *protocol.Dialect, profile protocol.Profile, count int) (all []traces.Transcript) {
	config := Config{Clients: 4}
	for i := range count {
		config.Crash = i%10 == 0
		_, _, plan := config.plan(greeting.Answer{Init: dialect.Init(), Profile: profile}, i)
		all = append(all, plan)
	}
	return all
}

// accepted lists the types of which the model accepts a message in the plans, and requires that the target omits none.
func accepted(t *testing.T, plans []traces.Transcript) []string {
	types := map[string]bool{}
	for _, plan := range plans {
		world := model.New(plan.Init)
		for _, m := range plan.Messages() {
			outcome := world.Apply(m)
			require.Empty(t, outcome.Omitted(m, plan.Profile))
			if outcome.Accepted() {
				types[m.Type()] = true
			}
		}
	}
	return slices.Collect(maps.Keys(types))
}

func TestPlansSendEveryTypeOfMessage(t *testing.T) {
	withoutQuery := protocol.Profile{Omits: []protocol.Feature{protocol.FeatureQuery}} // an OutOfHonestyChannel then carries a restart
	dialects := []*protocol.Dialect{protocol.Preset(protocol.V02), protocol.Preset(protocol.V03)}
	for n := range int(cases(30)) {
		dialects = append(dialects, sample.Dialect(n))
	}
	for i, dialect := range dialects {
		types := accepted(t, append(plans(dialect, protocol.Profile{}, 150), plans(dialect, withoutQuery, 1)...))
		for _, kind := range model.MessageTypes(dialect) {
			assert.Contains(t, types, kind.Name, "dialect %d", i)
		}
	}
}

func TestPlansMakeDoWithWhatATargetHas(t *testing.T) {
	predicates := []protocol.Feature{protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256}
	for _, kept := range predicates {
		omits := slices.DeleteFunc(protocol.Features(), func(f protocol.Feature) bool { return f == kept || f == protocol.FeatureFunds })
		all := plans(protocol.Preset(protocol.V03), protocol.Profile{Omits: omits}, 100)
		assert.Contains(t, accepted(t, all), protocol.TypeSettle, kept)
		assert.Positive(t, Restarts(all[0]), kept)
	}
	target := &adapter.InProcess{Profile: protocol.Profile{Omits: predicates}, New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
	_, err := Search(t.Context(), Config{Target: target, Clients: 2, Checks: 1})
	assert.ErrorContains(t, err, "omits every predicate")
}

func TestASearchJudgesATargetByItsDialect(t *testing.T) {
	dialect := sample.ParseDialect(`{"closes_at":"after_due", "closers":{"Cancel":{"senders":["C"], "needs":["Held"], "closes":"Closed:cancelled"}}}`)
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		world.Dialect = dialect
		return &locked{world: model.New(world)}
	}}
	config := Config{Target: target, Dialect: dialect, Clients: 4, Checks: 200}
	report, err := Search(t.Context(), config)
	require.NoError(t, err)
	assert.Nil(t, report.Found)

	config.Dialect = protocol.Preset(protocol.V03)
	report, err = Search(t.Context(), config)
	require.NoError(t, err)
	assert.NotNil(t, report.Found)
}

type locked struct {
	sync.Mutex
	world *model.World
}

func (e *locked) Handle(m protocol.Message) protocol.Reply {
	e.Lock()
	defer e.Unlock()
	return e.world.Handle(m)
}
