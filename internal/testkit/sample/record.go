package sample

import (
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Record returns a transcript of the engine's replies to the messages.
func Record(engine protocol.Engine, world protocol.Init, messages []protocol.Message) traces.Transcript {
	t := traces.New(world, messages)
	for i, m := range messages {
		t.Steps[i].Reply = new(engine.Handle(m))
	}
	return t
}

// Forge returns the reply, as it would be read from a target, with the fields of the JSON text set as [With] does.
func Forge(reply *protocol.Reply, text string) *protocol.Reply {
	forged, err := protocol.ReadReply(With(reply.Object(), text))
	if err != nil {
		panic(text + ": " + err.Error())
	}
	return &forged
}

// Transfer is the JSON of a Transfer event of the deal d.
func Transfer(kind, payer string, cash int64) string {
	return protocol.Event{Type: protocol.EventTransfer, OfferID: "d", Kind: kind, Payer: payer, Cash: cash}.Object().String()
}

// Closed is the JSON of a Closed event of the deal d.
func Closed(state protocol.State) string {
	return protocol.Event{Type: protocol.EventClosed, OfferID: "d", State: state}.Object().String()
}

// Tamper returns the engine, with a change to each of its replies.
func Tamper(engine protocol.Engine, change func(protocol.Message, *protocol.Reply)) protocol.Engine {
	return tampered{engine, change}
}

type tampered struct {
	engine protocol.Engine
	change func(protocol.Message, *protocol.Reply)
}

func (e tampered) Handle(m protocol.Message) protocol.Reply {
	reply := e.engine.Handle(m)
	e.change(m, &reply)
	return reply
}
