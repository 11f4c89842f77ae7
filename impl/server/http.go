package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	messagesPath = "/v1/messages"
	jsonType     = "application/json"

	maxHeaderBytes  = 64 << 10
	readTimeout     = 30 * time.Second
	writeTimeout    = time.Minute
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 10 * time.Second
)

// Server is the HTTP service: POST /v1/messages takes a message or an Init, and returns its reply.
type Server struct {
	service  *service
	token    string
	listener net.Listener
	http     http.Server

	failOnce sync.Once
	failed   chan struct{}
	failure  error // set before failed is closed
}

// Listen binds the address and opens the store. [Server.Serve] releases both.
func Listen(config Config) (*Server, error) {
	token := strings.TrimSpace(config.Token)
	if token == "" && config.Token != "" || strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the bearer token must be one line of text, and not blank")
	}
	address, err := bindAddress(config.Address, token)
	if err != nil {
		return nil, err
	}
	s := &Server{token: token, failed: make(chan struct{})}
	if s.listener, err = net.Listen("tcp", address); err != nil {
		return nil, err
	}
	if s.service, err = newService(config); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	s.http = http.Server{
		Handler: http.HandlerFunc(s.handle), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	return s, nil
}

// URL returns the server's address as a target, such as http://127.0.0.1:8080.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve answers requests until ctx is cancelled, which is no error, or the store
// fails. It lets the requests in flight finish, and then closes the store.
func (s *Server) Serve(ctx context.Context) error {
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(err)
		}
	}()
	select {
	case <-ctx.Done():
	case <-s.failed:
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := s.http.Shutdown(grace); err != nil {
		s.fail(errors.Join(fmt.Errorf("requests were cut off %v into the shutdown: %w", shutdownTimeout, err), s.http.Close()))
	}
	_ = s.listener.Close() // Shutdown has closed it, unless it ran before http.Serve
	s.fail(nil)            // settles failure
	return errors.Join(s.failure, s.service.world.Close())
}

// fail keeps the first reason to stop.
func (s *Server) fail(err error) {
	s.failOnce.Do(func() {
		s.failure = err
		close(s.failed)
	})
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	if !admit(w, r, s.token) {
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
	if err != nil {
		refuseBody(w, err)
		return
	}
	reply, err := s.service.answer(body)
	if err != nil {
		s.fail(err)
		http.Error(w, "the store failed and the engine has stopped; this message may or may not have taken effect", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	_, _ = w.Write(append(reply.AppendJSON(body[:0]), '\n')) // a client that has gone needs no reply
}

func refuseBody(w http.ResponseWriter, err error) {
	var tooLong *http.MaxBytesError
	switch {
	case errors.As(err, &tooLong):
		http.Error(w, errTooLong.Error(), http.StatusRequestEntityTooLarge)
	case errors.Is(err, os.ErrDeadlineExceeded):
		http.Error(w, "the request did not arrive within "+readTimeout.String(), http.StatusRequestTimeout)
	default:
		http.Error(w, "cannot read the request: "+err.Error(), http.StatusBadRequest)
	}
}
