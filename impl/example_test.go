package impl_test

import (
	"fmt"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	engine := impl.New(protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C1": 50}})
	engine.Handle(protocol.Offer("d1", "C1", protocol.Terms{
		Version: protocol.V03, Cash: 100, Expires: 5, Deadline: 3,
		Checklist: []protocol.Item{{ID: "log", Predicate: protocol.ArtifactPresent, Name: "run.log"}},
	}))
	engine.Handle(protocol.Accept("d1", "A"))
	reply := engine.Handle(protocol.Hold("d1", "E", "C1", 100))
	fmt.Println(reply.State, reply.Error.Code)
	fmt.Println(engine.Handle(protocol.Tick(5)).Events[0].State)
	// Output:
	// Accepted insufficient_funds
	// Closed:expired
}
