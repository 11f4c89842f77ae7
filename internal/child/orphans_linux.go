package child

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// becomeReaper has the orphans among our descendants become our children, if we can list those.
func becomeReaper() bool {
	_, err := os.Stat(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()))
	return err == nil && len(children()) == 0 && unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil
}

func children() (pids []int) {
	lists, _ := filepath.Glob("/proc/self/task/*/children") // the pattern is well-formed
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the thread may have ended
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil && pid > 0 {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// reap collects a child of ours if it has ended, or after killing it, and reports whether it did.
// Until then the id can't be anybody else's.
func reap(pid int, kill bool) bool {
	options := unix.WNOHANG
	if kill && unix.Kill(pid, unix.SIGKILL) == nil {
		options = 0
	}
	for {
		reaped, err := unix.Wait4(pid, nil, options, nil)
		if !errors.Is(err, unix.EINTR) {
			return reaped == pid
		}
	}
}
