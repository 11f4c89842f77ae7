// Package finding keeps a failure from being lost: it is saved when it is first seen, the file
// improves as it is shrunk, the trace that it replaces is kept, and shrinking ends in time.
package finding

import (
	"context"

	"github.com/dealverify/dealverify/traces"
)

type observerKey struct{}

// Observe returns a context under which each finder and shrinker passes its failures to observer,
// one at a time, as soon as it has them. Shrinking may take long, and the process may not outlive it.
func Observe(ctx context.Context, observer func(failing traces.Transcript)) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

// Seen tells the context's observer, if it has one, of a transcript that fails.
func Seen(ctx context.Context, failing traces.Transcript) {
	if observer, ok := ctx.Value(observerKey{}).(func(traces.Transcript)); ok {
		observer(failing)
	}
}
