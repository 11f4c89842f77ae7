package linearize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/protocol"
)

// Server is a target whose process is ours to start and to kill. Send is safe for concurrent callers.
type Server struct {
	ctx          context.Context
	command      string
	target       protocol.Target
	startTimeout time.Duration

	playing    sync.Mutex
	restarting sync.Mutex // held during a restart, so that new calls wait for it
	inFlight   sync.WaitGroup
	process    *serverProcess
}

// serverProcess is one process of a server.
type serverProcess struct {
	*child.Process
	killed atomic.Bool
}

const (
	// A starting server is probed after this pause, and then less often, by a tenth of the time so far.
	firstProbePause = 2 * time.Millisecond
	probeBackOff    = 10
	// What the command started gets the signal at the same time, but may take a moment longer to die.
	dyingTime       = time.Second
	dyingProbePause = 10 * time.Millisecond
	// A server that has failed may be about to log why.
	lastWordsTime = 50 * time.Millisecond
)

// errKilled says that a call's outcome is unknown, and that the process that may have got it is dead.
var errKilled = errors.New("the server was killed")

// StartServer runs the command, split as a shell splits words, and waits up to timeout
// for the target to answer. The command must stay in the foreground. Call Close when done.
func StartServer(ctx context.Context, command string, target protocol.Target, timeout time.Duration) (*Server, error) {
	s := &Server{ctx: ctx, command: command, target: target, startTimeout: timeout}
	if s.answering() > 0 {
		return nil, errors.New("the target answers before its server has been started: stop what is listening there, which an Init would wipe")
	}
	if err := s.start(); err != nil {
		return nil, startError(err)
	}
	return s, nil
}

// startError keeps a server that doesn't start from being taken for one that failed a check.
func startError(err error) error {
	var fault *protocol.Fault
	switch {
	case !errors.As(err, &fault):
		return err
	case fault.Log == "":
		return errors.New(fault.Detail)
	}
	return fmt.Errorf("%s\nThe end of its log:\n%s", fault.Detail, fault.Log)
}

// probe sends each replica a message that changes nothing, and counts those whose error, or lack of one, fits.
func (s *Server) probe(fits func(error) bool) (replicas int) {
	for i := range s.Replicas() {
		if _, err := protocol.SendTo(s.target, i+1, protocol.Query("")); fits(err) {
			replicas++
		}
	}
	return replicas
}

// answering counts the replicas that are up. One that wants other credentials is, and says so at its Init.
func (s *Server) answering() int {
	return s.probe(func(err error) bool { return err == nil || errors.Is(err, protocol.ErrNotAdmitted) })
}

func (s *Server) hasCrashed() bool {
	return s.probe(func(err error) bool { return errors.As(err, new(*protocol.Fault)) }) > 0
}

func (s *Server) start() error {
	process, err := child.Start(s.command)
	if err != nil {
		return fmt.Errorf("cannot start the server: %w", err)
	}
	s.process = &serverProcess{Process: process}
	go func() { _, _ = io.Copy(io.Discard, process.Stdout) }() // or its log could fill the pipe
	fault := s.awaitAnswer()
	if fault == nil {
		return nil
	}
	process.Kill()
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	fault.Log = process.Log()
	return fault
}

func (s *Server) awaitAnswer() *protocol.Fault {
	began := time.Now()
	for s.answering() < s.Replicas() {
		ended := s.process.Wait(firstProbePause + time.Since(began)/probeBackOff)
		if ended {
			return &protocol.Fault{Kind: protocol.Crash, Detail: fmt.Sprintf("the server ended (%v) before it answered", s.process.Status())}
		}
		if time.Since(began) >= s.startTimeout || s.ctx.Err() != nil {
			return &protocol.Fault{Kind: protocol.Hang, Detail: fmt.Sprintf("the server did not answer within %v of its start", s.startTimeout)}
		}
	}
	return nil
}

// restart kills the server with SIGKILL, whatever it is doing, and starts it again.
func (s *Server) restart() error {
	s.restarting.Lock()
	defer s.restarting.Unlock()
	s.process.killed.Store(true)
	s.process.Kill()
	s.inFlight.Wait()
	for began := time.Now(); s.answering() > 0; time.Sleep(dyingProbePause) {
		if time.Since(began) > dyingTime {
			return errors.New("the target still answers after its server was killed: the command must run the server itself, not a daemon or a container")
		}
	}
	var fault *protocol.Fault
	err := s.start()
	if errors.As(err, &fault) {
		fault.Detail = "on restarting after a kill, " + fault.Detail
	}
	return err
}

// Init implements [protocol.Target]. It first starts the server again if that has crashed.
func (s *Server) Init(world protocol.Init) (protocol.Profile, error) {
	if s.hasCrashed() {
		s.process.Kill()
		if err := s.start(); err != nil {
			return protocol.Profile{}, startError(err)
		}
	}
	return s.target.Init(world)
}

// Send implements [protocol.Target].
func (s *Server) Send(m protocol.Message) (protocol.Reply, error) { return s.SendTo(0, m) }

// Replicas implements [protocol.Service]. The one command starts them all.
func (s *Server) Replicas() int {
	if service, ok := s.target.(protocol.Service); ok {
		return service.Replicas()
	}
	return 1
}

// Lock implements [protocol.Service].
func (s *Server) Lock() { s.playing.Lock() }

// Unlock implements [protocol.Service].
func (s *Server) Unlock() { s.playing.Unlock() }

// SendTo implements [protocol.Service].
func (s *Server) SendTo(replica int, m protocol.Message) (protocol.Reply, error) {
	s.restarting.Lock()
	process := s.process
	s.inFlight.Add(1)
	s.restarting.Unlock()
	defer s.inFlight.Done()
	reply, err := protocol.SendTo(s.target, replica, m)
	var fault *protocol.Fault
	switch {
	case err != nil && process.killed.Load() && s.ctx.Err() == nil:
		<-process.Exited()
		return reply, errKilled
	case errors.As(err, &fault):
		process.Wait(lastWordsTime)
		fault.Log = process.Log()
	}
	return reply, err
}

// Close kills the server, and whatever it started.
func (s *Server) Close() error {
	s.process.Kill()
	return nil
}
