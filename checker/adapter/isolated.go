package adapter

import (
	"cmp"
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// Isolated implements [protocol.Isolator]: each transcript gets a new process,
// and each message waits for the reply before it.
func (t *Process) Isolated(timeout time.Duration) protocol.Target {
	return isolated{t, min(cmp.Or(timeout, t.timeout), t.timeout)}
}

type isolated struct {
	*Process
	timeout time.Duration
}

// The time spent listening for lines that nobody asked for: after each message, and in a whole transcript.
const (
	listenEach  = 2 * time.Millisecond
	listenTotal = 200 * time.Millisecond
)

func (t isolated) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	p, err := t.start()
	if err != nil {
		return protocol.Profile{}, nil, err
	}
	defer p.Kill()
	greeting, fault := p.ask(world.Object(), t.Process.timeout)
	profile, err := t.readGreeting(greeting, fault, world)
	if err != nil || len(messages) == 0 {
		return profile, nil, err
	}
	listen := min(listenEach, listenTotal/time.Duration(len(messages)))
	var replies []protocol.Reply
	for _, m := range messages {
		reply, fault := p.ask(m, t.timeout)
		if fault == nil {
			fault = p.unasked(listen)
		}
		if fault != nil {
			return profile, replies, t.asError(fault)
		}
		replies = append(replies, reply)
	}
	farewell, fault := p.ask(world.Object(), t.timeout)
	if fault = checkFarewell(p, greeting, farewell, fault); fault != nil {
		return profile, replies[:len(replies)-1], t.asError(fault)
	}
	return profile, replies, nil
}
