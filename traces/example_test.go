package traces_test

import (
	"os"
	"strings"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func Example() {
	const saved = `[{"type": "Tick", "steps": 2}, {"type": "Query"}]`
	for transcript, err := range traces.Read("saved.json", strings.NewReader(saved), protocol.V02) {
		if err == nil {
			err = traces.Write(os.Stdout, transcript)
		}
		if err != nil {
			panic(err)
		}
	}
	// Output:
	// {"type":"Init","protocol_version":"v0.2","funds":{},"meta":{"format":1}}
	// {"message":{"type": "Tick", "steps": 2}}
	// {"message":{"type": "Query"}}
}
