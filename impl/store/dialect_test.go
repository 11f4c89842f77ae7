package store

import (
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/crosscheck"
	samples "github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

func storedFormat(t *testing.T, s *Store) (format string) {
	t.Helper()
	require.NoError(t, s.file.db.View(func(tx *bolt.Tx) error {
		format = string(tx.Bucket(headerBucket).Get(formatKey))
		return nil
	}))
	return format
}

func TestOnlyAStoreUnderADialectHasFormat2(t *testing.T) {
	dialect := samples.ParseDialect(`{"states": {"Proposed": "New"}}`)
	s := reopen(t, open(t, newPath(t), Options{Version: protocol.V02, Dialect: dialect}))
	assert.Equal(t, "2", storedFormat(t, s))
	assert.EqualValues(t, "New", send(t, s, protocol.Query("d")).State)

	require.NoError(t, s.Reset(protocol.Init{Dialect: protocol.Preset(protocol.V02)}))
	s = reopen(t, s)
	assert.Equal(t, "1", storedFormat(t, s))
	assert.Equal(t, protocol.Proposed, send(t, s, protocol.Query("d")).State)

	assert.ErrorContains(t, s.Reset(protocol.Init{Version: protocol.V02, Dialect: dialect}), "its base is v0.3")
	require.NoError(t, s.Reset(protocol.Init{Dialect: dialect}))
	assert.Equal(t, "2", storedFormat(t, reopen(t, s)))
}

// Each message meets a world that has had only the logged ones before it, as after a restart.
func TestEveryChangeIsLoggedUnderDrawnDialects(t *testing.T) {
	for seed := range samples.DrawnDialects {
		start, messages := crosscheck.Generate(samples.Dialect(seed), uint64(seed))
		engine, restarted := impl.New(start), impl.New(start)
		var log []protocol.Message
		for _, m := range messages {
			reply := engine.Handle(m)
			require.Equal(t, reply, restarted.Handle(m), "dialect %d: %s", seed, m)
			if changedWorld(m, reply) {
				log = append(log, m)
				continue
			}
			restarted = impl.New(start)
			for _, logged := range log {
				restarted.Handle(logged)
			}
		}
	}
}

func TestReopeningChangesNoReplyUnderDrawnDialects(t *testing.T) {
	const dialects, restarts = 20, 3
	for seed := range dialects {
		start, messages := crosscheck.Generate(samples.Dialect(seed), uint64(seed))
		engine, s := impl.New(start), open(t, newPath(t), Options{})
		require.NoError(t, s.Reset(start))
		for i, m := range messages {
			if i%(len(messages)/restarts+1) == 0 {
				s = reopen(t, s)
				s.file.db.NoSync = true
			}
			require.Equal(t, engine.Handle(m), send(t, s, m), "dialect %d: %s", seed, m)
		}
	}
}
