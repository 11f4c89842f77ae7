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
	"sync"

	"github.com/dealverify/dealverify/protocol"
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
	// Dialect, if set, gives a new store its rules, in place of Version.
	Dialect *protocol.Dialect
	// AllowReset lets [Store.Reset] discard deals.
	AllowReset bool
}

// Store is a durable world. It is safe for concurrent use, and linearizable.
type Store struct {
	file       *file
	commit     func(*batch) error // tests make it stall and fail
	allowReset bool

	mu        sync.Mutex // makes the log's order the engine's; never held during a commit
	world     world
	gathering *batch // takes new changes; nil if none wait for a commit to start
	newest    *batch // once it is on disk, so is all of the world
	stopped   error
}

// Open opens the store at path, or creates it if there is no such file. A file
// that is locked, damaged or newer gives an error, and is left as it was.
func Open(path string, options Options) (*Store, error) {
	first := protocol.Init{Version: options.Version}
	if options.Dialect != nil {
		first = options.Dialect.Init()
	}
	start, err := startLog(first)
	if err != nil {
		return nil, err
	}
	s := &Store{allowReset: options.AllowReset, newest: &batch{done: make(chan struct{})}}
	close(s.newest.done)
	if err = createIfMissing(path, start); err == nil {
		s.file, err = openFile(path, s.world.replay)
	}
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	s.commit = s.file.write
	return s, nil
}

// Handle applies one message. An error means that the store has stopped, because
// it is closed or a write failed; the message may or may not be in the file.
func (s *Store) Handle(m protocol.Message) (protocol.Reply, error) {
	m, text, err := asLogged(m)
	if err != nil {
		return protocol.Reply{Error: &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeMalformed, Message: err.Error()}}, nil
	}
	var reply protocol.Reply
	err = s.durably(func() {
		var changed bool
		if reply, changed = s.world.handle(m); changed {
			s.gather().add(text)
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
	first, err := startLog(start)
	if err != nil {
		return err
	}
	var fresh world
	if err := fresh.replay(first.text); err != nil {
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
		b.reset, b.format, b.messages = true, first.format, nil
		b.add(first.text)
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
	return s.file.db.Close()
}
