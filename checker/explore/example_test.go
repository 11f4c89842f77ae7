package explore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	report, err := explore.Run(context.Background(), explore.Config{
		Versions: []protocol.Version{protocol.V02},
		Bounds:   []explore.Bounds{{Deals: 1, Parties: 1, Stages: 1}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Graphs[0].States, "states")
	for _, f := range report.Findings {
		fmt.Println(f.Property, "breaks after", len(f.Transcript.Steps), "messages")
	}
	// Output:
	// 153 states
	// rejection_is_harmless breaks after 2 messages
	// performer_is_paid breaks after 5 messages
	// only_performers_are_paid breaks after 6 messages
}
