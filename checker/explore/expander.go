package explore

import (
	"slices"

	"github.com/dealverify/dealverify/internal/monitor"
)

// expander is one worker's part of a search. It gathers successors by shard, to insert many under one lock.
type expander struct {
	space
	search *search
	counts
	hits    hits
	next    level
	batches [shards]batch
}

// batch holds states that wait to be inserted into one shard. With its count, it fills 1 KiB.
type batch struct {
	n      int
	states [127]worldState
}

// expand takes every transition from a state. It is an optimized copy of [space.transitionsFrom]; keep the two in step.
func (w *expander) expand(s worldState) {
	var ids slots
	var rows [maxDeals]*row
	var broken monitor.Set
	w.unpack(s, &ids, &rows)
	for i := range w.deals {
		if w.mirrorsPrevious(&ids, i) {
			continue
		}
		own := &rows[i][oneDeal]
		own.markReached()
		rows[i][everyDeal].markReached()
		broken |= own.broken | rows[i][everyDeal].broken
		w.transitions += len(own.edges)
		w.changing += own.changes
		for _, to := range own.next {
			w.emit(w.withSlot(s, i, to))
		}
		for _, e := range rows[i][twoDeals].edges {
			for j := range w.deals {
				if w.canSupersedeInto(&ids, i, j) {
					rows[i][twoDeals].markReached()
					broken |= rows[i][twoDeals].broken
					w.follow(s, w.superseded(s, i, j, e), e.broken)
				}
			}
		}
	}
	for k := range rows[0][everyDeal].edges {
		if next, brokenByAll, isSent := w.stepAll(&rows, k); isSent {
			w.follow(s, next, brokenByAll)
		}
	}
	if goals := w.search.goals; broken&goals.unmetBuiltIn != 0 || len(goals.unmetCustom) > 0 {
		for g := range goals.met(&w.space, s) {
			w.hits.add(g, s)
		}
	}
}

func (w *expander) follow(s, next worldState, broken monitor.Set) {
	w.transitions++
	if next != s && broken&w.fatal == 0 {
		w.changing++
		w.emit(next)
	}
}

func (w *expander) emit(s worldState) {
	if w.symmetric {
		s = w.canonical(s)
	}
	shard := shardOf(s)
	b := &w.batches[shard]
	b.states[b.n] = s
	b.n++
	if b.n == len(b.states) {
		w.flush(shard)
	}
}

// flush inserts a batch, and puts its new states into the next level.
func (w *expander) flush(shard int) {
	b := &w.batches[shard]
	added := w.search.seen[shard].add(b.states[:b.n])
	b.n = 0
	w.states += len(added)
	if n := len(w.next); n == 0 || len(w.next[n-1])+len(added) > chunkSize {
		w.next = append(w.next, make([]worldState, 0, chunkSize))
	}
	chunk := &w.next[len(w.next)-1]
	*chunk = append(*chunk, added...)
}

// finishLevel hands over what the worker has found.
func (w *expander) finishLevel() level {
	for shard := range w.batches {
		if w.batches[shard].n > 0 {
			w.flush(shard)
		}
	}
	w.search.addCounts(w.counts)
	w.counts = counts{}
	next := slices.DeleteFunc(w.next, func(chunk []worldState) bool { return len(chunk) == 0 })
	w.next = nil
	return next
}
