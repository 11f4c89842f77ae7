package explore

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A dealStateID is a deal's state, as an index into a [dealTable]. A world has one for each of its deals.
type dealStateID = uint32

const (
	unused dealStateID = 0
	dead   dealStateID = math.MaxUint32 // follows a step that shows the model to be broken, and is not explored
)

// dealTable caches what each letter does to each state of one deal. Worlds have far more states than
// deals have, so that a search reads this table and never runs the model.
type dealTable struct {
	stepper
	alphabet
	bounds Bounds
	// fatal holds the properties whose violation means a bug in the model; the search does not go past one.
	// It is empty for a dialect that is no preset, which may break any by design, and lacks those that the user has listed as known.
	fatal    monitor.Set
	slotMask dealStateID // all ones over a slot's bits, and so the largest id too

	entries  []*tableEntry
	idByKey  map[string]dealStateID
	expanded int // the entries before this one have their rows
}

// tableEntry is one state of a deal, with the edges that leave it.
type tableEntry struct {
	*dealState
	spent int   // of C1's funds
	rows  []row // by what C1 has spent in the other deals
}

// row holds the edges of one deal state, by the scope of their letters.
type row [scopes]edgeSet

// edgeSet is some edges from one deal state, and what a search needs to know of them all.
type edgeSet struct {
	edges   []dealEdge
	next    []dealStateID // where the edges lead that change the deal, each once
	changes int           // how many edges do

	broken, exercised monitor.Set
	rules             model.RuleSet
	reached           atomic.Bool // by a search, in some world
}

// dealEdge is what one letter does to one deal state.
type dealEdge struct {
	letter      uint16
	accepted    bool
	waits       bool // it is a Tick that does not come, since a role that follows a strategy has a move in this deal
	broken      monitor.Set
	to, created dealStateID // created is unused, unless it opens a second deal
}

// entriesPerBatch bounds the edges that wait to be numbered. They are numbered in order, so that every run numbers them alike.
const entriesPerBatch = 64

func newDealTable(init protocol.Init, bounds Bounds, cast strategy.Cast, known checker.Known) *dealTable {
	t := &dealTable{
		stepper: stepper{init: init, cast: cast}, alphabet: newAlphabet(init, bounds, cast), bounds: bounds,
		slotMask: 1<<slotBits(bounds.Deals) - 1, idByKey: map[string]dealStateID{},
	}
	if bounds.Funds > 0 {
		t.init.Funds = map[string]int64{payer: int64(bounds.Funds)}
	}
	for _, p := range monitor.Properties() {
		isPreset := init.Dialect == nil
		isListed := slices.ContainsFunc(known, func(w checker.Waiver) bool { return w.Property == p.Name })
		if isPreset && !isListed && !init.Rules().IsWeakness(p.Name) {
			t.fatal.Add(p)
		}
	}
	t.intern(keyed(&dealState{}))
	return t
}

var errTooManyDealStates = errors.New("one deal has more states than a search of so many deals can number; lower a bound")

// grow works out the rows of the deal states that the last call found. After n calls, every world that
// is fewer than n messages from the start has its rows.
func (t *dealTable) grow(workers *workers) error {
	for end := len(t.entries); t.expanded < end; {
		batch := t.entries[t.expanded:min(end, t.expanded+entriesPerBatch)]
		pending := make([][]pendingEdge, len(batch))
		err := workers.each(len(batch), func(_, i int) { pending[i] = t.tryAlphabet(batch[i]) })
		if err != nil {
			return err
		}
		for _, p := range slices.Concat(pending...) {
			p.dealEdge.to = t.intern(p.after)
			p.dealEdge.created = t.intern(p.created)
		}
		for range batch {
			t.summarise(dealStateID(t.expanded))
			t.expanded++
		}
		if len(t.entries) > int(t.slotMask) {
			return errTooManyDealStates
		}
	}
	return nil
}

// pendingEdge is an edge whose ends have no numbers yet.
type pendingEdge struct {
	dealEdge       *dealEdge
	after, created keyedState
}

type keyedState struct {
	*dealState
	key string
}

func keyed(d *dealState) keyedState {
	if d == nil {
		return keyedState{}
	}
	return keyedState{d, d.key()}
}

// intern numbers a deal state, if it is new.
func (t *dealTable) intern(d keyedState) dealStateID {
	if d.dealState == nil {
		return unused
	}
	id, known := t.idByKey[d.key]
	if !known {
		id = dealStateID(len(t.entries))
		t.idByKey[d.key] = id
		t.entries = append(t.entries, &tableEntry{dealState: d.dealState, spent: t.spent(d.dealState)})
	}
	return id
}

func (t *dealTable) spent(d *dealState) int {
	if t.bounds.Funds == 0 {
		return 0
	}
	return int(-d.net[payer])
}

func (s *edgeSet) markReached() {
	if !s.reached.Load() { // a store would take the cache line from the other cores
		s.reached.Store(true)
	}
}

// eachReached calls f on the edge sets that a search has come to.
func (t *dealTable) eachReached(f func(e *tableEntry, spentElsewhere int, set *edgeSet)) {
	for _, e := range t.entries[:t.expanded] {
		for spentElsewhere := range e.rows {
			for s := range scopes {
				if set := &e.rows[spentElsewhere][s]; set.reached.Load() {
					f(e, spentElsewhere, set)
				}
			}
		}
	}
}
