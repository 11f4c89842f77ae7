package adapter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/protocol"
)

// Process is a target that is a command. It starts the command when first
// needed, and again after a crash.
type Process struct {
	ctx     context.Context
	command string
	timeout time.Duration

	mu      sync.Mutex
	running *pipe
}

// NewProcess returns a target that runs the command, split as a shell splits
// words. timeout bounds each reply. Once ctx ends, so does the command, and every call fails.
func NewProcess(ctx context.Context, command string, timeout time.Duration) *Process {
	return &Process{ctx: ctx, command: command, timeout: timeout}
}

// Close ends the command and its process group.
func (t *Process) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running != nil {
		t.running.broken.Store(true)
		t.running.Stop()
	}
	return nil
}

// Init implements [protocol.Target].
func (t *Process) Init(world protocol.Init) (protocol.Profile, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running == nil || t.running.broken.Load() {
		return t.restart(world)
	}
	return t.greet(t.running, world)
}

// Send implements [protocol.Target].
func (t *Process) Send(m protocol.Message) (protocol.Reply, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running == nil {
		return protocol.Reply{}, errors.New("the target got no Init")
	}
	t.running.write(appendLine(nil, m))
	reply, fault := t.awaitReply(t.running, m)
	return reply, t.asError(fault)
}

// awaitReply reads the reply to a message that has been written, and times it.
func (t *Process) awaitReply(p *pipe, m protocol.Message) (protocol.Reply, *protocol.Fault) {
	began := time.Now()
	reply, fault := p.read(t.timeout)
	pace.Note(t.ctx, m, began, fault == nil)
	return reply, fault
}

// Play implements [protocol.Player]. It writes ahead of the replies, and
// concurrent callers queue up in one process, so the target never waits.
//
// It ends with a second Init. A target that dies after its last reply, or has
// written a line too many, is thereby caught in the transcript that caused it.
func (t *Process) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	lines := appendLine(make([]byte, 0, 192*(len(messages)+1)), world.Object())
	reset := lines
	for _, m := range messages {
		lines = appendLine(lines, m)
	}
	lines = append(lines, reset...)
	for {
		p, turn, done, err := t.enqueue(world, lines)
		if err != nil {
			return protocol.Profile{}, nil, err
		}
		if <-turn; !p.broken.Load() {
			defer close(done)
			return t.collect(p, world, messages)
		}
		close(done)
	}
}

func (t *Process) enqueue(world protocol.Init, lines []byte) (p *pipe, turn, done chan struct{}, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running == nil || t.running.broken.Load() {
		if _, err := t.restart(world); err != nil {
			return nil, nil, nil, err
		}
	}
	p, turn, done = t.running, t.running.lastTurn, make(chan struct{})
	p.lastTurn = done
	p.write(lines)
	return p, turn, done, nil
}

func (t *Process) collect(p *pipe, world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	count := len(messages)
	greeting, fault := p.read(t.timeout)
	if fault != nil && count > 0 {
		return protocol.Profile{}, nil, t.asError(fault) // a target that flushes in batches loses this reply when it fails later
	}
	profile, err := t.readGreeting(greeting, fault, world)
	if err != nil {
		_ = p.fail(protocol.Crash, "") // it is about to answer messages that nobody will read
		return profile, nil, err
	}
	replies := make([]protocol.Reply, count)
	for i := range replies {
		p.letRepliesGather(count - i)
		if replies[i], fault = t.awaitReply(p, messages[i]); fault != nil {
			return profile, replies[:i], t.asError(fault)
		}
	}
	farewell, fault := p.read(t.timeout)
	if fault = checkFarewell(p, greeting, farewell, fault); fault != nil && count > 0 {
		return profile, replies[:count-1], t.asError(fault)
	}
	return profile, replies, nil
}

// checkFarewell checks the reply to the Init that ends a transcript.
func checkFarewell(p *pipe, greeting, farewell protocol.Reply, fault *protocol.Fault) *protocol.Fault {
	if fault != nil {
		fault.Detail += ", after its last reply or on the Init that followed"
		return fault
	}
	if !farewell.OK || farewell.State != greeting.State || len(farewell.Events) != len(greeting.Events) || !farewell.View.Equal(greeting.View) {
		return p.fail(protocol.Flood, "the Init after this message was answered with "+describe.Excerpt(farewell.Wire.AppendJSON(nil))+": has the target written a line too many?")
	}
	return nil
}

func (t *Process) restart(world protocol.Init) (profile protocol.Profile, err error) {
	if t.running, err = t.start(); err != nil {
		return profile, err
	}
	return t.greet(t.running, world)
}

func (t *Process) start() (*pipe, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	p, err := startPipe(t.command)
	if err != nil {
		return nil, err
	}
	go func() {
		select {
		case <-t.ctx.Done():
			p.Kill()
		case <-p.Exited():
		}
	}()
	return p, nil
}

func (t *Process) greet(p *pipe, world protocol.Init) (protocol.Profile, error) {
	reply, fault := p.ask(world.Object(), t.timeout)
	return t.readGreeting(reply, fault, world)
}

func (t *Process) readGreeting(reply protocol.Reply, fault *protocol.Fault, world protocol.Init) (protocol.Profile, error) {
	if err := t.ctx.Err(); err != nil {
		return protocol.Profile{}, err
	}
	if fault != nil && fault.Kind == protocol.Hang {
		fault.Detail += "\nDoes it flush standard output after each line? In Python: print(..., flush=True). If it is slow to start, raise --reply-timeout."
	}
	return readInitReply(reply, fault, world)
}

// asError keeps a process that we killed from being taken for one that crashed.
func (t *Process) asError(fault *protocol.Fault) error {
	switch {
	case fault == nil:
		return nil
	case t.ctx.Err() != nil:
		return t.ctx.Err()
	}
	return fault
}

// readInitReply reads the answer to an Init. Its error is never a fault: a target that can't start has failed no check.
func readInitReply(reply protocol.Reply, fault *protocol.Fault, world protocol.Init) (protocol.Profile, error) {
	switch {
	case fault != nil && fault.Log != "":
		return protocol.Profile{}, fmt.Errorf("no answer to Init: %s\nThe end of its log:\n%s", fault.Detail, fault.Log)
	case fault != nil:
		return protocol.Profile{}, fmt.Errorf("no answer to Init: %s", fault.Detail)
	case !reply.OK && reply.Error != nil && reply.Error.Message != "":
		return protocol.Profile{}, fmt.Errorf("%w %s: the target answered Init with %q", protocol.ErrUnsupportedVersion, world.Version, reply.Error.Message)
	case !reply.OK:
		return protocol.Profile{}, fmt.Errorf("%w %s: the target answered Init with ok false", protocol.ErrUnsupportedVersion, world.Version)
	}
	profile, err := protocol.ReadProfile(reply.Wire)
	if err != nil {
		return profile, fmt.Errorf("the target's answer to Init: %w", err)
	}
	return profile, nil
}
