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
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
)

const maxAnswer = 8 << 20 // bytes; the engine's service takes twice that

// processAgent is one process of a command.
type processAgent struct {
	process *child.Process
	output  *bufio.Scanner
	timeout time.Duration
	release func() bool
}

func (a *processAgent) ask(turn Turn) (_ []protocol.Message, call llm.Call, _ error) {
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
		return nil, call, a.fail(protocol.Hang, fmt.Sprintf("the agent gave no answer within %v; it must flush each line", a.timeout))
	case errors.Is(a.output.Err(), bufio.ErrTooLong):
		return nil, call, a.fail(protocol.Flood, fmt.Sprintf("the agent wrote over %d MiB without ending the line", maxAnswer>>20))
	case line == nil && a.process.Wait(time.Second):
		return nil, call, a.fail(protocol.Crash, fmt.Sprintf("the agent ended (%v)", a.process.Status()))
	case line == nil:
		return nil, call, a.fail(protocol.Crash, "the agent closed its standard output")
	}
	messages, call, err := parseAnswer(line)
	if err != nil {
		call.Unreadable = err.Error()
		return nil, call, a.fail(protocol.NonReply, fmt.Sprintf("the agent printed %s, which is no answer (%v); logs belong on standard error", describe.Excerpt([]byte(call.Text)), err))
	}
	return messages, call, nil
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

// finish catches an answer too many, which has put the later ones out of step.
func (a *processAgent) finish() error {
	defer a.release()
	defer a.process.Kill()
	defer time.AfterFunc(time.Second, a.process.Kill).Stop()
	_ = a.process.Stdin.Close() // it may be closed already
	for line := a.readLine(); line != nil; line = a.readLine() {
		if _, _, err := parseAnswer(line); err == nil {
			return a.fail(protocol.Flood, "the agent wrote more than one answer in a turn")
		}
	}
	a.process.Stop()
	return nil
}

func (a *processAgent) fail(kind protocol.FaultKind, detail string) error {
	a.process.Kill()
	return &protocol.Fault{Kind: kind, Detail: detail, Log: child.LastLines(a.log())}
}

func (a *processAgent) log() string { return llm.Redact(a.process.WholeLog()) }

func startProcess(ctx context.Context, command string, timeout time.Duration) (*processAgent, error) {
	process, err := child.Start(command)
	if err != nil {
		return nil, fmt.Errorf("cannot start the agent: %w", err)
	}
	a := &processAgent{process: process, output: bufio.NewScanner(process.Stdout), timeout: timeout, release: context.AfterFunc(ctx, process.Kill)}
	a.output.Buffer(nil, maxAnswer)
	return a, nil
}

// parseAnswer reads a line. A command that wraps a model may pass on its reasoning and its usage.
func parseAnswer(line []byte) ([]protocol.Message, llm.Call, error) {
	call := llm.Call{Text: llm.Redact(string(bytes.ToValidUTF8(line, []byte("\uFFFD"))))}
	answer, err := protocol.ParseObject([]byte(llm.Redact(string(line))))
	if err != nil {
		return nil, call, err
	}
	tokens := func(key string) int { return int(max(0, answer.Get("usage").Get(key).IntOr(0))) }
	call.Reasoning, call.Input, call.Output = answer.Get("reasoning").Text(), tokens("input_tokens"), tokens("output_tokens")
	messages, err := messagesOf(answer)
	return messages, call, err
}
