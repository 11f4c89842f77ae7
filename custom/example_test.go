package custom_test

import (
	"fmt"
	"log"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func Example() {
	options := checker.Options{Properties: []custom.Property{
		custom.Always("acceptance_binds", func(s *custom.Step) bool {
			return s.Before.Deal.State != "Accepted" || s.After.Deal.State != "Closed:refused"
		}),
	}}
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 1, Expires: 5, Deadline: 5,
		Checklist: []protocol.Item{{ID: "log", Predicate: protocol.ArtifactPresent, Name: "run.log"}},
	}
	transcript := traces.New(protocol.Init{Version: protocol.V03}, []protocol.Message{
		protocol.Offer("d1", "C1", terms), protocol.Accept("d1", "A"), protocol.Refuse("d1", "A"),
	})
	engine := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
	result, err := checker.Check(engine, transcript, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Failure.Name(), "fails at message", result.Failure.Step+1)
	// Output: acceptance_binds fails at message 3
}
