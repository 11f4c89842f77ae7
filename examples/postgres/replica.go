//go:build unix

package main

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dealverify/dealverify/protocol"
)

const maxMessageBytes = 16 << 20

// replica answers HTTP. It is as unreliable as its config asks.
type replica struct {
	config
	store store
	views sync.Map // the stale cache: a Query's text to its reply
}

func (r *replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxMessageBytes))
	m, syntax := protocol.ParseObject(body)
	if err = errors.Join(err, syntax); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply, err := r.withMishaps(context.WithoutCancel(request.Context()), m)
	var failure *pgconn.PgError
	switch {
	case errors.Is(err, errBusy), errors.As(err, &failure) && strings.HasPrefix(failure.Code, rolledBack):
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply.Object().AppendJSON(nil)) // the client may be gone
	}
}

// rolledBack is the class of a serialization failure and of a deadlock.
const rolledBack = "40"

var errBusy = errors.New("busy")

// withMishaps refuses some calls, and drops the connection of others.
func (r *replica) withMishaps(ctx context.Context, m protocol.Message) (protocol.Reply, error) {
	luck := rand.Float64()
	switch {
	case luck < r.refuse && r.fault == lying503:
		_, _ = r.handle(ctx, m)
		return protocol.Reply{}, errBusy
	case luck < r.refuse:
		return protocol.Reply{}, errBusy
	case luck >= r.refuse+r.drop:
		return r.handle(ctx, m)
	case r.fault == retryTwice: // as a proxy does that loses the answer, and sends the call again
		_, _ = r.handle(ctx, m)
		return r.handle(ctx, m)
	case luck < r.refuse+r.drop/2:
		_, _ = r.handle(ctx, m)
	}
	panic(http.ErrAbortHandler)
}

func (r *replica) handle(ctx context.Context, m protocol.Message) (protocol.Reply, error) {
	if m.Type() == protocol.TypeQuery && r.fault == staleCache {
		return r.cached(ctx, m)
	}
	defer r.views.Clear() // the other replicas never hear of it
	if m.Type() != protocol.TypeInit {
		return r.store.apply(ctx, m)
	}
	world, err := protocol.ReadInit(m, protocol.V03)
	if err != nil {
		return protocol.Reply{Error: &protocol.Error{Message: err.Error()}}, nil
	}
	return protocol.Reply{OK: true}, r.store.reset(ctx, world)
}

func (r *replica) cached(ctx context.Context, query protocol.Message) (protocol.Reply, error) {
	if reply, ok := r.views.Load(query.String()); ok {
		return reply.(protocol.Reply), nil
	}
	reply, err := r.store.apply(ctx, query)
	if err == nil {
		r.views.Store(query.String(), reply)
	}
	return reply, err
}
