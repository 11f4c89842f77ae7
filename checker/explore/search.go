package explore

import (
	"iter"
	"math"
)

// level holds the states that are so many messages from the start, in chunks and in no order.
type level [][]worldState

// chunkSize is how many states a worker takes at a time.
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

func (c *counts) addCounts(more counts) {
	c.states += more.states
	c.transitions += more.transitions
	c.changing += more.changing
}

func newSearch(sp space, workers *workers, goals *goals) *search {
	s := &search{space: sp, workers: workers, goals: goals, levels: []level{{{emptyWorld}}}, counts: counts{states: 1}}
	s.seen[shardOf(emptyWorld)].add([]worldState{emptyWorld})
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
	if err != nil || len(next) == 0 {
		return false, err
	}
	s.levels = append(s.levels, next)
	return true, nil
}

// transcribeTo returns a shortest path to a state of the given level. Of several, it is always the same one.
func (s *search) transcribeTo(target worldState, depth int) *transcriber {
	path := make([]transition, depth)
	for depth--; depth >= 0; depth-- {
		best := worldState(math.MaxUint64)
		for from := range s.levels[depth].all() {
			if from >= best {
				continue
			}
			for tr := range s.transitionsFrom(from) {
				if tr.next != from && s.survives(tr) && s.canonical(tr.next) == target {
					best = from
					path[depth] = tr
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
