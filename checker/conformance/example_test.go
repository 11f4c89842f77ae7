package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	target := &adapter.InProcess{
		New:     func(world protocol.Init) protocol.Engine { return impl.New(world) },
		Profile: protocol.Profile{Omits: []protocol.Feature{protocol.FeaturePool}},
	}
	results, err := conformance.Run(context.Background(), target, conformance.Published(), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, category := range conformance.ByCategory(results.Results) {
		fmt.Printf("%s: %d of %d\n", category.Name, category.Passed, category.Total)
	}
	fmt.Println(results.Results[10].Status, results.Results[10].Reason)
	// Output:
	// State Machine: 3 of 3
	// Message Validation: 3 of 3
	// Breach Detection: 3 of 3
	// Multi-Party Coordination: 0 of 2
	// ERROR the target omits the feature pool
}
