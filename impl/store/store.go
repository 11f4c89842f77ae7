// Package store is the durable engine: an [impl.Engine] whose changes are logged
// to a bbolt file, and replayed when the file is opened again.
//
// No reply, to a read or a rejection either, is returned before everything that
// it could have observed is on disk. Concurrent callers share a commit.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/dealverify/dealverify/protocol"
	bolt "go.etcd.io/bbolt"
)

// The errors that callers can tell apart, with [errors.Is].
var (
	ErrLocked       = errors.New("in use by another process")
	ErrDamaged      = errors.New("damaged, or not a dealverify store")
	ErrNewer        = errors.New("written by a newer dealverify")
	ErrResetRefused = errors.New("the store holds deals, and resetting it is not allowed")
	ErrClosed       = errors.New("the store is closed")
)

// Options configure [Open].
type Options struct {
	// Version is that of a new store, v0.3 if empty. An existing store keeps its own.
	Version protocol.Version
	// AllowReset lets [Store.Reset] discard deals.
	AllowReset bool
}

// Store is a durable world. It is safe for concurrent use, and linearizable.
type Store struct {
	db         *bolt.DB
	commit     func(*batch) error // tests make it stall and fail
	allowReset bool

	mu        sync.Mutex // makes the log's order the engine's; never held during a commit
	world     world
	gathering *batch // takes new changes; nil if none wait for a commit to start
	newest    *batch // once it is on disk, so is all of the world
	stopped   error
}

// batch is the changes that share one commit.
type batch struct {
	reset    bool     // discard the log first
	messages [][]byte // as JSON
	done     chan struct{}
	err      error // set before done is closed
}

// Open opens the store at path, or creates it if there is no such file. A file
// that is locked, damaged or newer gives an error, and is left as it was.
func Open(path string, options Options) (*Store, error) {
	start, err := initJSON(protocol.Init{Version: options.Version})
	if err != nil {
		return nil, err
	}
	s := &Store{allowReset: options.AllowReset, newest: &batch{done: make(chan struct{})}}
	close(s.newest.done)
	if err = createIfMissing(path, start); err == nil {
		s.db, err = openFile(path, s.world.replay)
	}
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	s.commit = func(b *batch) error {
		return recovering(func() error {
			return s.db.Update(func(tx *bolt.Tx) error { return writeLog(tx, b.reset, b.messages...) })
		})
	}
	return s, nil
}

// Handle applies one message. An error means that the store has stopped, because
// it is closed or a write failed; the message may or may not be in the file.
func (s *Store) Handle(m protocol.Message) (protocol.Reply, error) {
	// The engine gets what a replay would read, which for a message built in Go may differ from m.
	text := m.AppendJSON(make([]byte, 0, 384))
	m, err := protocol.ParseObject(text)
	if err != nil {
		return protocol.Reply{Error: &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeMalformed, Message: err.Error()}}, nil
	}
	var reply protocol.Reply
	err = s.durably(func() {
		var changed bool
		if reply, changed = s.world.handle(m); changed {
			b := s.gather()
			b.messages = append(b.messages, text)
		}
	})
	if err != nil {
		return protocol.Reply{}, err
	}
	return reply, nil
}

// Reset replaces the world by an empty one, atomically. If there are deals, open
// or closed, it returns [ErrResetRefused] unless [Options.AllowReset] is set.
func (s *Store) Reset(start protocol.Init) error {
	text, err := initJSON(start)
	if err != nil {
		return err
	}
	var fresh world
	if err := fresh.replay(text); err != nil {
		return err
	}
	var refusal error
	err = s.durably(func() {
		if s.world.holdsDeals && !s.allowReset {
			refusal = ErrResetRefused
			return
		}
		s.world = fresh
		b := s.gather()
		b.reset, b.messages = true, [][]byte{text}
	})
	return cmp.Or(err, refusal)
}

// Close waits for the changes in flight and releases the file. Later calls get [ErrClosed].
func (s *Store) Close() error {
	s.mu.Lock()
	s.stopped = cmp.Or(s.stopped, ErrClosed)
	newest := s.newest
	s.mu.Unlock()
	<-newest.done
	return s.db.Close()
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
	runtime.Gosched() // the callers that the last commit released can still join
	s.mu.Lock()
	s.gathering = nil
	s.mu.Unlock()
	if b.err = previous.err; b.err != nil {
		return
	}
	if err := s.commit(b); err != nil {
		b.err = fmt.Errorf("the engine has stopped, since a write to its store failed: %w", err)
		s.mu.Lock()
		s.stopped = b.err
		s.mu.Unlock()
	}
}
