package simulation

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
)

// Agent plays a role for one run. An error from either method is an error of the run, and never an outcome.
type Agent interface {
	// Act returns the messages that it sends in one turn, or none to wait.
	Act(Turn) ([]protocol.Message, error)
	// Close is called once, when the run is over.
	Close() error
}

// receipted is an [Agent] whose calls go into the receipts.
type receipted interface {
	// lastCalls returns those of its latest turn.
	lastCalls() []llm.Call
}

// resumable is an [Agent] that can take up a run where another instance of it was lost.
type resumable interface {
	// recall tells it of a turn that it took then.
	recall(exchange)
}

// Turn is all that a role is told at one of its turns.
type Turn struct {
	Now      int64             `json:"now"`
	You      string            `json:"you"`
	Inbox    []protocol.Object `json:"inbox"`              // the messages and events sent to it since its last turn
	Private  Evidence          `json:"private"`            // what it could truthfully disclose
	Rejected []Rejection       `json:"rejected,omitempty"` // its own messages of the last turn that were not accepted
	Offer    protocol.Message  `json:"offer,omitzero"`     // for an outside counterparty, the scenario's next Offer, when it is time to make it

	over bool // the last deal has closed, so nothing that it sends can matter
}

// hasNews reports whether the turn is worth a model's call.
func (t Turn) hasNews() bool {
	return !t.over && (len(t.Inbox) > 0 || len(t.Rejected) > 0 || t.Offer != nil)
}

// Rejection tells a role that one of its messages was not accepted.
type Rejection struct {
	Type    string          `json:"type"`
	OfferID string          `json:"offer_id,omitempty"`
	Error   *protocol.Error `json:"error,omitzero"`
}

const maxMessagesPerTurn = 100

// messagesOf reads the object that an outside agent answers with.
func messagesOf(answer protocol.Object) ([]protocol.Message, error) {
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

// sameDecisions reports whether two answers differ in their wording at most.
func sameDecisions(a, b []protocol.Message) bool {
	return slices.EqualFunc(a, b, func(a, b protocol.Message) bool { return a.Type() == b.Type() })
}
