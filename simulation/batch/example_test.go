package batch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dealverify/dealverify/simulation/batch"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	questions := []batch.Question{{ID: "q1", Text: "Who holds the cash?", ExpectedKeywords: []string{"escrow"}}}
	output, err := batch.Run(context.Background(), &batch.Batch{ID: "one", Questions: questions}, batch.Config{
		Agent:  "echo '[MEMORY] nothing [/MEMORY] The escrow.'",
		Policy: batch.DefaultPolicy(),
		Output: filepath.Join(dir, "output.json"),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range batch.MetricNames() {
		fmt.Println(name, output.Results[0].Metrics[name].Status)
	}
	// Output:
	// gate_output PASS
	// memory_recall FAIL
	// agent_spawn FAIL
	// response_time PASS
	// answer_correctness PASS
}
