package monitor

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// grace is how long a deal may stay open once the clock has reached its due.
func grace(dialect *protocol.Dialect) int64 {
	if dialect.ClosesAt == protocol.AfterDue {
		return 1
	}
	return 0
}

func letsAnyoneSend(dialect *protocol.Dialect, messageType string) bool {
	if messageType == protocol.TypeDisclose {
		messageType = protocol.TypeDisclosure
	}
	return slices.Contains(dialect.Senders[messageType], protocol.Anyone) || slices.Contains(dialect.Closers[messageType].Senders, protocol.Anyone)
}

// someClose stands for a closed state whose name the dialect's spelling hides.
const someClose protocol.State = "Closed"

// stateNamed reads a state in the dialect's spelling. It is "" if that leaves unclear whether the deal is closed.
func (b *Book) stateNamed(spelled protocol.State) protocol.State {
	if !b.respelled {
		return spelled
	}
	var names []protocol.State
	for name, spelling := range b.dialect.States {
		if spelling == spelled {
			names = append(names, name)
		}
	}
	isOurs := spelled.Closed() || slices.Contains(protocol.OpenStates(), spelled)
	if names == nil || isOurs && b.dialect.Spell(spelled) == spelled && !slices.Contains(names, spelled) {
		names = append(names, spelled)
	}
	closed := slices.DeleteFunc(slices.Clone(names), func(name protocol.State) bool { return !name.Closed() })
	switch {
	case len(names) == 1 || len(closed) == 0:
		return slices.Min(names)
	case len(closed) == len(names):
		return someClose
	}
	return ""
}

// closedStateNamed reads the state of a Closed event.
func (b *Book) closedStateNamed(spelled protocol.State) protocol.State {
	if state := b.stateNamed(spelled); state != "" || !b.respelled {
		return state
	}
	return someClose
}

// namesAnotherFault reports whether an error says that a message was rejected for something other than a mutation.
func (b *Book) namesAnotherFault(err *protocol.Error) bool {
	if err == nil || err.Code == protocol.CodeTermMutation {
		return false
	}
	isError := func(e protocol.Error) bool {
		return e.Kind == err.Kind && (e.Code == "" || err.Code == "" || e.Code == err.Code)
	}
	if isError(b.dialect.Errors["offer.mutation"]) || isError(b.dialect.Errors["settle.mutation"]) {
		return false
	}
	for _, reworded := range b.dialect.Errors {
		if isError(reworded) {
			return true
		}
	}
	return err.Kind == protocol.ValidationError || err.Kind == protocol.StateError
}
