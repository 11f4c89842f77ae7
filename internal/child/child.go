// Package child runs users' commands so that nothing they start outlives us.
package child

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"
)

// Process is a running command, in a process group of its own.
type Process struct {
	Stdin  *os.File
	Stdout Output

	cmd    *exec.Cmd
	log    tail
	exited chan struct{}
	killed sync.Once // later, the group's id may be somebody else's
}

// Output is our end of a child's standard output, for one reader. Close ends a Read that is waiting.
type Output interface {
	io.ReadCloser
	SetReadDeadline(time.Time) error
}

// Start splits the command as a shell splits words, and runs it with no shell.
// env adds KEY=value entries to our own environment.
func Start(command string, env ...string) (*Process, error) {
	words, err := split(command)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: exec.Command(words[0], words[1:]...), exited: make(chan struct{})}
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := outputPipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	p.Stdin, p.Stdout = input, output
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirInput, theirOutput, &p.log
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.WaitDelay = 200 * time.Millisecond // a grandchild may hold the log open
	isolate(p.cmd)
	if err := enrol(p.cmd); err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	go func() {
		_ = p.cmd.Wait() // Status tells how it ended
		close(p.exited)
	}()
	return p, nil
}

func split(command string) ([]string, error) {
	words, err := shellquote.Split(command)
	if err != nil {
		return nil, fmt.Errorf("cannot split the command into words: %w", err)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// Exited is closed once the command has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait reports whether the command ends within the time.
func (p *Process) Wait(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Status says how the command ended. Call it only after it has.
func (p *Process) Status() *os.ProcessState { return p.cmd.ProcessState }

// Kill ends the command and its process group, at once, and unblocks whoever
// is reading from it or writing to it. It may be called more than once.
func (p *Process) Kill() {
	p.killed.Do(func() {
		killGroup(p.cmd.Process)
		_, _ = p.Stdin.Close(), p.Stdout.Close() // they may be closed already
		<-p.exited
		discharge(p.cmd)
	})
}

// Stop closes the command's input, gives it a moment to finish, and then kills it.
func (p *Process) Stop() {
	_ = p.Stdin.Close() // it may be closed already
	p.Wait(250 * time.Millisecond)
	p.Kill()
}

// Log returns the last lines of the command's standard error.
func (p *Process) Log() string { return LastLines(p.log.last(logBytes)) }

// WholeLog returns the command's standard error, or its last MiB.
func (p *Process) WholeLog() string { return p.log.last(keptBytes) }

// LastLines is as much of a log as a report shows.
func LastLines(log string) string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(log[max(0, len(log)-logBytes):], "?")), "\n")
	return strings.Join(lines[max(0, len(lines)-logLines):], "\n")
}

const (
	keptBytes = 1 << 20
	logBytes  = 4096
	logLines  = 12
)

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if excess := len(t.text) - keptBytes; excess > keptBytes { // seldom, so that a write costs little
		t.text = t.text[:copy(t.text, t.text[excess:])]
	}
	return len(p), nil
}

func (t *tail) last(bytes int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text[max(0, len(t.text)-bytes):]), "?")
}
