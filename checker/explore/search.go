package explore

import (
	"iter"
	"slices"

	"github.com/dealverify/dealverify/internal/monitor"
)

// level holds the states that are so many messages from the start, in chunks and in no order.
type level [][]worldState

const chunkSize = 1024

func (l level) all() iter.Seq[worldState] {
	return func(yield func(worldState) bool) {
		for _, chunk := range l {
			for _, s := range chunk {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// search is a breadth-first search of a space, one level at a time. It stores no edges and no
// parents: a path is found again, backwards, from the levels.
type search struct {
	space
	workers   *workers
	goals     *goals
	seen      stateSet
	levels    []level
	expanders []*expander
	counts
}

type counts struct{ states, transitions, changing int }

func newSearch(sp space, workers *workers, goals *goals) *search {
	s := &search{space: sp, workers: workers, goals: goals, levels: []level{{{0}}}, counts: counts{states: 1}}
	s.seen[shardOf(0)].add([]worldState{0})
	for range workers.count {
		s.expanders = append(s.expanders, &expander{space: sp, search: s, hits: hits{}})
	}
	return s
}

func (s *search) depth() int { return len(s.levels) - 1 }

// advance checks every transition from the last level, and adds the next one. It reports whether there is one.
func (s *search) advance() (more bool, err error) {
	if err := s.grow(s.workers); err != nil {
		return false, err
	}
	last := s.levels[s.depth()]
	err = s.workers.each(len(last), func(worker, i int) {
		w := s.expanders[worker]
		for _, from := range last[i] {
			w.expand(from)
		}
	})
	var next level
	for _, w := range s.expanders {
		next = append(next, w.finishLevel()...)
	}
	if more = err == nil && len(next) > 0; more {
		s.levels = append(s.levels, next)
	}
	return more, err
}

// transcribeTo returns a shortest path to a state of the given level. Of several, it is always the same one.
func (s *search) transcribeTo(target worldState, depth int) *transcriber {
	path := make([]transition, depth)
	for depth--; depth >= 0; depth-- {
		best := ^worldState(0)
		for from := range s.levels[depth].all() {
			if from >= best {
				continue
			}
			for tr := range s.transitionsFrom(from) {
				if tr.next != from && s.survives(tr) && s.canonical(tr.next) == target {
					best, path[depth] = from, tr
					break
				}
			}
		}
		target = best
	}
	t := s.newTranscriber()
	for _, tr := range path {
		t.take(tr)
	}
	return t
}

// expander expands states. It gathers their successors by shard, to insert many under one lock.
type expander struct {
	space
	search *search
	counts
	hits    hits
	next    level
	batches [shards]struct {
		n      int
		states [127]worldState
	}
}

// expand takes every move from a state. [space.moves] is its plain twin.
func (w *expander) expand(s worldState) {
	var ids slots
	var rows [maxDeals]*row
	var broken monitor.Set
	w.unpack(s, &ids, &rows)
	for i := range w.deals {
		if w.mirrorsPrevious(&ids, i) {
			continue
		}
		set := &rows[i][oneDeal]
		broken |= set.markReached() | rows[i][everyDeal].markReached()
		w.transitions, w.changing = w.transitions+len(set.edges), w.changing+set.changes
		for _, to := range set.next {
			w.emit(w.withSlot(s, i, to))
		}
		for _, e := range rows[i][twoDeals].edges {
			for j := range w.deals {
				if w.canSupersedeInto(&ids, i, j) {
					broken |= rows[i][twoDeals].markReached()
					w.follow(s, w.withSlot(w.withSlot(s, i, e.to), j, e.created), e.broken)
				}
			}
		}
	}
	for k := range rows[0][everyDeal].edges {
		next, broken := w.stepAll(&rows, k)
		w.follow(s, next, broken)
	}
	if goals := w.search.goals; broken&goals.unbroken != 0 || len(goals.custom) > 0 {
		for g := range goals.met(&w.space, s) {
			w.hits.add(g, s)
		}
	}
}

// markReached marks the menu, and returns the properties that its edges break.
func (m *edgeSet) markReached() monitor.Set {
	if !m.reached.Load() { // a store would take the cache line from the other cores
		m.reached.Store(true)
	}
	return m.broken
}

func (w *expander) follow(s, next worldState, broken monitor.Set) {
	if w.transitions++; next != s && broken&w.fatal == 0 {
		w.changing++
		w.emit(next)
	}
}

func (w *expander) emit(s worldState) {
	if w.symmetric {
		s = w.canonical(s)
	}
	shard := shardOf(s)
	queue := &w.batches[shard]
	queue.states[queue.n] = s
	if queue.n++; queue.n == len(queue.states) {
		w.flush(shard)
	}
}

func (w *expander) flush(shard int) {
	queue := &w.batches[shard]
	added := w.search.seen[shard].add(queue.states[:queue.n])
	if n := len(w.next); n == 0 || len(w.next[n-1])+len(added) > chunkSize {
		w.next = append(w.next, make([]worldState, 0, chunkSize))
	}
	chunk := &w.next[len(w.next)-1]
	*chunk, w.states, queue.n = append(*chunk, added...), w.states+len(added), 0
}

// finishLevel hands over what the worker has found.
func (w *expander) finishLevel() level {
	for shard := range w.batches {
		if w.batches[shard].n > 0 {
			w.flush(shard)
		}
	}
	total := &w.search.counts
	total.states, total.transitions, total.changing = total.states+w.states, total.transitions+w.transitions, total.changing+w.changing
	next := slices.DeleteFunc(w.next, func(chunk []worldState) bool { return len(chunk) == 0 })
	w.counts, w.next = counts{}, nil
	return next
}

// takeHits returns, for each goal that the last level met, the least state that met it.
func (s *search) takeHits() hits {
	all := hits{}
	for _, w := range s.expanders {
		for g, from := range w.hits {
			all.add(g, from)
		}
		clear(w.hits)
	}
	return all
}
