// Model-written from the rules in protocol.md.

package races

import (
	"sync"
	"sync/atomic"
)

// gate admits any number of shared callers, or one caller alone.
type gate struct {
	mu      sync.Mutex
	changed sync.Cond
	inside  int
	alone   bool
}

func (g *gate) enter(alone bool) {
	g.mu.Lock()
	for g.alone || alone && g.inside > 0 {
		g.changed.Wait()
		if race == waitOnce {
			break
		}
	}
	g.inside++
	g.alone = alone
	g.mu.Unlock()
}

func (g *gate) leave() {
	g.mu.Lock()
	g.inside--
	if g.inside == 0 {
		g.alone = false
		g.changed.Broadcast()
	}
	g.mu.Unlock()
}

// slot holds a deal's current snapshot, which is never nil.
type slot = atomic.Pointer[deal]

// table finds slots by offer id. Its locks guard the index, not the deals.
type table [4]shard

type shard struct {
	mu    sync.RWMutex
	byID  map[string]*slot
	slots []*slot
}

func (t *table) shard(id string) *shard {
	sum := 0
	for i := range len(id) {
		sum += int(id[i])
	}
	return &t[sum%len(t)]
}

func (t *table) find(id string) *slot {
	sh := t.shard(id)
	sh.mu.RLock()
	defer sh.mu.RUnlock()
	return sh.byID[id]
}

// insert adds the deal, unless its id is taken.
func (t *table) insert(d *deal) bool {
	s := new(slot)
	s.Store(d)
	sh := t.shard(d.id)
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if race != createTwice && sh.byID[d.id] != nil {
		return false
	}
	if sh.byID == nil {
		sh.byID = map[string]*slot{}
	}
	sh.byID[d.id] = s
	sh.slots = append(sh.slots, s)
	return true
}

func (t *table) all() []*slot {
	var slots []*slot
	for i := range t {
		t[i].mu.RLock()
		slots = append(slots, t[i].slots...)
		t[i].mu.RUnlock()
	}
	return slots
}

// account is a party's line in the ledger. To touch net, hold the
// semaphore or be alone in the gate.
type account struct {
	sem chan struct{}
	net int64
}

func (a *account) acquire() { a.sem <- struct{}{} }
func (a *account) release() { <-a.sem }

func (a *account) add(cash int64) {
	balance := a.net
	a.net = balance + cash
}
