package store

import (
	"fmt"
	"time"
)

// A commit waits for more callers, for at most crowdWait, only if minCrowd were just seen.
const (
	minCrowd  = 8
	crowdWait = time.Millisecond
)

// batch is the changes that share one commit. The store's lock guards it while it gathers.
type batch struct {
	reset    bool     // discard the log first
	format   int      // of the new log, after a reset
	messages [][]byte // as JSON

	awaited int           // the number of messages that its commit waits for, or 0
	full    chan struct{} // closed when they have come

	done  chan struct{} // closed after its commit, once the fields below are set
	err   error
	crowd int // how many changes were in flight when the commit ended
}

func (b *batch) add(message []byte) {
	b.messages = append(b.messages, message)
	if len(b.messages) == b.awaited {
		b.awaited = 0
		close(b.full)
	}
}

// durably runs step alone, then waits until all that it saw or did is on disk.
// The caller that starts a batch commits it, so a lone client pays for no hand-over.
func (s *Store) durably(step func()) error {
	before, after, err := s.exclusively(step)
	if err != nil {
		return err
	}
	if after != before {
		s.lead(after, before)
	}
	<-after.done
	return after.err
}

// exclusively returns the newest batch before and after the step.
func (s *Store) exclusively(step func()) (before, after *batch, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped != nil {
		return nil, nil, s.stopped
	}
	before = s.newest
	step()
	return before, s.newest, nil
}

// gather returns the batch that a change joins. It needs the lock.
func (s *Store) gather() *batch {
	if s.gathering == nil {
		s.gathering = &batch{done: make(chan struct{})}
		s.newest = s.gathering
	}
	return s.gathering
}

// lead commits b once the batch before it is on disk.
func (s *Store) lead(b, previous *batch) {
	defer close(b.done)
	<-previous.done
	s.stopGathering(previous.crowd)
	if b.err = previous.err; b.err != nil {
		return
	}
	err := s.commit(b)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		b.err = fmt.Errorf("the engine has stopped, since a write to its store failed: %w", err)
		s.stopped = b.err
	}
	b.crowd = len(b.messages)
	if s.gathering != nil {
		b.crowd += len(s.gathering.messages)
	}
}

// stopGathering first gives the callers that the last commit released a moment to come
// back. Otherwise they split into groups that take turns, each with a sync of its own.
func (s *Store) stopGathering(crowd int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.gathering; crowd >= minCrowd && len(b.messages) < crowd {
		b.awaited, b.full = crowd, make(chan struct{})
		s.mu.Unlock()
		select {
		case <-b.full:
		case <-time.After(crowdWait):
		}
		s.mu.Lock()
	}
	s.gathering = nil
}
