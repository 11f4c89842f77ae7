package explore

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A dealStateID is a deal's state, as an index into a machine. A world is one local for each id.
type dealStateID = uint32

const (
	unused dealStateID = 0
	dead   dealStateID = 1<<32 - 1 // follows a step that shows the model to be broken, and is not explored
)

// dealTable caches what each letter does to each state of one deal. Worlds have far more states than
// deals have, so that a search reads this table and never runs the model.
type dealTable struct {
	stepper
	bounds  Bounds
	letters []letter
	fatal   monitor.Set // the properties that this version is meant to keep
	maxID   dealStateID // the most locals that a packed state has room for

	entries  []*tableEntry
	idByKey  map[string]dealStateID
	expanded int // the locals before this one have their rows
}

// tableEntry is one local.
type tableEntry struct {
	*dealState
	spent int   // of C1's funds
	rows  []row // by what C1 has spent in the other deals
}

// row holds the edges of one local, by the scope of their letters.
type row [scopes]edgeSet

type edgeSet struct {
	edges   []edge
	next    []dealStateID // where the edges lead that change the deal, each once
	changes int           // how many edges do

	broken, exercised monitor.Set
	rules             model.RuleSet
	reached           atomic.Bool // by a search, in some world
}

type edge struct {
	letter      uint16
	accepted    bool
	broken      monitor.Set
	to, created dealStateID
}

func newDealTable(version protocol.Version, bounds Bounds, keepEvidence bool) *dealTable {
	m := &dealTable{
		stepper: stepper{protocol.Init{Version: version}, keepEvidence}, bounds: bounds, letters: newAlphabet(version, bounds),
		maxID: 1<<slotBits(bounds.Deals) - 1, idByKey: map[string]dealStateID{},
	}
	if bounds.Funds > 0 {
		m.init.Funds = map[string]int64{payer: int64(bounds.Funds)}
	}
	for _, p := range monitor.Properties() {
		if !p.Weak || version != protocol.V02 {
			m.fatal.Add(p)
		}
	}
	m.intern(keyed(&dealState{}))
	return m
}

var errTooManyDealStates = errors.New("one deal has more states than a search of so many deals can number; lower a bound")

// grow works out the rows of the locals that the last call found. After n calls, every world that
// is fewer than n messages from the start has its rows.
func (m *dealTable) grow(workers *workers) error {
	const batch = 64 // the results wait to be numbered in order, so that every run numbers them alike
	for end := len(m.entries); m.expanded < end; {
		entries := m.entries[m.expanded:min(end, m.expanded+batch)]
		results := make([][]pendingEdge, len(entries))
		if err := workers.each(len(entries), func(_, i int) { results[i] = m.tryAlphabet(entries[i]) }); err != nil {
			return err
		}
		for _, r := range slices.Concat(results...) {
			r.edge.to, r.edge.created = m.intern(r.after), m.intern(r.created)
		}
		for range entries {
			m.summarise(dealStateID(m.expanded))
			m.expanded++
		}
		if len(m.entries) > int(m.maxID) {
			return errTooManyDealStates
		}
	}
	return nil
}

// pendingEdge is an edge whose ends have no numbers yet.
type pendingEdge struct {
	edge           *edge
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

func (m *dealTable) intern(d keyedState) dealStateID {
	id, known := m.idByKey[d.key]
	if !known && d.dealState != nil {
		id = dealStateID(len(m.entries))
		m.idByKey[d.key], m.entries = id, append(m.entries, &tableEntry{dealState: d.dealState, spent: m.spent(d.dealState)})
	}
	return id
}

func (m *dealTable) spent(d *dealState) int {
	if m.bounds.Funds == 0 {
		return 0
	}
	return int(-d.net[payer])
}

// tryAlphabet fills in the entry's rows, but for where the edges lead that may change it.
func (m *dealTable) tryAlphabet(e *tableEntry) (results []pendingEdge) {
	self := m.idByKey[e.key()]
	e.rows = make([]row, 1+min(m.bounds.Funds-e.spent, (m.bounds.Deals-1)*price(m.bounds.Stages)))
	for spentElsewhere := range e.rows {
		for i, l := range m.letters {
			if l.needsDeal && self == unused {
				continue
			}
			set, effect := &e.rows[spentElsewhere][l.scope], m.step(e.dealState, int64(spentElsewhere), l.message)
			if set.edges == nil {
				set.edges = make([]edge, 0, m.countLetters(l.scope)) // never moved, since results point into it
			}
			set.edges = append(set.edges, edge{letter: uint16(i), accepted: effect.outcome.Reply.OK, broken: effect.broken, to: self})
			set.broken, set.exercised = set.broken|effect.broken, set.exercised|effect.exercised
			set.rules.Merge(effect.outcome.Rules)
			if edge := &set.edges[len(set.edges)-1]; effect.broken&m.fatal != 0 {
				edge.to = dead
			} else if effect.after != nil {
				results = append(results, pendingEdge{edge, keyed(effect.after), keyed(effect.created)})
			}
		}
	}
	return results
}

func (m *dealTable) countLetters(s scope) (n int) {
	for _, l := range m.letters {
		if l.scope == s {
			n++
		}
	}
	return n
}

func (m *dealTable) summarise(self dealStateID) {
	for i := range m.entries[self].rows {
		set := &m.entries[self].rows[i][oneDeal]
		for _, e := range set.edges {
			if e.to == self || e.to == dead {
				continue
			}
			if set.changes++; !slices.Contains(set.next, e.to) {
				set.next = append(set.next, e.to)
			}
		}
	}
}

// eachReached calls f on the menus that a search has come to.
func (m *dealTable) eachReached(f func(e *tableEntry, spentElsewhere int, set *edgeSet)) {
	for _, e := range m.entries[:m.expanded] {
		for spentElsewhere := range e.rows {
			for s := range scopes {
				if set := &e.rows[spentElsewhere][s]; set.reached.Load() {
					f(e, spentElsewhere, set)
				}
			}
		}
	}
}
