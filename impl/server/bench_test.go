package server

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dealverify/dealverify/impl/store"
	"github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"
)

// BenchmarkDurable measures each load in turn, once an iteration, and reports
// the median ratios. Every message changes the world. Run it with -benchtime 9x.
func BenchmarkDurable(b *testing.B) {
	bare, direct, remote := bareCommit(b), inProcess(b), overHTTP(b)
	samples := map[string][]float64{}
	for b.Loop() {
		commits := rate(b, 1, bare)
		one, many := rate(b, 1, direct), rate(b, 64, direct)
		oneRemote, manyRemote := rate(b, 1, remote), rate(b, 64, remote)
		for unit, value := range map[string]float64{
			"bare-commits/s": commits, "wait/bare-commit": commits / one,
			"64-clients/1-client": many / one, "64-http/1-client": manyRemote / one, "64-http/1-http": manyRemote / oneRemote,
		} {
			samples[unit] = append(samples[unit], value)
		}
	}
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

var dealsMade atomic.Int64

// rate returns the messages a second of clients that each settle one deal after another.
func rate(b *testing.B, clients int, send func(protocol.Message) error) float64 {
	var sent atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for range clients {
		group.Go(func() error {
			script := settlement()
			for time.Since(start) < 200*time.Millisecond {
				id := protocol.String(strconv.FormatInt(dealsMade.Add(1), 10))
				for _, m := range script {
					m[1].Value = id
					if err := send(m); err != nil {
						return err
					}
				}
				sent.Add(int64(len(script)))
			}
			return nil
		})
	}
	require.NoError(b, group.Wait())
	return float64(sent.Load()) / time.Since(start).Seconds()
}

func settlement() []protocol.Message {
	return []protocol.Message{
		protocol.Offer("", "C1", terms(protocol.V03)), protocol.Accept("", "A"), protocol.Hold("", "E", "", 10),
		protocol.Disclose("", "A", []string{"x"}, nil), protocol.Verdict("", "K", protocol.Pass, 1), protocol.Settle("", "C1", 10, 1),
	}
}

// bareCommit is the least that bbolt can commit: one byte under one key.
func bareCommit(b *testing.B) func(protocol.Message) error {
	db, err := bolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, nil)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return func(protocol.Message) error {
		return db.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("b"))
			if err != nil {
				return err
			}
			return bucket.Put([]byte("k"), []byte("v"))
		})
	}
}

func inProcess(b *testing.B) func(protocol.Message) error {
	s, err := store.Open(filepath.Join(b.TempDir(), "direct.db"), store.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, s.Close()) })
	return func(m protocol.Message) error {
		reply, err := s.Handle(m)
		if err == nil && !reply.OK {
			return fmt.Errorf("rejected: %s", reply.Object())
		}
		return err
	}
}

func overHTTP(b *testing.B) func(protocol.Message) error {
	s := start(b, Config{DB: filepath.Join(b.TempDir(), "served.db")})
	return func(m protocol.Message) error {
		if _, reply := s.post(m.String()); !strings.HasPrefix(reply, `{"ok":true`) {
			return errors.New(reply)
		}
		return nil
	}
}
