package simulation_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

func Example() {
	scenario, err := simulation.Load("F3_missing_escrow")
	if err != nil {
		log.Fatal(err)
	}
	config := simulation.Config{Target: &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}}
	for _, scenario.Strategies.Agent = range []string{"cooperative", "walk_away"} {
		result, err := simulation.Run(context.Background(), scenario, config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Status, result.Outcome)
	}
	// Output:
	// pass Closed:expired, paid 0
	// fail Closed:refused, paid 0
}
