package adapter

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// maxReply bounds one line of a target's output.
const maxReply = 64 << 20

// pipe is one process of a target. One goroutine at a time may read replies.
type pipe struct {
	*child.Process
	output   *bufio.Reader
	watchdog *time.Timer
	hung     atomic.Bool
	broken   atomic.Bool // it has failed, and whatever is still queued goes to another process

	writes   chan []byte
	lastTurn chan struct{} // closed when the latest request's replies have been read
}

func startPipe(command string) (*pipe, error) {
	process, err := child.Start(command)
	if err != nil {
		return nil, fmt.Errorf("cannot start the target: %w", err)
	}
	p := &pipe{Process: process, output: bufio.NewReaderSize(process.Stdout, 64<<10), writes: make(chan []byte, 64), lastTurn: make(chan struct{})}
	close(p.lastTurn)
	p.watchdog = time.AfterFunc(time.Hour, func() {
		p.hung.Store(true)
		p.Kill()
	})
	p.watchdog.Stop()
	go p.keepWriting()
	return p, nil
}

// keepWriting runs beside the reader, since a target stops reading when its output is full.
func (p *pipe) keepWriting() {
	for {
		select {
		case lines := <-p.writes:
			_, _ = p.Stdin.Write(lines) // the reader finds out what is wrong
		case <-p.Exited():
			return
		}
	}
}

func (p *pipe) write(lines []byte) {
	select {
	case p.writes <- lines:
	case <-p.Exited():
	}
}

// ask sends one object and waits for its reply.
func (p *pipe) ask(o protocol.Object, timeout time.Duration) (protocol.Reply, *protocol.Fault) {
	p.write(appendLine(nil, o))
	return p.read(timeout)
}

func appendLine(lines []byte, o protocol.Object) []byte { return append(o.AppendJSON(lines), '\n') }

// read returns the next reply. After a fault, the process is dead.
func (p *pipe) read(timeout time.Duration) (protocol.Reply, *protocol.Fault) {
	p.watchdog.Reset(timeout)
	line, err := p.readLine()
	p.watchdog.Stop()
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return protocol.Reply{}, p.fail(protocol.Flood, fmt.Sprintf("the target wrote over %d MiB without ending the line", maxReply>>20))
	case err != nil && p.hung.Load():
		detail := fmt.Sprintf("the target gave no reply within %v", timeout)
		if len(line) > 0 {
			detail += ", only " + describe.Excerpt(line) + " with no newline"
		}
		return protocol.Reply{}, p.fail(protocol.Hang, detail)
	case err != nil && p.Wait(time.Second):
		return protocol.Reply{}, p.fail(protocol.Crash, fmt.Sprintf("the target ended (%v)", p.Status()))
	case err != nil:
		return protocol.Reply{}, p.fail(protocol.Crash, "the target closed its standard output")
	}
	reply, err := protocol.ParseReply(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if err != nil {
		return reply, p.fail(protocol.NonReply, fmt.Sprintf("the target printed %s, which is no reply (%v); logs belong on standard error", describe.Excerpt(line), err))
	}
	return reply, nil
}

// letRepliesGather naps while many replies are owed and none is in, since being woken for each line
// takes more time than reading it.
func (p *pipe) letRepliesGather(owed int) {
	if owed > 16 && p.output.Buffered() == 0 {
		time.Sleep(500 * time.Microsecond)
	}
}

func (p *pipe) readLine() ([]byte, error) {
	var long []byte
	for {
		part, err := p.output.ReadSlice('\n')
		if long == nil && err == nil {
			return part, nil
		}
		if long = append(long, part...); !errors.Is(err, bufio.ErrBufferFull) || len(long) > maxReply {
			return long, err
		}
	}
}

// unasked reports output that turns up within the wait, when no reply is owed.
func (p *pipe) unasked(wait time.Duration) *protocol.Fault {
	if p.Stdout.SetReadDeadline(time.Now().Add(wait)) != nil {
		return nil // this system's pipes have no deadlines
	}
	_, err := p.output.Peek(1)
	_ = p.Stdout.SetReadDeadline(time.Time{}) // it worked a moment ago
	if err != nil {
		return nil
	}
	extra, _ := p.output.Peek(p.output.Buffered())
	return p.fail(protocol.Flood, "the target wrote more than one line for one message, and went on with "+describe.Excerpt(extra))
}

func (p *pipe) fail(kind protocol.FaultKind, detail string) *protocol.Fault {
	p.broken.Store(true)
	if kind == protocol.NonReply {
		p.Wait(20 * time.Millisecond) // it may be about to log why
	}
	p.Kill()
	return &protocol.Fault{Kind: kind, Detail: detail, Log: p.Log()}
}
