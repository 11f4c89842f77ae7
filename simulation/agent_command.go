package simulation

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
)

// How many fresh processes one turn may take, by what went wrong. A hang or a flood gets none.
var mostRestarts = map[protocol.FaultKind]int{protocol.Crash: 5, protocol.NonReply: 1, changedItsMind: 20}

const (
	// changedItsMind is the fault of a fresh process that answers an earlier turn with other decisions.
	changedItsMind protocol.FaultKind = "changed_its_mind"
	// firstRestartWait doubles with each crash of a turn.
	firstRestartWait = 25 * time.Millisecond
)

// Command returns a [Config].Agent that starts the command for each run, split
// as a shell splits words. timeout bounds each of its turns.
//
// After a crash or an unreadable answer, a fresh process is sent the run's earlier turns, and goes on if it makes
// the same decisions. Starting the run over would favour the outcomes that take few turns.
func Command(command string, timeout time.Duration) func(context.Context) (Agent, error) {
	return func(ctx context.Context) (Agent, error) {
		a := &commandAgent{ctx: ctx, command: command, timeout: timeout}
		var err error
		if a.process, err = startProcess(ctx, command, timeout); err != nil {
			return nil, err
		}
		return a, nil
	}
}

// commandAgent plays one session, with as many processes as that takes.
type commandAgent struct {
	ctx     context.Context
	command string
	timeout time.Duration

	process *processAgent // nil after a fault
	past    []exchange
	told    int // how many of the past turns the process has had
	calls   []llm.Call
	log     string // of the processes that have ended
}

func (a *commandAgent) Act(turn Turn) ([]protocol.Message, error) {
	a.calls = nil
	restarts := map[protocol.FaultKind]int{}
	var cause *protocol.Fault // the first, which the others only follow from
	for {
		messages, err := a.attempt(turn)
		var fault *protocol.Fault
		if !errors.As(err, &fault) {
			return messages, err
		}
		cause = cmp.Or(cause, fault)
		_ = a.Close() // it has failed already
		if restarts[fault.Kind] == mostRestarts[fault.Kind] {
			return nil, cause
		}
		if fault.Kind == protocol.Crash {
			select {
			case <-time.After(firstRestartWait << restarts[fault.Kind]):
			case <-a.ctx.Done():
				return nil, cause
			}
			a.calls[len(a.calls)-1].Retries++
		}
		restarts[fault.Kind]++
	}
}

func (a *commandAgent) attempt(turn Turn) (_ []protocol.Message, err error) {
	if a.process == nil {
		if a.process, err = startProcess(a.ctx, a.command, a.timeout); err != nil {
			return nil, err
		}
	}
	for _, earlier := range a.past[a.told:] {
		messages, err := a.ask(*earlier.Sent)
		if err != nil {
			return nil, err
		}
		if !sameDecisions(messages, earlier.Messages) {
			return nil, a.process.fail(changedItsMind, "no fresh process of the agent repeated the decisions that it had made in this run; delete its bundle to play it afresh")
		}
	}
	messages, err := a.ask(turn)
	if err == nil {
		a.recall(exchange{Sent: &turn, Messages: messages})
		a.told = len(a.past)
	}
	return messages, err
}

func (a *commandAgent) ask(turn Turn) ([]protocol.Message, error) {
	messages, call, err := a.process.ask(turn)
	if err != nil && call.Unreadable == "" {
		call.Error = err.Error()
	}
	a.calls = append(a.calls, call)
	return messages, err
}

func (a *commandAgent) recall(e exchange) { a.past = append(a.past, e) }

func (a *commandAgent) lastCalls() []llm.Call { return a.calls }

func (a *commandAgent) Close() error {
	if a.process == nil {
		return nil
	}
	err := a.process.finish()
	a.log += a.process.log()
	a.process, a.told = nil, 0
	return err
}
