package store_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dealverify/dealverify/impl/store"
	"github.com/dealverify/dealverify/protocol"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for _, m := range []protocol.Message{protocol.Tick(3), protocol.Query("")} {
		s, err := store.Open(filepath.Join(dir, "deals.db"), store.Options{})
		if err != nil {
			log.Fatal(err)
		}
		reply, err := s.Handle(m)
		fmt.Println(reply.Object(), err, s.Close())
	}
	// Output:
	// {"ok":true} <nil> <nil>
	// {"ok":true,"view":{"now":3,"net":{}}} <nil> <nil>
}
