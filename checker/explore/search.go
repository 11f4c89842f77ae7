package explore

import (
	"iter"
	"slices"

	"github.com/dealverify/dealverify/internal/monitor"
)

// level holds the states that are so many messages from the start, in chunks and in no order.
type level [][]state

const chunkSize = 1024

func (l level) all() iter.Seq[state] {
	return func(yield func(state) bool) {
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
	crew    *crew
	goals   *goals
	seen    seen
	levels  []level
	workers []*worker
	counts
}

type counts struct{ states, transitions, changing int }

func newSearch(sp space, crew *crew, goals *goals) *search {
	s := &search{space: sp, crew: crew, goals: goals, levels: []level{{{0}}}, counts: counts{states: 1}}
	s.seen[shardOf(0)].add([]state{0})
	for range crew.size {
		s.workers = append(s.workers, &worker{space: sp, search: s, hits: hits{}})
	}
	return s
}

func (s *search) depth() int { return len(s.levels) - 1 }

// advance checks every transition from the last level, and adds the next one. It reports whether there is one.
func (s *search) advance() (more bool, err error) {
	if err := s.grow(s.crew); err != nil {
		return false, err
	}
	last := s.levels[s.depth()]
	err = s.crew.each(len(last), func(worker, i int) {
		w := s.workers[worker]
		for _, from := range last[i] {
			w.expand(from)
		}
	})
	var next level
	for _, w := range s.workers {
		next = append(next, w.finishLevel()...)
	}
	if more = err == nil && len(next) > 0; more {
		s.levels = append(s.levels, next)
	}
	return more, err
}

// trailTo returns a shortest path to a state of the given level. Of several, it is always the same one.
func (s *search) trailTo(target state, depth int) *trail {
	path := make([]move, depth)
	for depth--; depth >= 0; depth-- {
		best := ^state(0)
		for from := range s.levels[depth].all() {
			if from >= best {
				continue
			}
			for mv := range s.moves(from) {
				if mv.next != from && s.survives(mv) && s.canonical(mv.next) == target {
					best, path[depth] = from, mv
					break
				}
			}
		}
		target = best
	}
	t := s.newTrail()
	for _, mv := range path {
		t.take(mv)
	}
	return t
}

// worker expands states. It gathers their successors by shard, to insert many under one lock.
type worker struct {
	space
	search *search
	counts
	hits    hits
	next    level
	waiting [shards]struct {
		n      int
		states [127]state
	}
}

// expand takes every move from a state. [space.moves] is its plain twin.
func (w *worker) expand(s state) {
	var locals slots
	var rows [maxDeals]*row
	var broken monitor.Set
	w.unpack(s, &locals, &rows)
	for i := range w.deals {
		if w.repeats(&locals, i) {
			continue
		}
		menu := &rows[i][oneDeal]
		broken |= menu.reach() | rows[i][everyDeal].reach()
		w.transitions, w.changing = w.transitions+len(menu.edges), w.changing+menu.changes
		for _, to := range menu.next {
			w.emit(w.with(s, i, to))
		}
		for _, e := range rows[i][twoDeals].edges {
			for j := range w.deals {
				if w.vacant(&locals, i, j) {
					broken |= rows[i][twoDeals].reach()
					w.follow(s, w.with(w.with(s, i, e.to), j, e.created), e.broken)
				}
			}
		}
	}
	for k := range rows[0][everyDeal].edges {
		next, broken := w.shared(&rows, k)
		w.follow(s, next, broken)
	}
	if goals := w.search.goals; broken&goals.unbroken != 0 || len(goals.custom) > 0 {
		for g := range goals.met(&w.space, s) {
			w.hits.add(g, s)
		}
	}
}

// reach marks the menu, and returns the properties that its edges break.
func (m *menu) reach() monitor.Set {
	if !m.reached.Load() { // a store would take the cache line from the other cores
		m.reached.Store(true)
	}
	return m.broken
}

func (w *worker) follow(s, next state, broken monitor.Set) {
	if w.transitions++; next != s && broken&w.fatal == 0 {
		w.changing++
		w.emit(next)
	}
}

func (w *worker) emit(s state) {
	if w.symmetric {
		s = w.canonical(s)
	}
	shard := shardOf(s)
	queue := &w.waiting[shard]
	queue.states[queue.n] = s
	if queue.n++; queue.n == len(queue.states) {
		w.flush(shard)
	}
}

func (w *worker) flush(shard int) {
	queue := &w.waiting[shard]
	added := w.search.seen[shard].add(queue.states[:queue.n])
	if n := len(w.next); n == 0 || len(w.next[n-1])+len(added) > chunkSize {
		w.next = append(w.next, make([]state, 0, chunkSize))
	}
	chunk := &w.next[len(w.next)-1]
	*chunk, w.states, queue.n = append(*chunk, added...), w.states+len(added), 0
}

// finishLevel hands over what the worker has found.
func (w *worker) finishLevel() level {
	for shard := range w.waiting {
		if w.waiting[shard].n > 0 {
			w.flush(shard)
		}
	}
	total := &w.search.counts
	total.states, total.transitions, total.changing = total.states+w.states, total.transitions+w.transitions, total.changing+w.changing
	next := slices.DeleteFunc(w.next, func(chunk []state) bool { return len(chunk) == 0 })
	w.counts, w.next = counts{}, nil
	return next
}

// takeHits returns, for each goal that the last level met, the least state that met it.
func (s *search) takeHits() hits {
	all := hits{}
	for _, w := range s.workers {
		for g, from := range w.hits {
			all.add(g, from)
		}
		clear(w.hits)
	}
	return all
}
