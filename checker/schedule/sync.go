package schedule

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// RWMutex replaces [sync.RWMutex]. A scheduled call takes the real lock only once no other call holds it.
type RWMutex struct{ real sync.RWMutex }

// Lock replaces [sync.RWMutex.Lock].
func (m *RWMutex) Lock() { m.lock(true) }

// RLock replaces [sync.RWMutex.RLock].
func (m *RWMutex) RLock() { m.lock(false) }

// Unlock replaces [sync.RWMutex.Unlock].
func (m *RWMutex) Unlock() { m.unlock(true) }

// RUnlock replaces [sync.RWMutex.RUnlock].
func (m *RWMutex) RUnlock() { m.unlock(false) }

// TryLock replaces [sync.RWMutex.TryLock].
func (m *RWMutex) TryLock() bool { return m.try(true, m.real.TryLock) }

// TryRLock replaces [sync.RWMutex.TryRLock].
func (m *RWMutex) TryRLock() bool { return m.try(false, m.real.TryRLock) }

// RLocker replaces [sync.RWMutex.RLocker].
func (m *RWMutex) RLocker() sync.Locker { return reader{m} }

type reader struct{ *RWMutex }

func (r reader) Lock()   { r.RLock() }
func (r reader) Unlock() { r.RUnlock() }

func (m *RWMutex) lock(exclusive bool) {
	use := reads
	if exclusive {
		use = writes
	}
	site := m.reach(use)
	if r := controlling(); r != nil && len(r.blockers(m, exclusive)) > 0 {
		w := &wait{site: site, ready: func() bool { return len(r.blockers(m, exclusive)) == 0 }}
		w.what = func() string { return strings.Join(r.blockers(m, exclusive), " and ") }
		if exclusive {
			w.lock = m
		}
		r.await(w)
	}
	if exclusive {
		m.real.Lock()
	} else {
		m.real.RLock()
	}
	m.noteHeld(exclusive, site)
}

func (m *RWMutex) try(exclusive bool, take func() bool) bool {
	site := m.reach(triesLock)
	if r := controlling(); r != nil && len(r.blockers(m, exclusive)) > 0 || !take() {
		return false
	}
	m.noteHeld(exclusive, site)
	return true
}

func (m *RWMutex) unlock(exclusive bool) {
	m.reach(unlocks)
	if r := controlling(); r != nil {
		matches := func(h hold) bool { return h.lock == m && h.exclusive == exclusive }
		i := slices.IndexFunc(r.held, func(h hold) bool { return matches(h) && h.call == r.current })
		if i < 0 {
			i = slices.IndexFunc(r.held, matches)
		}
		if i < 0 {
			panic("unlock of a mutex that is not locked") // the real one would end the process
		}
		r.held = slices.Concat(r.held[:i], r.held[i+1:])
		r.handOver(handover{unsafe.Pointer(m), !exclusive})
	}
	m.free(exclusive)
}

func (m *RWMutex) free(exclusive bool) {
	if exclusive {
		m.real.Unlock()
	} else {
		m.real.RUnlock()
	}
}

const atUnlock = " (the next unlock)"

func (m *RWMutex) reach(k kind) (site string) {
	r := controlling()
	if r == nil {
		return ""
	}
	site = r.current.site
	if k == unlocks && r.scheduling() && !strings.HasSuffix(site, atUnlock) {
		site += atUnlock // a deferred one has no site of its own
	}
	r.reach(site, access{kind: k, start: unsafe.Pointer(m), size: 1, synchronizes: true})
	return site
}

func (m *RWMutex) noteHeld(exclusive bool, site string) {
	if r := controlling(); r != nil {
		r.held = append(slices.Clip(r.held), hold{m, r.current, exclusive, site})
		r.takeOver(handover{object: unsafe.Pointer(m)})
		if exclusive {
			r.takeOver(handover{unsafe.Pointer(m), true})
		}
	}
}

// blockers says who keeps a call from taking a lock. As in Go, a writer that waits keeps new readers out.
func (r *run) blockers(m *RWMutex, exclusive bool) (who []string) {
	for _, h := range r.held {
		if h.lock == m && (exclusive || h.exclusive) {
			who = append(who, fmt.Sprintf("the lock that %s took at %s", h.call, h.site))
		}
	}
	for _, i := range r.wave {
		if c := &r.calls[i]; !exclusive && c.waiting != nil && c.waiting.lock == m {
			who = append(who, fmt.Sprintf("%s, which is first in line to write", c))
		}
	}
	return who
}

// Mutex replaces [sync.Mutex].
type Mutex struct{ rw RWMutex }

// Lock replaces [sync.Mutex.Lock].
func (m *Mutex) Lock() { m.rw.lock(true) }

// Unlock replaces [sync.Mutex.Unlock].
func (m *Mutex) Unlock() { m.rw.unlock(true) }

// TryLock replaces [sync.Mutex.TryLock].
func (m *Mutex) TryLock() bool { return m.rw.TryLock() }

// Once replaces [sync.Once].
type Once struct {
	mu   Mutex
	done bool
}

// Do replaces [sync.Once.Do].
func (o *Once) Do(f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.done = true
		f()
	}
}

// WaitGroup replaces [sync.WaitGroup].
type WaitGroup struct {
	real  sync.WaitGroup
	count atomic.Int64
}

// Add replaces [sync.WaitGroup.Add].
func (g *WaitGroup) Add(n int) {
	Write(caller(), g).count.Add(int64(n))
	g.real.Add(n)
}

// Done replaces [sync.WaitGroup.Done].
func (g *WaitGroup) Done() { g.Add(-1) }

// Go replaces [sync.WaitGroup.Go].
func (g *WaitGroup) Go(f func()) {
	Outside("starts a goroutine at " + caller())
	g.real.Go(f)
}

// Wait replaces [sync.WaitGroup.Wait].
func (g *WaitGroup) Wait() {
	site := caller()
	Read(site, g)
	if r := controlling(); r != nil {
		r.await(&wait{site: site, ready: func() bool { return g.count.Load() == 0 }, what: func() string { return "a WaitGroup" }, outsider: true})
	}
	g.real.Wait()
}

// Cond replaces [sync.Cond].
type Cond struct {
	L sync.Locker

	mu      sync.Mutex
	waiters []chan struct{}
}

// NewCond replaces [sync.NewCond].
func NewCond(l sync.Locker) *Cond { return &Cond{L: l} }

// Wait replaces [sync.Cond.Wait].
func (c *Cond) Wait() {
	site, woken := caller(), make(chan struct{}, 1)
	Write(site, &c.waiters)
	c.mu.Lock()
	c.waiters = append(c.waiters, woken)
	c.mu.Unlock()
	c.L.Unlock()
	if r := controlling(); r != nil {
		r.await(&wait{site: site, ready: func() bool { return len(woken) > 0 }, what: func() string { return "a Cond's signal" }, outsider: true})
	}
	<-woken
	c.L.Lock()
}

// Signal replaces [sync.Cond.Signal].
func (c *Cond) Signal() { c.wake(1) }

// Broadcast replaces [sync.Cond.Broadcast].
func (c *Cond) Broadcast() { c.wake(math.MaxInt) }

func (c *Cond) wake(most int) {
	Write(caller(), &c.waiters)
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; most > 0 && len(c.waiters) > 0; most-- {
		c.waiters[0] <- struct{}{}
		c.waiters = c.waiters[1:]
	}
}
