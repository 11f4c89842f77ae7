package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// ErrTimeout is the error of a job that ran out of time.
var ErrTimeout = errors.New("timed out")

// ErrCrashed is that of a job that ended by itself, and not well.
var ErrCrashed = errors.New("crashed")

// Job is a command that reads one input, prints one output and ends.
type Job struct {
	Command   string
	Env       []string
	Input     []byte
	Timeout   time.Duration
	MaxOutput int
	WholeLog  bool // and not just its last lines
}

// Find reports whether a command names a program that exists.
func Find(command string) error {
	words, err := split(command)
	if err == nil {
		_, err = exec.LookPath(words[0])
	}
	return err
}

// Run runs a job to its end, and then kills what it left behind. It returns the
// output (of a flood, its start) and the end of the log even with an error, whose text reads after the job's name.
func Run(ctx context.Context, job Job) (output []byte, log string, err error) {
	p, err := Start(job.Command, job.Env...)
	if err != nil {
		return nil, "", fmt.Errorf("did not start: %w", err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(job.Timeout, func() { cancel(fmt.Errorf("%w after %s", ErrTimeout, job.Timeout)) })
	defer timer.Stop()
	go func() {
		_, _ = p.Stdin.Write(job.Input) // it need not read its input
		_ = p.Stdin.Close()
	}()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		output, _ = io.ReadAll(io.LimitReader(p.Stdout, int64(job.MaxOutput)+1)) // Kill ends it with an error
		if len(output) > job.MaxOutput {
			cancel(nil)
		}
	}()
	select {
	case <-p.exited:
		if !p.Status().Success() {
			err = fmt.Errorf("%w (%s)", ErrCrashed, p.Status())
		}
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	killGroup(p.cmd.Process) // a grandchild may hold the output open
	select {
	case <-drained:
	case <-time.After(2 * time.Second): // it has left the group
	}
	p.Kill()
	if <-drained; len(output) > job.MaxOutput {
		output, err = output[:min(job.MaxOutput, logBytes)], fmt.Errorf("printed more than the limit of %d KiB", job.MaxOutput>>10)
	}
	if job.WholeLog {
		return output, p.WholeLog(), err
	}
	return output, p.Log(), err
}
