package impl

import (
	"container/heap"
	"sync"
)

// deadlines queues the open deals by the time at which they fall due.
type deadlines struct {
	mu    sync.Mutex
	queue deadlineHeap
}

// schedule adds the deal to the queue, or moves it.
func (q *deadlines) schedule(d *deal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if d.place == 0 {
		heap.Push(&q.queue, d)
		return
	}
	q.queue[d.place-1].due = d.due
	heap.Fix(&q.queue, d.place-1)
}

func (q *deadlines) cancel(d *deal) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if d.place != 0 {
		heap.Remove(&q.queue, d.place-1)
	}
}

// firstDue returns the deal with the earliest deadline if that has come, or nil.
func (q *deadlines) firstDue(now int64) *deal {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queue) > 0 && q.queue[0].due <= now {
		return q.queue[0].deal
	}
	return nil
}

// deadline has its own copy of due, so that ordering reads no other deal.
type deadline struct {
	due  int64
	deal *deal
}

// deadlineHeap implements heap.Interface.
type deadlineHeap []deadline

func (h deadlineHeap) Len() int           { return len(h) }
func (h deadlineHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h deadlineHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].deal.place, h[j].deal.place = i+1, j+1
}

func (h *deadlineHeap) Push(x any) {
	d := x.(*deal)
	*h = append(*h, deadline{d.due, d})
	d.place = len(*h)
}

func (h *deadlineHeap) Pop() any {
	d := (*h)[len(*h)-1].deal
	*h = (*h)[:len(*h)-1]
	d.place = 0
	return d
}
