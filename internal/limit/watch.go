package limit

import (
	"fmt"
	"runtime"
	"strings"
	"time"
)

// Await waits until done is closed. It reports false once progress has stood still for as long as the patience.
func Await(done <-chan struct{}, patience time.Duration, progress func() int64) bool {
	const looks = 4 // a process that was suspended loses only one
	ticker := time.NewTicker(max(patience/looks, time.Millisecond))
	defer ticker.Stop()
	for seen, idle := progress(), 0; idle < looks; idle++ {
		select {
		case <-done:
			return true
		case <-ticker.C:
		}
		if now := progress(); now != seen {
			seen, idle = now, -1
		}
	}
	return false
}

// Stack shows where a goroutine is within an engine, or is "" if it has ended.
func Stack(goroutine int64) string {
	const mostBytes = 8 << 20
	all := make([]byte, mostBytes)
	for stack := range strings.SplitSeq(string(all[:runtime.Stack(all, true)]), "\n\n") {
		if strings.HasPrefix(stack, fmt.Sprint("goroutine ", goroutine, " ")) {
			stack, _, _ = strings.Cut(stack, "\ngithub.com/dealverify/dealverify/checker/adapter.")
			return stack + "\n"
		}
	}
	return ""
}
