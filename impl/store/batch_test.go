package store

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stall makes each commit wait for its outcome from the test; nil lets it through.
func stall(s *Store) chan<- error {
	outcome, commit := make(chan error), s.commit
	s.commit = func(b *batch) error {
		if err := <-outcome; err != nil {
			return err
		}
		return commit(b)
	}
	return outcome
}

// background starts each call in turn, and lets it go as far as it can.
func background(calls ...func() error) chan error {
	results := make(chan error, len(calls))
	for _, call := range calls {
		go func() { results <- call() }()
		synctest.Wait()
	}
	return results
}

func handling(s *Store, m protocol.Message) func() error {
	return func() error {
		_, err := s.Handle(m)
		return err
	}
}

// observers all see the deal d, and change nothing.
func observers(s *Store) []func() error {
	return []func() error{
		handling(s, protocol.Query("d")), handling(s, offer("d")), handling(s, protocol.Accept("d", "K")),
		func() error { return s.Reset(protocol.Init{}) },
	}
}

func TestNoReplyLeavesWhileTheStoreStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{})
		outcome := stall(s)
		first := background(handling(s, offer("d")))
		reads := background(observers(s)...)
		later := background(handling(s, offer("e")), handling(s, offer("f")), handling(s, protocol.Query("f")), s.Close)
		assert.Zero(t, len(first)+len(reads)+len(later))

		outcome <- nil
		synctest.Wait()
		assert.NoError(t, <-first)
		assert.ElementsMatch(t, []error{nil, nil, nil, ErrResetRefused}, []error{<-reads, <-reads, <-reads, <-reads})
		assert.Empty(t, later)

		outcome <- nil // one commit for both offers
		for range cap(later) {
			assert.NoError(t, <-later)
		}
		assert.ErrorIs(t, handling(s, protocol.Query(""))(), ErrClosed)
	})
}

func TestAFailedWriteStopsTheEngine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{})
		send(t, s, offer("safe"))
		outcome := stall(s)
		calls := append([]func() error{handling(s, offer("d"))}, observers(s)...)
		results := background(append(calls, handling(s, offer("queued")))...)
		outcome <- assert.AnError
		for range cap(results) {
			assert.ErrorIs(t, <-results, assert.AnError)
		}
		assert.ErrorIs(t, handling(s, protocol.Query("safe"))(), assert.AnError)

		s = reopen(t, s)
		for id, state := range map[string]protocol.State{"safe": protocol.Offered, "d": protocol.Proposed, "queued": protocol.Proposed} {
			assert.Equal(t, state, send(t, s, protocol.Query(id)).State, id)
		}
	})
}

func TestAFullFileStopsTheEngine(t *testing.T) {
	s := open(t, newPath(t), Options{})
	s.file.db.MaxSize = 2 * len(contents(t, s.file.db.Path()))
	_, err := s.Handle(offer("d").With("note", protocol.String(string(make([]byte, s.file.db.MaxSize)))))
	assert.ErrorContains(t, err, "a write to its store failed")
	assert.Equal(t, protocol.Proposed, send(t, reopen(t, s), protocol.Query("d")).State)
}

func TestAResetSplitsTheChangesThatShareItsCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{AllowReset: true})
		outcome := stall(s)
		results := background(handling(s, protocol.Tick(1)), handling(s, protocol.Tick(2)),
			func() error { return s.Reset(protocol.Init{}) }, handling(s, protocol.Tick(4)))
		close(outcome)
		for range cap(results) {
			assert.NoError(t, <-results)
		}
		assert.EqualValues(t, 4, send(t, reopen(t, s), protocol.Query("")).View.Now)
	})
}

func TestTheLogKeepsTheOrderOfRacingCalls(t *testing.T) {
	s := open(t, newPath(t), Options{})
	require.NoError(t, s.Reset(protocol.Init{Funds: map[string]int64{"C1": 50}}))
	var clients sync.WaitGroup
	for client := range 32 {
		id := fmt.Sprint(client)
		clients.Go(func() {
			for _, m := range []protocol.Message{offer(id), protocol.Accept(id, "A"), protocol.Hold(id, "E", "", 10)} {
				assert.NoError(t, handling(s, m)())
			}
		})
	}
	clients.Wait()
	views := func() (replies []protocol.Reply) {
		for client := range 32 {
			replies = append(replies, send(t, s, protocol.Query(fmt.Sprint(client))))
		}
		return replies
	}
	before := views()
	s = reopen(t, s)
	assert.Equal(t, before, views())
	assert.Equal(t, map[string]int64{"C1": -50}, send(t, s, protocol.Query("")).View.Net)
}

func TestACrowdSharesItsCommitsAndIsNotAwaitedOnceGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{})
		commits, commit := 0, s.commit
		s.commit = func(b *batch) error {
			commits++
			time.Sleep(crowdWait)
			return commit(b)
		}
		const rounds = 10
		var clients sync.WaitGroup
		for range 4 * minCrowd {
			clients.Go(func() {
				for range rounds {
					assert.NoError(t, handling(s, protocol.Tick(1))())
				}
			})
		}
		clients.Wait()
		assert.LessOrEqual(t, commits, rounds+1)

		send(t, s, protocol.Tick(1))
		start := time.Now() // the bubble's clock, which only sleeps move
		send(t, s, protocol.Tick(1))
		assert.Equal(t, crowdWait, time.Since(start), "a lone client waits for its commit alone")
	})
}
