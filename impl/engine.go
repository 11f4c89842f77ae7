// Package impl is the engine of the commitment protocol, v0.2 and v0.3.
//
// An [Engine] is one world in memory. It is linearizable: concurrent callers
// get the replies of some order that respects which calls ended before others
// began. Packages impl/store and impl/server make it durable and serve it.
package impl

import (
	"cmp"
	"fmt"
	"maps"
	"sync"

	"github.com/dealverify/dealverify/protocol"
)

// Engine is one world: a clock, deals and a ledger. It is safe for concurrent use.
type Engine struct {
	// Locks are taken in this order: world, one deal, then any one of deals,
	// ledger and deadlines. A call holds its deal's lock from first check to reply.
	world     sync.RWMutex
	version   protocol.Version
	now       int64
	deals     dealTable
	ledger    ledger
	deadlines deadlines
}

// New returns an empty world; an empty version means v0.3. It panics on an
// unknown version, so read an untrusted Init with [protocol.ReadInit].
func New(world protocol.Init) *Engine {
	version := cmp.Or(world.Version, protocol.V03)
	if version != protocol.V02 && version != protocol.V03 {
		panic(fmt.Sprintf("impl.New: %v %q", protocol.ErrUnsupportedVersion, version))
	}
	e := &Engine{version: version}
	if len(world.Funds) > 0 {
		e.ledger.funds = maps.Clone(world.Funds)
	}
	return e
}

// Handle applies one message atomically. It neither changes nor keeps the
// message, and the reply belongs to the caller.
func (e *Engine) Handle(m protocol.Message) protocol.Reply {
	t := turn{Engine: e}
	t.read(m, e.version)
	if t.spansAllDeals() {
		e.world.Lock()
		defer e.world.Unlock()
	} else {
		e.world.RLock()
		defer e.world.RUnlock()
	}
	t.run()
	return t.reply
}

// turn is one message on its way to a reply. The rules are its methods.
type turn struct {
	*Engine
	request
	reply protocol.Reply
}

func (t *turn) spansAllDeals() bool {
	return t.invalid == nil && (t.kind == protocol.TypeTick || t.kind == protocol.TypeQuery && t.offerID == "")
}

func (t *turn) run() {
	if t.invalid == nil && t.kind == protocol.TypeOffer && t.offerNewDeal() {
		return
	}
	d := t.deals.find(t.offerID)
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
	}
	if rejection := t.decide(d); rejection != nil {
		t.reply.Error = rejection
		t.punishRejection(d)
	} else {
		t.reply.OK = true
	}
	t.reportState(d)
}

// decide runs the protocol's checks in order. d is nil if the message names no deal.
func (t *turn) decide(d *deal) *protocol.Error {
	switch {
	case t.invalid != nil:
		return t.invalid
	case t.kind == protocol.TypeTick:
		t.tick()
	case t.kind == protocol.TypeQuery:
		t.query(d)
	case t.kind == protocol.TypeOutOfHonestyChannel:
		t.reply.To = []string{t.agent}
	case d == nil:
		return stateError(protocol.CodeUnknownDeal, "offer_id names no deal")
	case d.state.Closed() && t.kind != protocol.TypeOracleReveal:
		return stateError(protocol.CodeDealClosed, "Deal already closed: only OracleReveal and Query may follow")
	case d.roleOf(t.from) != t.senderRole:
		return validationError(protocol.CodeUnauthorized, "from does not hold the role "+t.senderRole+" in this deal")
	default:
		return t.applyTo(d)
	}
	return nil
}

func (t *turn) applyTo(d *deal) (rejection *protocol.Error) {
	switch t.kind {
	case protocol.TypeOffer:
		return t.offerAgain(d)
	case protocol.TypeOfferSupersede:
		return t.supersede(d)
	case protocol.TypeOracleReveal:
		return t.reveal(d)
	case protocol.TypeAccept:
		rejection = t.accept(d)
	case protocol.TypeRefuse:
		rejection = t.refuse(d)
	case protocol.TypeEscrowHold:
		rejection = t.hold(d)
	case protocol.TypeDisclosure:
		rejection = t.disclose(d)
	case protocol.TypeVerdict:
		rejection = t.verdict(d)
	case protocol.TypeSettle:
		rejection = t.settle(d)
	}
	if rejection == nil {
		t.reply.To = d.participantsBut(t.from)
	}
	return rejection
}

func (t *turn) reportState(d *deal) {
	switch {
	case d != nil:
		t.reply.State = t.spell(d.state)
	case t.offerID != "":
		t.reply.State = protocol.Proposed
	}
}

func (t *turn) spell(state protocol.State) protocol.State {
	if state == protocol.Accepted && t.version == protocol.V02 {
		return protocol.AcceptedPendingHold
	}
	return state
}

func (t *turn) emit(d *deal, event protocol.Event) {
	event.OfferID = d.id
	t.reply.Events = append(t.reply.Events, event)
}

func (t *turn) wrongState(d *deal, needed string) *protocol.Error {
	return stateError(protocol.CodeWrongState, t.kind+" needs a deal that is "+needed+", and this one is "+string(t.spell(d.state)))
}

func stateError(code, message string) *protocol.Error {
	return &protocol.Error{Kind: protocol.StateError, Code: code, Message: message}
}

func validationError(code, message string) *protocol.Error {
	return &protocol.Error{Kind: protocol.ValidationError, Code: code, Message: message}
}
