package store

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
)

// world is the state that the log adds up to.
type world struct {
	engine     *impl.Engine
	holdsDeals bool
}

func (w *world) handle(m protocol.Message) (reply protocol.Reply, changed bool) {
	reply = w.engine.Handle(m)
	w.holdsDeals = w.holdsDeals || reply.OK && m.Type() == protocol.TypeOffer
	return reply, changedWorld(m, reply)
}

// changedWorld tells which messages must be logged. It reads nothing that a dialect can reword,
// but for ok: a mutation may be ok, and shows by its close.
func changedWorld(m protocol.Message, reply protocol.Reply) bool {
	closes := slices.ContainsFunc(reply.Events, func(e protocol.Event) bool { return e.Type == protocol.EventClosed })
	if !reply.OK {
		return closes
	}
	switch m.Type() {
	case protocol.TypeQuery, protocol.TypeOracleReveal, protocol.TypeOutOfHonestyChannel:
		return false
	case protocol.TypeOffer:
		return closes || len(reply.To) > 0 // a repeat goes to nobody
	}
	return true
}

// replay applies the log's next message, of which the first is the Init.
func (w *world) replay(text []byte) error {
	m, err := protocol.ParseObject(text)
	if err != nil {
		return err
	}
	if w.engine == nil {
		return w.start(m)
	}
	if _, changed := w.handle(m); !changed {
		return errors.New("one of its messages no longer has an effect")
	}
	return nil
}

func (w *world) start(m protocol.Message) error {
	if m.Type() != protocol.TypeInit {
		return errors.New("the log does not start with an Init")
	}
	start, err := protocol.ReadInit(m, "")
	if err == nil {
		w.engine = impl.New(start)
	}
	return err
}

// logStart is the first message of a log, and the format that it calls for.
type logStart struct {
	text   []byte
	format int
}

// startLog gives an error for a world that could not be read back.
func startLog(start protocol.Init) (logStart, error) {
	start.Version = cmp.Or(start.Version, start.Rules().Base)
	read, err := protocol.ReadInit(start.Object(), "")
	format := dialectFormat
	if read.Dialect == nil { // also for a dialect that changes nothing
		start.Dialect, format = nil, presetFormat
	}
	return logStart{start.Object().AppendJSON(nil), format}, err
}
