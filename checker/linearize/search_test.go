package linearize_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// slow is the model behind a lock. It pauses in each call of a kind, so that those overlap even on one busy core.
type slow struct {
	sync.Mutex
	world *model.World
	kind  string
	racy  bool // it decides before the pause, and commits after it
}

func (e *slow) Handle(m protocol.Message) protocol.Reply {
	e.Lock()
	defer e.Unlock()
	if m.Type() != e.kind {
		return e.world.Handle(m)
	}
	outcome := e.world.Try(m)
	e.Unlock()
	time.Sleep(100 * time.Microsecond)
	e.Lock()
	if !e.racy || !outcome.Reply.OK {
		return e.world.Handle(m)
	}
	e.world.Commit(outcome)
	return outcome.Reply
}

func slowTarget(kind string, racy bool) *adapter.InProcess {
	return &adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		return &slow{world: model.New(world), kind: kind, racy: racy}
	}}
}

func builtIn() *adapter.InProcess {
	return &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
}

func search(t testing.TB, config linearize.Config) *linearize.Report {
	config.Seed, config.Clients = 1, max(config.Clients, 4)
	found, err := linearize.Search(t.Context(), config)
	require.NoError(t, err)
	return found
}

func ExampleSearch() {
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
	report, err := linearize.Search(context.Background(), linearize.Config{Target: target, Clients: 4, Seed: 1, Checks: 100})
	fmt.Println(report.Histories, report.Found, err)
	// Output: 100 <nil> <nil>
}

func TestACorrectEnginePassesEveryScene(t *testing.T) {
	found := search(t, linearize.Config{Target: slowTarget(protocol.TypeSettle, false), Checks: 200})
	assert.Nil(t, found.Found)
	assert.Empty(t, found.Incomplete)
	assert.Len(t, found.Scenes, 13)
	assert.Positive(t, found.Overlapped)
}

func TestARaceIsFoundAndShrunk(t *testing.T) {
	for kind, mostCalls := range map[string]int{protocol.TypeOffer: 5, protocol.TypeEscrowHold: 9} {
		found := search(t, linearize.Config{Target: slowTarget(kind, true), Checks: 5000}).Found
		require.NotNil(t, found, kind)
		require.Nil(t, found.Sequential, kind)
		if found.Minimal { // a busy machine may cut it short
			assert.LessOrEqual(t, len(found.History.Steps), mostCalls, kind)
			assert.LessOrEqual(t, len(slices.Concat(found.Conflict.Waves...)), 3, kind)
		}
		again, err := linearize.Judge(t.Context(), found.History, checker.Options{})
		require.NoError(t, err)
		assert.NotNil(t, again.Conflict, kind)
	}
}

// lenient lets a Refuse through in any open state.
type lenient struct{ protocol.Engine }

func (e lenient) Handle(m protocol.Message) protocol.Reply {
	r := e.Engine.Handle(m)
	if m.Type() == protocol.TypeRefuse && r.Error != nil && r.Error.Code == protocol.CodeWrongState {
		return protocol.Reply{OK: true, State: r.State}
	}
	return r
}

func TestASequentialBugIsReportedAsOneAndCanBeWaived(t *testing.T) {
	// The Refuse has to lose a race, which is up to the scheduler, so both searches may go on for long.
	config := linearize.Config{Checks: 100_000, Versions: []protocol.Version{protocol.V03}}
	config.Target = &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return lenient{impl.New(world)} }}
	found := search(t, config).Found
	require.NotNil(t, found)
	require.NotNil(t, found.Sequential)
	assert.Equal(t, "refuse.needs_state", found.Sequential.Failure.Name())

	config.Options.Known = checker.Known{{Rule: "refuse.needs_state"}}
	waived := 0
	for config.Checks = 600; waived == 0 && config.Checks < 100_000; config.Checks *= 2 {
		report := search(t, config)
		require.Nil(t, report.Found)
		waived = report.Evidence(config.Options.Known).Waived["refuse.needs_state"]
	}
	assert.Positive(t, waived)
}

func TestWhatATargetOmitsIsNeverSent(t *testing.T) {
	target := slowTarget(protocol.TypeOffer, false)
	target.Profile.Omits = []protocol.Feature{"graduated", "pool", "supersede", "oracle", "funds", "tick", "query", "malformed"}
	found := search(t, linearize.Config{Target: target, Checks: 100})
	assert.Nil(t, found.Found)
	assert.Empty(t, found.Incomplete)
}

func TestARunWithoutOverlapIsNoPass(t *testing.T) {
	plan := newForge(nil)
	plan.call(1, 3, protocol.Tick(1))
	plan.call(2, 4, protocol.Tick(1))
	config, refused := linearize.Config{Target: builtIn(), Checks: 1}, 0
	for tries := 0; refused == 0 && tries < 10_000; tries++ { // a single race often fails to overlap
		found := search(t, config)
		assert.Equal(t, found.Overlapped == 0, found.Incomplete == linearize.NoOverlap)
		again, err := linearize.Rerun(t.Context(), config, plan.Transcript, func(*linearize.Result) {})
		require.NoError(t, err)
		assert.Equal(t, again.Overlapped == 0, again.Incomplete == linearize.NoOverlap)
		if found.Overlapped+again.Overlapped == 0 {
			refused++
		}
	}
	assert.Positive(t, refused)
}

func TestRunKeepsThePlansOrderAndOverlap(t *testing.T) {
	plan := newForge(nil, offer("d"))
	plan.call(1, 9, protocol.Tick(1))
	plan.call(2, 3, protocol.Accept("d", "A"))
	plan.call(4, 5, protocol.Hold("d", "E", "", 100))
	plan.call(10, 11, sample.Log("x"))
	// The Tick can't return until the hold has, nor the Accept until the Tick has begun.
	began, held := make(chan struct{}), make(chan struct{})
	history, err := linearize.Run(&adapter.InProcess{New: func(world protocol.Init) protocol.Engine {
		engine := impl.New(world)
		return engineFunc(func(m protocol.Message) protocol.Reply {
			switch m.Type() {
			case protocol.TypeTick:
				close(began)
				<-held
			case protocol.TypeAccept:
				<-began
			case protocol.TypeEscrowHold:
				defer close(held)
			}
			return engine.Handle(m)
		})
	}}, plan.Transcript)
	require.NoError(t, err)
	waves := linearize.Waves(history)
	require.Len(t, waves, 3)
	assert.Len(t, waves[1], 3)
	assert.Equal(t, protocol.Adjudicating, history.Steps[4].Reply.State)
}

type engineFunc func(protocol.Message) protocol.Reply

func (f engineFunc) Handle(m protocol.Message) protocol.Reply { return f(m) }

// BenchmarkEngine checks b.N histories of the built-in engine.
func BenchmarkEngine(b *testing.B) {
	found := search(b, linearize.Config{Target: builtIn(), Checks: b.N, Clients: 8})
	require.Nil(b, found.Found)
	b.ReportMetric(float64(found.Overlapped)/float64(b.N), "overlapped/op")
}
