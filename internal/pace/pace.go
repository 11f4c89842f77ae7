// Package pace times a target's replies, to say on which messages it is slow.
package pace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// A type of message is slow if it takes so many times as long as the usual one, and so long in all.
// A busy machine stalls a reply of any type now and then, which moves no mean that far.
const (
	slowFactor = 10
	leastTotal = time.Second
)

// Meter adds up the waits for replies. It is safe for concurrent callers.
type Meter struct {
	mu     sync.Mutex
	byType map[string]*Waits
	cutOff Wait
}

// Wait is how long one message went without its reply.
type Wait struct {
	Message protocol.Message
	Time    time.Duration
}

// Waits are those for one type of message.
type Waits struct {
	Count   int
	Total   time.Duration
	Longest Wait
}

func (w *Waits) mean() time.Duration { return w.Total / time.Duration(w.Count) }

type meterKey struct{}

// With returns a context whose targets report to the meter.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Note tells the context's meter, if it has one, of a wait that has just ended. One that ended in a fault is a failure, not slowness.
func Note(ctx context.Context, message protocol.Message, began time.Time, answered bool) {
	switch m, metered := ctx.Value(meterKey{}).(*Meter); {
	case metered && answered:
		m.Answered(message, time.Since(began))
	case metered && ctx.Err() != nil:
		m.abandoned(message, time.Since(began))
	}
}

// Answered notes a message that got its reply.
func (m *Meter) Answered(message protocol.Message, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byType == nil {
		m.byType = map[string]*Waits{}
	}
	waits := m.byType[message.Type()]
	if waits == nil {
		waits = new(Waits)
		m.byType[message.Type()] = waits
	}
	waits.Count++
	waits.Total += took
	if took >= waits.Longest.Time {
		waits.Longest = Wait{message, took}
	}
}

func (m *Meter) abandoned(message protocol.Message, waited time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if waited > m.cutOff.Time {
		m.cutOff = Wait{message, waited}
	}
}

// LongestAbandoned is the longest wait that the end of the run cut off.
func (m *Meter) LongestAbandoned() Wait {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cutOff
}

// Slow lists the types of message that are slow, the dearest first, and says how long all the waits took.
func (m *Meter) Slow() (slow []Waits, total time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := slices.SortedFunc(maps.Values(m.byType), func(a, b *Waits) int { return cmp.Compare(a.mean(), b.mean()) })
	for _, waits := range all {
		total += waits.Total
		usual := all[(len(all)-1)/2].mean()
		if waits.Total >= leastTotal && waits.mean() >= slowFactor*usual {
			slow = append(slow, *waits)
		}
	}
	slices.SortFunc(slow, func(a, b Waits) int { return cmp.Compare(b.Total, a.Total) })
	return slow, total
}
