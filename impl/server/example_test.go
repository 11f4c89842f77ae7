package server_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/dealverify/dealverify/impl/server"
)

func ExampleStdio() {
	in := strings.NewReader(`{"type":"Tick","steps":2}` + "\n" + `{"type":"Query"}`)
	if err := server.Stdio(context.Background(), server.Config{}, in, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"ok":true}
	// {"ok":true,"view":{"now":2,"net":{}}}
}

func ExampleListen() {
	s, err := server.Listen(server.Config{Address: ":0"})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		response, err := http.Post(s.URL()+"/v1/messages", "application/json", strings.NewReader(`{"type":"Tick"}`))
		if err != nil {
			log.Fatal(err)
		}
		defer response.Body.Close()
		reply, _ := io.ReadAll(response.Body)
		fmt.Printf("%s", reply)
	}()
	if err := s.Serve(ctx); err != nil {
		log.Fatal(err)
	}
	// Output: {"ok":true}
}
