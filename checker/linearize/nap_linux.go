package linearize

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// nap puts the thread itself to sleep, where time.Sleep would only park the goroutine.
func nap(length time.Duration) {
	_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(length))), nil) // a signal only makes it shorter
}

// wakePunctually asks that this goroutine's thread wake on time and preempt whichever is running,
// until restore is called. If the kernel refuses, fewer calls overlap.
func wakePunctually() (restore func()) {
	const shortestSlice = 100 * time.Microsecond // a thread that wakes preempts one with a longer time slice
	usual, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		return func() {}
	}
	runtime.LockOSThread()
	hurried := *usual
	hurried.Runtime = uint64(shortestSlice)
	_ = unix.SchedSetAttr(0, &hurried, 0)
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 1, 0, 0, 0)
	return func() {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) // 0 is the default
		_ = unix.SchedSetAttr(0, usual, 0)
		runtime.UnlockOSThread()
	}
}
