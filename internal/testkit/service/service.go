// Package service is a server on loopback for tests, with the mishaps of a real one.
package service

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// World is the model behind a lock, for any number of replicas.
type World struct {
	sync.Mutex
	Model *model.World
	Seen  []protocol.Message // every object that was applied
	luck  *rand.Rand
}

// New returns an empty world.
func New(init protocol.Init) *World {
	return &World{Model: model.New(init), luck: rand.New(rand.NewPCG(1, 1))}
}

// Apply handles a message or an Init.
func (w *World) Apply(m protocol.Message) protocol.Reply {
	w.Lock()
	defer w.Unlock()
	w.Seen = append(w.Seen, m)
	if m.Type() != protocol.TypeInit {
		return w.Model.Handle(m)
	}
	init, err := protocol.ReadInit(m, protocol.V03)
	w.Model = model.New(init)
	return protocol.Reply{OK: err == nil}
}

// OneIn draws from a seeded stream.
func (w *World) OneIn(n int) bool {
	w.Lock()
	defer w.Unlock()
	return w.luck.IntN(n) == 0
}

// Call is one request.
type Call struct {
	http.ResponseWriter
	protocol.Message
	World *World
}

// Apply has the message take effect, and answers nothing.
func (c Call) Apply() protocol.Reply { return c.World.Apply(c.Message) }

// Reply answers with the reply.
func (c Call) Reply(reply protocol.Reply) { _, _ = c.Write(reply.Object().AppendJSON(nil)) }

// Answer is what a correct server does.
func (c Call) Answer() { c.Reply(c.Apply()) }

// Drop closes the connection, and does not return.
func (c Call) Drop() { panic(http.ErrAbortHandler) }

// Serve starts a replica until the test ends, and returns its URL.
func (w *World) Serve(t testing.TB, handle func(Call)) string {
	server := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part is no object
		if m, err := protocol.ParseObject(body); err == nil {
			handle(Call{writer, m, w})
		} else {
			http.Error(writer, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}
