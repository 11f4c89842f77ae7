package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/impl/store"
	"github.com/dealverify/dealverify/internal/version"
	"github.com/dealverify/dealverify/protocol"
)

// CodeResetRefused is the error code of an Init that would discard stored deals without [Config.AllowReset].
const CodeResetRefused = "reset_refused"

// world is an engine that can be reset. An error from Handle means that it has stopped.
type world interface {
	Reset(protocol.Init) error
	Handle(protocol.Message) (protocol.Reply, error)
	Close() error
}

type memory struct {
	engine atomic.Pointer[impl.Engine]
}

func (w *memory) Reset(start protocol.Init) error {
	w.engine.Store(impl.New(start))
	return nil
}

func (w *memory) Handle(m protocol.Message) (protocol.Reply, error) {
	return w.engine.Load().Handle(m), nil
}

func (*memory) Close() error { return nil }

// service turns the text of a message into its reply, whatever the transport.
type service struct {
	world   world
	own     protocol.Init // the rules for an Init that leaves them open
	durable bool
}

func newService(config Config) (*service, error) {
	own := protocol.Init{Version: cmp.Or(config.Version, protocol.V03)}
	if config.Dialect != nil {
		own = config.Dialect.Init()
	}
	start, err := protocol.ReadInit(own.Object(), "")
	if err != nil {
		return nil, err
	}
	if config.DB == "" {
		w := new(memory)
		return &service{world: w, own: start}, w.Reset(start)
	}
	w, err := store.Open(config.DB, store.Options{Version: start.Version, Dialect: start.Dialect, AllowReset: config.AllowReset})
	if err != nil {
		return nil, err
	}
	return &service{world: w, own: start, durable: true}, nil
}

// answer returns an error only if the world has stopped.
func (s *service) answer(text []byte) (protocol.Object, error) {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return malformed("the message is UTF-16: send UTF-8"), nil
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if hasTooManyValues(text) {
		return malformed(fmt.Sprintf("the message has more than %d values and keys", maxMessageValues)), nil
	}
	m, err := protocol.ParseObject(text)
	if err != nil {
		return malformed("a message must be one JSON object: " + err.Error()), nil
	}
	if m.Type() == protocol.TypeInit {
		return s.reset(m)
	}
	reply, err := s.world.Handle(m)
	return reply.Object(), err
}

// hasTooManyValues counts without keeping anything. It leaves bad JSON to the parser, which stops at the same place.
func hasTooManyValues(text []byte) bool {
	if len(text) <= maxMessageValues {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for values := 0; values <= maxMessageValues; {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if kind := token.Kind(); kind != ']' && kind != '}' {
			values++
		}
	}
	return true
}

// readInit gives an Init without a dialect the service's own, if it has one.
func (s *service) readInit(m protocol.Message) (protocol.Init, error) {
	start, err := protocol.ReadInit(m, s.own.Version)
	switch {
	case err != nil || s.own.Dialect == nil || !m.Get("dialect").Absent():
		return start, err
	case start.Version != s.own.Version:
		return start, fmt.Errorf("%w %s: this server runs %s", protocol.ErrUnsupportedVersion, start.Version, s.own.Dialect)
	}
	start.Dialect = s.own.Dialect
	return start, nil
}

func (s *service) reset(m protocol.Message) (protocol.Object, error) {
	start, err := s.readInit(m)
	if errors.Is(err, protocol.ErrUnsupportedVersion) {
		return rejection(protocol.ValidationError, protocol.CodeUnsupportedVersion, err.Error()), nil
	}
	if err != nil {
		return malformed(err.Error()), nil
	}
	err = s.world.Reset(start)
	if errors.Is(err, store.ErrResetRefused) {
		return rejection(protocol.StateError, CodeResetRefused, "Init refused: the store holds deals, and the server was started without --allow-reset"), nil
	}
	return append(protocol.Reply{OK: true}.Object(), profile...), err
}

var profile = protocol.Profile{Name: "dealverify", Version: version.Module(), Language: "Go"}.Object()

func rejection(kind, code, message string) protocol.Object {
	return protocol.Reply{Error: &protocol.Error{Kind: kind, Code: code, Message: message}}.Object()
}

func malformed(message string) protocol.Object {
	return rejection(protocol.ValidationError, protocol.CodeMalformed, message)
}

var errTooLong = fmt.Errorf("the message is longer than %d MiB", maxMessageBytes>>20)
