package adapter_test

import (
	"fmt"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

type unfinishedEngine struct{}

func (unfinishedEngine) Handle(m protocol.Message) protocol.Reply {
	if m.Type() != protocol.TypeTick {
		panic("not written yet")
	}
	return protocol.Reply{OK: true}
}

func ExampleInProcess() {
	target := &adapter.InProcess{New: func(protocol.Init) protocol.Engine { return unfinishedEngine{} }}
	messages := []protocol.Message{protocol.Tick(1), protocol.Query("")}
	_, replies, err := protocol.Play(target, protocol.Init{Version: protocol.V03}, messages)
	fmt.Println(len(replies), "reply, and then", err)
	// Output: 1 reply, and then the engine panicked: not written yet
}
