package simulation

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// Agent plays a role for one run. An error from either method is an error of the run, and never an outcome.
type Agent interface {
	// Act returns the messages that it sends in one turn, or none to wait.
	Act(Turn) ([]protocol.Message, error)
	// Close is called once, when the run is over.
	Close() error
}

// Turn is all that a role is told at one of its turns.
type Turn struct {
	Now      int64             `json:"now"`
	You      string            `json:"you"`
	Inbox    []protocol.Object `json:"inbox"`              // the messages and events sent to it since its last turn
	Private  Evidence          `json:"private"`            // what it could truthfully disclose
	Rejected []Rejection       `json:"rejected,omitempty"` // its own messages of the last turn that were not accepted
}

// Rejection tells a role that one of its messages was not accepted.
type Rejection struct {
	Type    string          `json:"type"`
	OfferID string          `json:"offer_id,omitempty"`
	Error   *protocol.Error `json:"error,omitzero"`
}

const (
	maxAnswer          = 8 << 20 // bytes; the engine's service takes twice that
	maxMessagesPerTurn = 100
)

// Command returns a [Config].Agent that starts the command for each run, split
// as a shell splits words. timeout bounds each of its turns.
func Command(command string, timeout time.Duration) func(context.Context) (Agent, error) {
	return func(ctx context.Context) (Agent, error) {
		process, err := child.Start(command)
		if err != nil {
			return nil, fmt.Errorf("cannot start the agent: %w", err)
		}
		a := &processAgent{process: process, output: bufio.NewScanner(process.Stdout), timeout: timeout, release: context.AfterFunc(ctx, process.Kill)}
		a.output.Buffer(nil, maxAnswer)
		return a, nil
	}
}

type processAgent struct {
	process *child.Process
	output  *bufio.Scanner
	timeout time.Duration
	release func() bool
}

func (a *processAgent) Act(turn Turn) ([]protocol.Message, error) {
	watchdog := time.AfterFunc(a.timeout, a.process.Kill)
	written := make(chan struct{})
	go func() { // beside the read, since the agent may write before it has read everything
		defer close(written)
		_, _ = a.process.Stdin.Write(append(compactJSON(turn), '\n')) // the read finds out what is wrong
	}()
	line := a.readLine()
	if line != nil {
		<-written
	}
	switch inTime := watchdog.Stop(); {
	case !inTime:
		return nil, a.fail(protocol.Hang, fmt.Sprintf("the agent gave no answer within %v; it must flush each line", a.timeout))
	case errors.Is(a.output.Err(), bufio.ErrTooLong):
		return nil, a.fail(protocol.Flood, fmt.Sprintf("the agent wrote over %d MiB without ending the line", maxAnswer>>20))
	case line == nil && a.process.Wait(time.Second):
		return nil, a.fail(protocol.Crash, fmt.Sprintf("the agent ended (%v)", a.process.Status()))
	case line == nil:
		return nil, a.fail(protocol.Crash, "the agent closed its standard output")
	}
	messages, err := parseAnswer(line)
	if err != nil {
		return nil, a.fail(protocol.NonReply, fmt.Sprintf("the agent printed %s, which is no answer (%v); logs belong on standard error", describe.Excerpt(line), err))
	}
	return messages, nil
}

// readLine returns the next line that is not blank, or nil.
func (a *processAgent) readLine() []byte {
	for a.output.Scan() {
		if line := bytes.TrimSpace(bytes.TrimPrefix(a.output.Bytes(), []byte("\uFEFF"))); len(line) > 0 {
			return line
		}
	}
	return nil
}

func parseAnswer(line []byte) ([]protocol.Message, error) {
	answer, err := protocol.ParseObject(line)
	if err != nil {
		return nil, err
	}
	items, ok := answer.Get("messages").AsList()
	if !ok || len(items) > maxMessagesPerTurn {
		return nil, fmt.Errorf(`it needs "messages", a list of at most %d`, maxMessagesPerTurn)
	}
	messages := make([]protocol.Message, len(items))
	for i, item := range items {
		if messages[i], ok = item.AsObject(); !ok {
			return nil, fmt.Errorf("messages[%d] is not an object", i)
		}
	}
	return messages, nil
}

// Close catches an answer too many, which has put the later ones out of step.
func (a *processAgent) Close() error {
	defer a.release()
	defer a.process.Kill()
	defer time.AfterFunc(time.Second, a.process.Kill).Stop()
	_ = a.process.Stdin.Close() // it may be closed already
	for line := a.readLine(); line != nil; line = a.readLine() {
		if _, err := parseAnswer(line); err == nil {
			return a.fail(protocol.Flood, "the agent wrote more than one answer in a turn")
		}
	}
	a.process.Stop()
	return nil
}

func (a *processAgent) fail(kind protocol.FaultKind, detail string) error {
	a.process.Kill()
	return &protocol.Fault{Kind: kind, Detail: detail, Log: a.process.Log()}
}
