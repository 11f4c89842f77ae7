package protocol_test

import (
	"fmt"

	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	settle := protocol.Settle("d1", "C1", 100, 1)
	fmt.Println(settle)

	// A message keeps whatever is put in it, so that an engine can be shown a malformed one.
	fmt.Println(settle.With("cash_sim", protocol.String("100")).Without("from"))
	// Output:
	// {"type":"Settle","offer_id":"d1","from":"C1","cash_sim":100}
	// {"type":"Settle","offer_id":"d1","cash_sim":"100"}
}

func ExampleParseReply() {
	reply, err := protocol.ParseReply([]byte(`{"ok":true,"state":"Held","to":"A"}`))
	fmt.Println(reply.State, reply.Flaws, err)
	// Output: Held [{to to is "A", not a list}] <nil>
}
