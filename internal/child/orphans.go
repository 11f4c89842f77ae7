package child

import (
	"os/exec"
	"sync"
)

// family tells the commands that we started from the orphans that they left us.
var family = struct {
	sync.Mutex
	adopting bool
	started  map[int]bool // by process id, until they are killed
}{started: map[int]bool{}}

// Adopt extends [Process.Kill] to processes that leave their command's group, as with setsid. Since
// nothing tells whose they were, they are killed with the last command, or else by end.
//
// It is for a program that starts all its children through this package. It does nothing but on Linux,
// and nothing if the program has a child already, as a shell can leave it: that one's orphans are not ours to end.
func Adopt() (end func()) {
	family.Lock()
	defer family.Unlock()
	family.adopting = becomeReaper()
	return func() {
		family.Lock()
		defer family.Unlock()
		clear(family.started)
		sweep()
	}
}

func enrol(cmd *exec.Cmd) error {
	family.Lock()
	defer family.Unlock()
	err := cmd.Start()
	if err == nil {
		family.started[cmd.Process.Pid] = true
	}
	return err
}

func discharge(cmd *exec.Cmd) {
	family.Lock()
	defer family.Unlock()
	delete(family.started, cmd.Process.Pid)
	sweep()
}

// sweep collects the orphans that have ended. If no command is left, it kills the others, and then theirs.
func sweep() {
	for again := family.adopting; again; {
		again = false
		for _, pid := range children() {
			if !family.started[pid] && reap(pid, len(family.started) == 0) {
				again = true
			}
		}
	}
}
