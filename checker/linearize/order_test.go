package linearize

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// someOrderExplains is the definition, with none of the search's short cuts.
func someOrderExplains(t traces.Transcript, taken []int) bool {
	world, left := model.New(t.Init), false
	for _, i := range taken {
		world.Apply(t.Steps[i].Message)
	}
	for i, step := range t.Steps {
		if slices.Contains(taken, i) {
			continue
		}
		left = left || step.Reply != nil
		inTurn := true
		for j, other := range t.Steps {
			isTaken := slices.Contains(taken, j)
			inTurn = inTurn && (isTaken || other.Reply == nil || other.Call.Return >= step.Call.Start) &&
				(!isTaken || !step.Call.Over || other.Call.Start <= step.Call.Return)
		}
		if inTurn && (step.Reply == nil || checker.Agree(world.Try(step.Message).Nearest(step.Reply, t.Profile), step.Reply, t.Profile)) &&
			someOrderExplains(t, append(taken, i)) {
			return true
		}
	}
	return !left
}

// doubtful is a history that was right until some of its calls were moved in time.
// A nil dialect stands for either preset.
func doubtful(seed uint64, calls int, dialect *protocol.Dialect) traces.Transcript {
	random := rand.New(rand.NewPCG(seed, 2))
	w := workload{
		version: protocol.Versions()[random.IntN(2)], calls: calls, clients: 2 + random.IntN(3), open: 1 + random.IntN(3),
		ticks: 5 + random.IntN(25), ledgers: random.IntN(15), lifetime: 1 + random.IntN(4), unknown: random.IntN(2) * 1500 / calls, funds: 10,
	}
	if dialect != nil {
		w.version, w.dialect = dialect.Base, dialect
	}
	t := w.record(seed)
	if random.IntN(4) == 0 {
		t.Profile.Reports = []protocol.ReplyField{protocol.FieldState, protocol.FieldView, protocol.FieldEvents}[:random.IntN(3)]
	}
	for range random.IntN(3) {
		c, shift := t.Steps[random.IntN(calls)].Call, random.Int64N(1000)-500
		c.Start, c.Return = c.Start+shift, c.Return+shift
	}
	for _, step := range t.Steps {
		step.Call.Over = step.Reply == nil && random.IntN(2) == 0
	}
	return t
}

func searched(t traces.Transcript, shortCuts bool) *orderSearch {
	spans, _ := spans(t)
	s := newOrderSearch(t, listCalls(t, spans), nil)
	s.everyOrder = !shortCuts
	if shortCuts {
		s.narrowClock()
	}
	s.run(func() bool { return true })
	return s
}

func text(t traces.Transcript) string {
	var out bytes.Buffer
	_ = traces.Write(&out, t)
	return out.String()
}

func cases(n uint64) uint64 {
	if testing.Short() {
		return n / 10
	}
	return n
}

func TestTheSearchAgreesWithTheDefinition(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range cases(1000) {
		h := doubtful(seed, 11, nil)
		want := someOrderExplains(h, nil)
		verdicts[want]++
		for _, shortCuts := range []bool{false, true} {
			if found := searched(h, shortCuts).found != nil; found != want {
				t.Fatalf("seed %d, short cuts %t: found is %t in\n%s", seed, shortCuts, found, text(h))
			}
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), int(cases(1000))/10)
}

func TestShortCutsLoseNoOrderAndProjectionsRefuteNoGoodHistory(t *testing.T) {
	for seed := range cases(150) {
		h := doubtful(seed, 40+int(seed%4)*40, nil)
		s, want := searched(h, true), searched(h, false).found != nil
		require.Equal(t, want, s.found != nil, "seed %d", seed)
		result, err := Judge(t.Context(), h, checker.Options{})
		require.NoError(t, err)
		require.Equal(t, !want, result.Failed(), "seed %d", seed)
		long := findLongOrder(h, listCalls(h, result.spans), nil, func() bool { return true })
		require.Equal(t, want, long.found != nil, "seed %d", seed)
		if id := h.Steps[seed%40].Message.OfferID(); want && id != "" {
			if projection := s.project(s.family(id)); projection != nil {
				projection.run(func() bool { return true })
				require.NotNil(t, projection.found, "seed %d", seed)
			}
		}
	}
}

func TestALongHistoryIsJudgedInFewSteps(t *testing.T) {
	const calls = 2000
	stalling, lossy := busy(calls), busy(calls)
	stalling.burst, lossy.unknown = 100, 2
	for _, w := range []workload{busy(calls), stalling, lossy} {
		result, err := Judge(t.Context(), w.record(1), checker.Options{})
		require.NoError(t, err)
		assert.False(t, result.Failed())
		assert.GreaterOrEqual(t, result.Ordered.Judged, calls-result.Unknown)
		assert.Less(t, result.search.steps, 4*calls)
	}
	for how := range corruptions {
		h := busy(calls).record(1)
		spoiled := corrupt(h, how)
		result, err := Judge(t.Context(), h, checker.Options{})
		require.NoError(t, err)
		require.NotNil(t, result.Conflict, how)
		assert.Equal(t, spoiled, result.Conflict.Step, how)
		assert.Contains(t, result.Conflict.Relevant, spoiled, how)
		assert.Less(t, result.search.steps, 15*calls, how)
		require.NoError(t, result.WriteTimeline(new(bytes.Buffer)))
	}
}

func TestALimitIsNoPass(t *testing.T) {
	timed, cancel := limit.Time(t.Context(), time.Nanosecond)
	defer cancel()
	<-timed.Done()
	result, err := Judge(timed, busy(100).record(1), checker.Options{})
	require.NoError(t, err)
	assert.Contains(t, result.Incomplete, "the time limit of 1ns ran out")
	assert.False(t, result.Failed())

	cramped, cancel := limit.Memory(t.Context(), -1)
	defer cancel()
	<-cramped.Done()
	assert.Contains(t, limit.WhyEnded(cramped), "memory limit")
}

func TestTheHashCoversEveryFieldOfADeal(t *testing.T) {
	for kind, fields := range map[reflect.Type]int{
		reflect.TypeFor[model.Deal](): 10, reflect.TypeFor[model.Member](): 6, reflect.TypeFor[model.Evidence](): 2, reflect.TypeFor[protocol.Terms](): 11,
	} {
		assert.Equal(t, fields, kind.NumField(), "%v has changed: see to hashDeal", kind)
	}
}
