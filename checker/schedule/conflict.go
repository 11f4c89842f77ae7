package schedule

import (
	"slices"
	"unsafe"
)

// Two accesses conflict if they are different calls', touch the same memory, one of them writes, and no
// lock keeps them apart. Any other access gives the same result before and after the other calls'
// steps, so a preemption just before it shows nothing that one at the next conflict doesn't.
// Nor do accesses to memory conflict if a lock, a channel or an atomic handed it from one call to the other, since
// the search tries the other order of those.

// access is a call's use of some memory, a lock or a channel.
type access struct {
	kind  kind
	start unsafe.Pointer // it keeps the memory from being reused
	size  uintptr

	call *call
	site *site
	held []hold
	seen clock
	// synchronizes says that it is to a lock, a channel or an atomic.
	synchronizes bool
}

// clock says for each call of a race, by its slot, before which index its accesses are known to have happened. It is never changed in place.
type clock []int

// handover is a lock, a channel or an atomic. A reader's unlock hands nothing to another reader.
type handover struct {
	object    unsafe.Pointer
	byReaders bool
}

func (r *run) merged(a, b clock) clock {
	merged := make(clock, len(r.wave))
	copy(merged, a)
	for slot, index := range b {
		merged[slot] = max(merged[slot], index)
	}
	return merged
}

func (r *run) handOver(h handover) {
	if r.focus != nil && r.scheduling() {
		r.handed[h] = r.merged(r.handed[h], r.current.seen)
		r.handed[h][r.current.slot] = len(r.accesses)
	}
}

func (r *run) takeOver(h handover) {
	if handed := r.handed[h]; handed != nil && r.scheduling() {
		r.current.seen = r.merged(r.current.seen, handed)
	}
}

// follows reports whether the access is known to come after another, which has that index.
func (a *access) follows(b *access, index int) bool {
	return !a.synchronizes && !b.synchronizes && a.seen != nil && index < a.seen[b.call.slot]
}

type kind int

const (
	reads kind = iota
	writes
	unlocks
	triesLock // only this can tell whether it came before an unlock
	yields    // the call asks for others to run
)

// hold is a lock that a call has taken.
type hold struct {
	lock      *RWMutex
	call      *call
	exclusive bool
	site      string
}

// site is what a search knows of one position in the engine's source.
type site struct {
	switches bool // a preemption here may matter
	// The latest turn that came here, and how often.
	run          *run
	turn, visits int
}

type sites map[string]*site

func (s sites) named(name string) *site {
	known := s[name]
	if known == nil {
		known = &site{}
		s[name] = known
	}
	return known
}

// learn marks the sites of the accesses that conflict, and reports whether any is new.
func learn(accesses []access) (news bool) {
	mark := func(s *site) { news, s.switches = news || !s.switches, true }
	for i := range accesses {
		a := &accesses[i]
		if a.kind == yields {
			mark(a.site)
		}
		if a.kind != writes && a.kind != triesLock {
			continue
		}
		for j := range accesses {
			if b := &accesses[j]; a.call != b.call && a.overlaps(b) && !a.follows(b, j) && !b.follows(a, i) && a.conflicts(b) {
				mark(a.site)
				mark(b.site)
			}
		}
	}
	return news
}

func (a *access) overlaps(b *access) bool {
	return uintptr(a.start) < uintptr(b.start)+b.size && uintptr(b.start) < uintptr(a.start)+a.size
}

func (a *access) conflicts(b *access) bool {
	if a.kind == triesLock {
		return true
	}
	return b.kind != unlocks && !slices.ContainsFunc(a.held, func(mine hold) bool {
		return mine.call == a.call && slices.ContainsFunc(b.held, func(theirs hold) bool {
			return theirs.call == b.call && theirs.lock == mine.lock && (mine.exclusive || theirs.exclusive)
		})
	})
}
