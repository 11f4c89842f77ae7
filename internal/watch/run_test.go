package watch_test

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// firstNil returns the path to a nil list, map or pointer in v, or "".
func firstNil(v reflect.Value, path string) (found string) {
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		return path
	case kind == reflect.Pointer:
		return firstNil(v.Elem(), path)
	case kind == reflect.Slice:
		for i := 0; i < v.Len() && found == ""; i++ {
			found = firstNil(v.Index(i), path)
		}
	case kind == reflect.Struct:
		for i := 0; i < v.NumField() && found == ""; i++ {
			found = firstNil(v.Field(i), path+"."+v.Type().Field(i).Name)
		}
	}
	return found
}

func TestEveryStepShowsTheModelsWorldsAndNoNil(t *testing.T) {
	for _, c := range conformance.Extended() {
		init := protocol.Init{Version: c.Version, Funds: c.Funds}
		world, whole, narrow := model.New(init), watch.Start(init, custom.Property{}), watch.Start(init, custom.Property{NamedDealOnly: true})
		for _, m := range append(c.Messages, protocol.Tick(1), protocol.Tick(1000), protocol.Tick(1)) {
			before := watch.World(init, world)
			outcome := world.Apply(m)
			want := watch.Step(watch.Message(m), &outcome.Reply, before, watch.World(init, world))
			require.Empty(t, firstNil(reflect.ValueOf(want), "step"), c.ID)
			require.Equal(t, want, whole.Step(m, nil), c.ID)

			got := narrow.Step(m, nil)
			got.Before.Deals, got.After.Deals = want.Before.Deals, want.After.Deals
			require.Equal(t, want, got, c.ID)
		}
	}
}

func TestAStepAllocatesNoMoreInALargerWorld(t *testing.T) {
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 1, Expires: 100_000, Deadline: 100_000,
		Checklist: []protocol.Item{{ID: "a", Predicate: protocol.ClaimContains, Text: "yes"}},
	}
	bytesPerDeal := func(deals int) uint64 {
		var start, end runtime.MemStats
		var last *custom.Step
		run := watch.Start(protocol.Init{Version: protocol.V03}, custom.Property{})
		runtime.ReadMemStats(&start)
		for i := range deals {
			id := fmt.Sprint("d", i)
			for _, m := range []protocol.Message{protocol.Offer(id, "payer-"+id, terms), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", 1), protocol.Tick(1)} {
				last = run.Step(m, nil)
			}
		}
		runtime.ReadMemStats(&end)
		require.Len(t, last.After.Net, deals)
		return (end.TotalAlloc - start.TotalAlloc) / uint64(deals)
	}
	assert.Less(t, bytesPerDeal(1000), 2*bytesPerDeal(100))
}
