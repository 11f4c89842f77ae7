package checker_test

import (
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/traces"
)

func Example() {
	const recorded = `{"message":{"type":"Accept","offer_id":"d1","from":"A"},"reply":{"ok":true,"state":"Proposed"}}`
	for transcript, err := range traces.Read("recorded", strings.NewReader(recorded), "") {
		if err != nil {
			panic(err)
		}
		failure := checker.Judge(transcript, checker.Options{}).Failure
		fmt.Println(failure.Name())
		fmt.Println("expected", failure.Differences[0].Expected)
		fmt.Println("got", failure.Differences[0].Got)
	}
	// Output:
	// deal.known
	// expected rejected with StateError/unknown_deal
	// got accepted
}
