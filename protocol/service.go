package protocol

import (
	"errors"
	"sync"
)

// Service is a [Target] behind a network. It has one or more replicas of one world, and each of
// its answers has a [Delivery], even beside an error.
type Service interface {
	Target
	// Locker is held from a transcript's Init to its last message, by callers that take turns.
	sync.Locker
	Replicas() int
	// SendTo is Send to one replica, counted from 1. Given 0, the service chooses.
	SendTo(replica int, m Message) (Reply, error)
}

// SendTo sends a message to one replica of a target, if it has any.
func SendTo(target Target, replica int, m Message) (Reply, error) {
	if service, ok := target.(Service); ok {
		return service.SendTo(replica, m)
	}
	return target.Send(m)
}

// What a [Service] may answer in place of a reply. None of these is a [Fault].
var (
	// ErrUnknownOutcome says that the message may take effect once, now or later, or not at all.
	ErrUnknownOutcome = errors.New("the outcome is unknown")
	// ErrUnavailable says that the target turned too many calls away for the check to go on.
	ErrUnavailable = errors.New("the target is unavailable")
	// ErrNotAdmitted says that the target wants other credentials.
	ErrNotAdmitted = errors.New("the test is not let in")
)

// Delivery says how a message got to a [Service], and how its answer came back.
type Delivery struct {
	Replica int    `json:"replica,omitzero"`  // from 1; 0 if there is only one
	Status  int    `json:"status,omitzero"`   // of HTTP; 0 if none came
	Refused []int  `json:"refused,omitempty"` // the statuses of earlier tries, which claimed to have had no effect
	Unknown string `json:"unknown,omitempty"` // why the outcome is unknown, if it is
}

// The reasons for an unknown outcome.
const (
	UnknownStatus  = "status"
	UnknownDrop    = "drop"
	UnknownTimeout = "timeout"
	// UnknownIdle is a drop on a connection that had been idle, which the server may have closed just then.
	UnknownIdle = "idle"
)
