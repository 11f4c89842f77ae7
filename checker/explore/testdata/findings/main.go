// Command findings explores v0.3 within the bounds that it is given, as "2 deals, 1 party, 1 stage", and prints a
// line for each finding. Further arguments are properties to waive. The tests build it with mutants of the model.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/protocol"
)

func main() {
	var b explore.Bounds
	var noun string
	if _, err := fmt.Sscan(os.Args[1], &b.Deals, &noun, &b.Parties, &noun, &b.Stages); err != nil {
		log.Fatal(err)
	}
	config := explore.Config{Versions: []protocol.Version{protocol.V03}, Bounds: []explore.Bounds{b}}
	for _, property := range os.Args[2:] {
		config.Options.Known = append(config.Options.Known, checker.Waiver{Property: property})
	}
	report, err := explore.Run(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		// A finding names its property in its transcript only if the whole model's replay fails.
		shown := f.Transcript.Meta.Property == f.Property || f.Loop > 0
		fmt.Printf("%s %s in %d messages, shown: %t\n", f.Property, f.Status, len(f.Transcript.Steps), shown)
		log.Print(f.Detail)
	}
}
