package protocol

import "time"

// Engine is one world of an implementation written in Go. It must not change the message.
type Engine interface {
	Handle(Message) Reply
}

// Target is an implementation under test, in any language and behind any transport.
type Target interface {
	// Init resets the target to an empty world. The error wraps
	// [ErrUnsupportedVersion] if the target lacks that version, and never a [*Fault].
	Init(Init) (Profile, error)
	// Send delivers one message. The error is a [*Fault] if the target gave no reply; a [Service] has more.
	Send(Message) (Reply, error)
}

// Player is a [Target] that takes a whole transcript faster than one message at a time.
type Player interface {
	// Play does what the function [Play] does, and is safe for concurrent callers.
	Play(Init, []Message) (Profile, []Reply, error)
}

// Isolator is a [Target] that can run a transcript with nothing left over from earlier ones.
type Isolator interface {
	// Isolated returns a slower target on which [Play] does so. Unless it is 0,
	// timeout shortens the wait for each reply.
	Isolated(timeout time.Duration) Target
}

// Play resets the target and sends it the messages. With an error, it returns
// the replies that came before, so the next message is the one that caused it.
func Play(target Target, world Init, messages []Message) (Profile, []Reply, error) {
	if player, ok := target.(Player); ok {
		return player.Play(world, messages)
	}
	profile, err := target.Init(world)
	if err != nil {
		return profile, nil, err
	}
	replies := make([]Reply, 0, len(messages))
	for _, m := range messages {
		reply, err := target.Send(m)
		if err != nil {
			return profile, replies, err
		}
		replies = append(replies, reply)
	}
	return profile, replies, nil
}

// Fault is a target's failure to answer a message at all.
type Fault struct {
	Kind   FaultKind `json:"kind"`
	Detail string    `json:"detail"`
	Log    string    `json:"log,omitempty"` // the end of the target's log, or a panic's stack
}

// FaultKind says how a target failed to answer.
type FaultKind string

// The ways in which a target fails to answer.
const (
	Crash    FaultKind = "crash"     // it exited, panicked or dropped the connection
	Hang     FaultKind = "hang"      // it let the time for a reply run out
	Flood    FaultKind = "flood"     // it wrote more than it was asked for
	NonReply FaultKind = "non_reply" // it wrote something that is no reply
)

func (f *Fault) Error() string { return f.Detail }
