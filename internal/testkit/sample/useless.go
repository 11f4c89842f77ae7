package sample

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Engine is an engine made of a function.
type Engine func(protocol.Message) protocol.Reply

// Handle implements [protocol.Engine].
func (e Engine) Handle(m protocol.Message) protocol.Reply { return e(m) }

// Rejecting returns the model, but for the messages of one type, or of any given "", which it rejects with the code.
func Rejecting(world protocol.Init, messageType, code string) Engine {
	w := model.New(world)
	return func(m protocol.Message) protocol.Reply {
		if messageType != "" && m.Type() != messageType {
			return w.Handle(m)
		}
		return protocol.Reply{State: w.Try(protocol.Query(m.OfferID())).Reply.State, Error: &protocol.Error{Kind: protocol.StateError, Code: code}}
	}
}
