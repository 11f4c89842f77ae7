package explore

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A local is a deal's state, as an index into a machine. A world is one local for each id.
type local = uint32

const (
	unused local = 0
	dead   local = 1<<32 - 1 // follows a step that shows the model to be broken, and is not explored
)

// machine caches what each letter does to each state of one deal. Worlds have far more states than
// deals have, so that a search reads this table and never runs the model.
type machine struct {
	stepper
	bounds  Bounds
	letters []letter
	fatal   monitor.Set // the properties that this version is meant to keep
	limit   local       // the most locals that a packed state has room for

	locals   []*entry
	index    map[string]local
	expanded int // the locals before this one have their rows
}

// entry is one local.
type entry struct {
	*deal
	spent int   // of C1's funds
	rows  []row // by what C1 has spent in the other deals
}

// row holds the edges of one local, by the scope of their letters.
type row [scopes]menu

type menu struct {
	edges   []edge
	next    []local // where the edges lead that change the deal, each once
	changes int     // how many edges do

	broken, exercised monitor.Set
	rules             model.RuleSet
	reached           atomic.Bool // by a search, in some world
}

type edge struct {
	letter      uint16
	accepted    bool
	broken      monitor.Set
	to, created local
}

func newMachine(version protocol.Version, bounds Bounds, keepEvidence bool) *machine {
	m := &machine{
		stepper: stepper{protocol.Init{Version: version}, keepEvidence}, bounds: bounds, letters: newAlphabet(version, bounds),
		limit: 1<<slotBits(bounds.Deals) - 1, index: map[string]local{},
	}
	if bounds.Funds > 0 {
		m.init.Funds = map[string]int64{payer: int64(bounds.Funds)}
	}
	for _, p := range monitor.Properties() {
		if !p.Weak || version != protocol.V02 {
			m.fatal.Add(p)
		}
	}
	m.intern(keyed(&deal{}))
	return m
}

var errTooManyLocals = errors.New("one deal has more states than a search of so many deals can number; lower a bound")

// grow works out the rows of the locals that the last call found. After n calls, every world that
// is fewer than n messages from the start has its rows.
func (m *machine) grow(crew *crew) error {
	const batch = 64 // the results wait to be numbered in order, so that every run numbers them alike
	for end := len(m.locals); m.expanded < end; {
		entries := m.locals[m.expanded:min(end, m.expanded+batch)]
		results := make([][]result, len(entries))
		if err := crew.each(len(entries), func(_, i int) { results[i] = m.tryAll(entries[i]) }); err != nil {
			return err
		}
		for _, r := range slices.Concat(results...) {
			r.edge.to, r.edge.created = m.intern(r.after), m.intern(r.created)
		}
		for range entries {
			m.summarise(local(m.expanded))
			m.expanded++
		}
		if len(m.locals) > int(m.limit) {
			return errTooManyLocals
		}
	}
	return nil
}

// result is an edge whose ends have no numbers yet.
type result struct {
	edge           *edge
	after, created keyedDeal
}

type keyedDeal struct {
	*deal
	key string
}

func keyed(d *deal) keyedDeal {
	if d == nil {
		return keyedDeal{}
	}
	return keyedDeal{d, d.key()}
}

func (m *machine) intern(d keyedDeal) local {
	id, known := m.index[d.key]
	if !known && d.deal != nil {
		id = local(len(m.locals))
		m.index[d.key], m.locals = id, append(m.locals, &entry{deal: d.deal, spent: m.spent(d.deal)})
	}
	return id
}

func (m *machine) spent(d *deal) int {
	if m.bounds.Funds == 0 {
		return 0
	}
	return int(-d.net[payer])
}

// tryAll fills in the entry's rows, but for where the edges lead that may change it.
func (m *machine) tryAll(e *entry) (results []result) {
	self := m.index[e.key()]
	e.rows = make([]row, 1+min(m.bounds.Funds-e.spent, (m.bounds.Deals-1)*price(m.bounds.Stages)))
	for elsewhere := range e.rows {
		for i, l := range m.letters {
			if l.needsDeal && self == unused {
				continue
			}
			menu, effect := &e.rows[elsewhere][l.scope], m.step(e.deal, int64(elsewhere), l.message)
			if menu.edges == nil {
				menu.edges = make([]edge, 0, m.count(l.scope)) // never moved, since results point into it
			}
			menu.edges = append(menu.edges, edge{letter: uint16(i), accepted: effect.outcome.Reply.OK, broken: effect.broken, to: self})
			menu.broken, menu.exercised = menu.broken|effect.broken, menu.exercised|effect.exercised
			menu.rules.Merge(effect.outcome.Rules)
			if edge := &menu.edges[len(menu.edges)-1]; effect.broken&m.fatal != 0 {
				edge.to = dead
			} else if effect.after != nil {
				results = append(results, result{edge, keyed(effect.after), keyed(effect.created)})
			}
		}
	}
	return results
}

func (m *machine) count(s scope) (n int) {
	for _, l := range m.letters {
		if l.scope == s {
			n++
		}
	}
	return n
}

func (m *machine) summarise(self local) {
	for i := range m.locals[self].rows {
		menu := &m.locals[self].rows[i][oneDeal]
		for _, e := range menu.edges {
			if e.to == self || e.to == dead {
				continue
			}
			if menu.changes++; !slices.Contains(menu.next, e.to) {
				menu.next = append(menu.next, e.to)
			}
		}
	}
}

// eachReached calls f on the menus that a search has come to.
func (m *machine) eachReached(f func(e *entry, elsewhere int, menu *menu)) {
	for _, e := range m.locals[:m.expanded] {
		for elsewhere := range e.rows {
			for s := range scopes {
				if menu := &e.rows[elsewhere][s]; menu.reached.Load() {
					f(e, elsewhere, menu)
				}
			}
		}
	}
}
