//go:build unix

package adapter_test

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/protocol"
)

func TestNothingThatATargetStartsOutlivesIt(t *testing.T) {
	for name, end := range map[string]func(*adapter.Process, context.CancelFunc){
		"close":     func(target *adapter.Process, _ context.CancelFunc) { _ = target.Close() },
		"crash":     func(target *adapter.Process, _ context.CancelFunc) { _, _ = target.Send(orders("crash")[0]) },
		"interrupt": func(_ *adapter.Process, cancel context.CancelFunc) { cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			// A named pipe ends when its last writer dies, even if nobody reaps it.
			path := filepath.Join(t.TempDir(), "alive")
			require.NoError(t, syscall.Mkfifo(path, 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			target, ended := startTarget(ctx, t, ready, patient), make(chan error)
			go func() {
				_, err := os.ReadFile(path)
				ended <- err
			}()
			_, replies, err := target.Play(emptyWorld, []protocol.Message{orders("spawn")[0].With("file", protocol.String(path))})
			require.NoError(t, err)
			require.True(t, replies[0].OK)
			end(target, cancel)
			select {
			case err := <-ended:
				require.NoError(t, err)
			case <-time.After(patient):
				t.Fatal("the target or its child is still running")
			}
		})
	}
}
