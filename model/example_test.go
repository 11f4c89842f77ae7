package model_test

import (
	"fmt"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	world := model.New(protocol.Init{Version: protocol.V03})
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 100, Expires: 5, Deadline: 3,
		Checklist: []protocol.Item{{ID: "log", Predicate: protocol.ArtifactPresent, Name: "run.log"}},
	}
	for _, m := range []protocol.Message{
		protocol.Offer("d1", "C1", terms),
		protocol.Hold("d1", "E", "C1", 100),
		protocol.Accept("d1", "A"),
	} {
		outcome := world.Apply(m)
		fmt.Println(m.Type(), outcome.Reply.OK, outcome.Reply.State, outcome.Decision.ID)
	}
	// Output:
	// Offer true Offered offer.creates
	// EscrowHold false Offered hold.needs_state
	// Accept true Accepted accept.accepts
}
