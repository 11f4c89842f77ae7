package linearize

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Calls to an engine in our own process take microseconds and never block. With two idle cores they
// overlap if they start together. Without, each would end before the next began. But the kernel
// preempts a running thread for one that wakes from a sleep. So there one client sleeps, and another
// aims its call at the moment of waking: it is really stopped within the engine while the sleeper's call runs.

// napLength gives another thread the time to take the core over.
const napLength = 50 * time.Microsecond

// coresAreBusy is set by a race that got no second core, so that the next tries preemption.
var coresAreBusy atomic.Bool

// barrier releases clients together. A call may take less time than waking a goroutine does, so they spin.
type barrier struct {
	clients        int32
	arrived, ready atomic.Int32

	preempt  bool
	callTime time.Duration
	alarm    atomic.Pointer[time.Time]
	awake    atomic.Bool
}

func newBarrier(callTime time.Duration) *barrier {
	lastRaceHadOneCore := coresAreBusy.Swap(false)
	return &barrier{callTime: callTime, preempt: runtime.NumCPU() == 1 || lastRaceHadOneCore}
}

func (b *barrier) wait() {
	if b.clients == 1 {
		return
	}
	b.arrived.Add(1)
	for b.arrived.Load() < b.clients {
		runtime.Gosched()
	}
	const sleeper, preempted = 1, 2 // the places of those two clients, where the barrier preempts
	switch place := b.ready.Add(1); {
	case !b.preempt && place == 1:
		b.awaitSecondCore()
	case !b.preempt: // start at once
	case place == sleeper:
		b.sleep()
	case place == preempted:
		b.aimAtWaking()
	default:
		for !b.awake.Load() {
			runtime.Gosched()
		}
	}
}

// awaitSecondCore keeps this core for a moment, until a second client is running on another.
func (b *barrier) awaitSecondCore() {
	const patience = 200 * time.Microsecond
	for began := time.Now(); b.ready.Load() == 1; {
		if time.Since(began) > patience {
			coresAreBusy.Store(true)
			return
		}
	}
}

func (b *barrier) sleep() {
	defer wakePunctually()()
	b.alarm.Store(new(time.Now().Add(napLength)))
	nap(napLength)
	b.awake.Store(true)
}

// aimAtWaking returns at about the time when the sleeper should wake.
func (b *barrier) aimAtWaking() {
	const leeway = 15 * time.Microsecond // a timer may fire early; this found the most overlaps
	for b.alarm.Load() == nil {
		runtime.Gosched()
	}
	start := b.alarm.Load().Add(-rand.N(b.callTime + leeway))
	for time.Now().Before(start) { //nolint:revive // sleeping is far too coarse
	}
}

var secondThread struct {
	sync.Mutex
	users int
	added bool
}

// allowSecondThread lets Go run two threads, even on one core, until release is called.
func allowSecondThread() (release func()) {
	s := &secondThread
	s.Lock()
	defer s.Unlock()
	s.users++
	if runtime.GOMAXPROCS(0) == 1 {
		runtime.GOMAXPROCS(2)
		s.added = true
	}
	return func() {
		s.Lock()
		defer s.Unlock()
		s.users--
		if s.users == 0 && s.added {
			runtime.GOMAXPROCS(1)
			s.added = false
		}
	}
}
