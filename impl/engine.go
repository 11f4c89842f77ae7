// Package impl is the engine of the commitment protocol, v0.2, v0.3 and their dialects.
//
// An [Engine] is one world in memory. It is linearizable: concurrent callers
// get the replies of some order that respects which calls ended before others
// began. Packages impl/store and impl/server make it durable and serve it.
package impl

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/dealverify/dealverify/protocol"
)

// Engine is one world: a clock, deals and a ledger. It is safe for concurrent use.
type Engine struct {
	// Locks are taken in this order: world, one deal, then any one of deals,
	// ledger and deadlines. A call holds its deal's lock from first check to reply.
	world     sync.RWMutex
	rules     *protocol.Dialect
	now       int64
	deals     dealTable
	ledger    ledger
	deadlines deadlines
}

// New returns an empty world that follows [protocol.Init.Rules]; an empty version means
// v0.3, or the dialect's base. It panics on any other version than that of the rules, so
// read an untrusted Init with [protocol.ReadInit].
func New(world protocol.Init) *Engine {
	rules := world.Rules()
	if world.Version != "" && world.Version != rules.Base {
		panic(fmt.Sprintf("impl.New: %v %q", protocol.ErrUnsupportedVersion, world.Version))
	}
	e := &Engine{rules: rules}
	if len(world.Funds) > 0 {
		e.ledger.funds = maps.Clone(world.Funds)
	}
	return e
}

// Handle applies one message atomically. It neither changes nor keeps the
// message, and the reply belongs to the caller.
func (e *Engine) Handle(m protocol.Message) protocol.Reply {
	t := turn{Engine: e}
	t.read(m, e.rules)
	if t.spansAllDeals() || t.supersedeMayMoveCash() {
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
	settles bool // the message is an accepted Settle

	reply protocol.Reply
}

func (t *turn) spansAllDeals() bool {
	return t.invalid == nil && (t.kind == protocol.TypeTick || t.kind == protocol.TypeQuery && t.offerID == "")
}

// supersedeMayMoveCash finds the turns that must run alone because they both take an id and
// release holds: others could see the one without the other.
func (t *turn) supersedeMayMoveCash() bool {
	mayHoldCash := func(state protocol.State) bool { return state != protocol.Proposed && state != protocol.Offered }
	return t.kind == protocol.TypeOfferSupersede && slices.ContainsFunc(t.rules.Needs[t.kind], mayHoldCash)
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
		t.reject(rejection)
		t.punishRejection(d)
	} else {
		t.reply.OK = true
	}
	t.reportState(d)
}

// decide runs the protocol's checks in order. d is nil if the message names no deal.
func (t *turn) decide(d *deal) *fault {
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
		return stateError("deal.known", protocol.CodeUnknownDeal, "offer_id names no deal")
	case d.state.Closed() && t.kind != protocol.TypeOracleReveal:
		return stateError("deal.open", protocol.CodeDealClosed, "Deal already closed: only OracleReveal and Query may follow")
	case !t.maySend(d.roleOf(t.from)):
		return validationError("sender.holds_role", protocol.CodeUnauthorized, "from does not hold the role "+t.senderRoles()+" in this deal")
	default:
		t.unpark(d)
		return t.applyTo(d)
	}
	return nil
}

func (t *turn) applyTo(d *deal) (rejection *fault) {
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
	default:
		rejection = t.applyCloser(d)
	}
	if rejection == nil {
		t.reply.To = d.participantsBut(t.from)
	}
	return rejection
}

func (t *turn) emit(d *deal, event protocol.Event) {
	event.OfferID = d.id
	t.reply.Events = append(t.reply.Events, event)
}
