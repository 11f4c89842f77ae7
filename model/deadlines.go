package model

import (
	"cmp"
	"container/heap"
	"slices"
)

// This file finds the deals that a Tick closes, without a look at every deal.

// schedule notes when a deal times out, unless that is noted for the deal as it was, which may be nil.
func (w *World) schedule(old, d *Deal) {
	at, timesOut := ClosesAt(w.Dialect(), d)
	if !timesOut {
		return
	}
	if old != nil {
		if oldAt, timedOut := ClosesAt(w.Dialect(), old); timedOut && oldAt == at {
			return
		}
	}
	w.deadlines = append(w.deadlines, deadline{at, d.ID})
	heap.Fix(&w.deadlines, len(w.deadlines)-1)
}

// dueBy lists the deals that a Tick to that time closes, by id.
func (w *World) dueBy(now int64) []*Deal {
	var due []*Deal
	var visit func(i int)
	visit = func(i int) {
		if i >= len(w.deadlines) || w.deadlines[i].at > now {
			return
		}
		d := w.deals[w.deadlines[i].offerID]
		if at, timesOut := ClosesAt(w.Dialect(), d); timesOut && at <= now {
			due = append(due, d)
		}
		visit(2*i + 1)
		visit(2*i + 2)
	}
	visit(0)
	slices.SortFunc(due, func(a, b *Deal) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(due)
}

type deadline struct {
	at      int64
	offerID string
}

// deadlines is a heap. An entry stays after its deal has moved on. Entries pass by the
// slice itself, since Push and Pop would allocate.
type deadlines []deadline

func (h *deadlines) dropUpTo(now int64) {
	for len(*h) > 0 && (*h)[0].at <= now {
		heap.Pop(h)
	}
}

func (h deadlines) Len() int           { return len(h) }
func (h deadlines) Less(i, j int) bool { return h[i].at < h[j].at }
func (h deadlines) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *deadlines) Push(d any)        { *h = append(*h, d.(deadline)) }

func (h *deadlines) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
