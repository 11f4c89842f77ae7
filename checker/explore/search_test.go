package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var noOracle = []protocol.Feature{protocol.FeatureOracle}

func finished(t *testing.T, dialect *protocol.Dialect, b Bounds, symmetry bool) *exploration {
	r := newRunner(t.Context(), Config{Workers: 3})
	x := r.start(Graph{Version: dialect.Base, Dialect: dialect.Init().Dialect, Bounds: b.narrow(dialect, nil), Symmetry: symmetry})
	require.NoError(t, x.run(func() {}, false))
	require.True(t, x.Finished)
	return x
}

// naiveCount searches with no cache and no packing: whole worlds, real ids, a clock that runs, and closed deals that forget nothing.
func naiveCount(x *exploration) (states, transitions int) {
	type world struct {
		now    int64
		net    map[string]int64
		deals  []*model.Deal
		memory []*monitor.Deal
	}
	seen, queue := map[string]bool{}, []world{{}}
	send := func(from world, m protocol.Message) {
		w, monitors := model.Resume(x.init, from.now, from.net, from.deals...), monitor.New(x.init, protocol.Profile{})
		monitors.Restore(from.now, from.net, from.memory...)
		monitors.Observe(m, &w.Apply(m).Reply)
		next, key := world{now: w.Now(), net: w.Net(), deals: w.Deals()}, finite.Key(w.Net())
		for _, d := range next.deals {
			monitors.Observe(protocol.Query(d.ID), &w.Try(protocol.Query(d.ID)).Reply)
			next.memory = append(next.memory, monitors.Deal(d.ID))
			key += d.ID + x.rewound(d, nil, monitors.Deal(d.ID), w.Now()).key()
		}
		if transitions++; !seen[key] {
			seen[key], queue = true, append(queue, next)
		}
	}
	for seen["\x00"] = true; len(queue) > 0; queue = queue[1:] {
		exists := func(i int) bool {
			return slices.ContainsFunc(queue[0].deals, func(d *model.Deal) bool { return d.ID == dealID(i) })
		}
		for _, l := range x.letters {
			for k := range x.deals * x.deals {
				i, j := k/x.deals, k%x.deals
				if l.scope == everyDeal && k == 0 || l.scope == oneDeal && j == 0 && (exists(i) || !l.needsDeal) || l.scope == twoDeals && i != j && !exists(j) {
					send(queue[0], l.to(i, j))
				}
			}
		}
	}
	return len(seen), transitions
}

func TestTheCacheGivesTheGraphOfTheWholeModel(t *testing.T) {
	searches := map[protocol.Version]Bounds{protocol.V02: {Deals: 1, Parties: 1, Stages: 1}}
	if !testing.Short() {
		searches[protocol.V03] = Bounds{Deals: 2, Parties: 1, Stages: 1, Funds: 2, Omit: noOracle}
	}
	for version, b := range searches {
		x := finished(t, protocol.Preset(version), b, false)
		states, transitions := naiveCount(x)
		assert.Equal(t, []int{states, transitions}, []int{x.States, x.Transitions}, version)
	}
}

func TestSymmetryKeepsOneStateOfEachOrbit(t *testing.T) {
	b := Bounds{Deals: 3, Parties: 1, Stages: 1, Omit: noOracle}
	on, off := finished(t, protocol.Preset(protocol.V03), b, true), finished(t, protocol.Preset(protocol.V03), b, false)
	require.Len(t, on.levels, len(off.levels))
	for depth, level := range off.levels {
		var orbits []worldState
		for s := range level.all() {
			orbits = append(orbits, on.canonical(s))
		}
		slices.Sort(orbits)
		require.Equal(t, slices.Compact(orbits), slices.Sorted(on.levels[depth].all()), "depth %d", depth)
	}
	assert.Equal(t, off.Properties, on.Properties)
}

// Under symmetry, a path's messages must still name the right deals, whichever slots they have moved to.
func TestATourTakesEveryTransitionOnce(t *testing.T) {
	x := finished(t, protocol.Preset(protocol.V03), Bounds{Deals: 2, Parties: 1, Stages: 1, Omit: noOracle}, true)
	tour, err := newTour(x.search)
	require.NoError(t, err)
	keys := map[*model.Deal]string{}
	taken, messages := map[string]bool{}, 0
	for l := range tour.paths() {
		w, monitors := model.New(x.init), monitor.New(x.init, protocol.Profile{})
		key := func(id string) string {
			if d := w.Deal(id); d != nil && keys[d] == "" {
				keys[d] = (&dealState{model: x.rewindDeal(d, d.Due)}).key()
			}
			if d := w.Deal(id); d != nil && d.State.Closed() {
				return fmt.Sprint(keys[d], monitors.Deal(id).Payers[0].Holds)
			} else if d != nil {
				return fmt.Sprint(keys[d], d.Due-w.Now())
			}
			return ""
		}
		for i, m := range l.messages {
			if messages++; l.purposes[i] != revisit {
				named, other := key("d1"), key("d2")
				if m.OfferID() == "d2" || m.OfferID() == "" && other < named {
					named, other = other, named
				}
				itself := m.Get("new_offer_id").Text() == m.OfferID()
				taken[fmt.Sprint(named, "|", other, itself, m.Without("offer_id").Without("new_offer_id").String())] = true
			}
			monitors.Observe(m, &w.Apply(m).Reply)
		}
	}
	assert.Equal(t, x.Transitions, len(taken))
	assert.Less(t, messages, 2*x.Transitions)
}

func TestSeenIsExact(t *testing.T) {
	var set stateSet
	random, model := rand.New(rand.NewPCG(1, 2)), map[worldState]bool{}
	for range 50_000 {
		s := random.Uint64N(1<<15) << random.UintN(4) * 16
		require.Equal(t, !model[s], len(set[shardOf(s)].add([]worldState{s, s})) == 1)
		model[s] = true
	}
}
