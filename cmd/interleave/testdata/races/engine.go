// Model-written from the rules in protocol.md.

// Package races is a concurrent v0.3 engine with races that can be switched on.
package races

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	p "github.com/dealverify/dealverify/protocol"
)

// Engine is linearizable. Tick, OfferSupersede and a Query of the ledger pass
// the gate alone. Other calls share it, and take effect at one load or swap of
// a deal's snapshot. A swap that moves cash holds those accounts' semaphores.
// Lock order: the gate, then accounts by name.
type Engine struct {
	gate     gate
	now      atomic.Int64
	deals    table
	accounts sync.Map         // party to *account
	funds    map[string]int64 // read-only
}

// New returns an empty world.
func New(init p.Init) *Engine {
	e := &Engine{funds: maps.Clone(init.Funds)}
	e.gate.changed.L = &e.gate.mu
	return e
}

// Handle answers one well-formed message. It is safe for concurrent use.
func (e *Engine) Handle(m p.Message) p.Reply {
	switch m.Type() {
	case p.TypeTick:
		return e.tick(m)
	case p.TypeQuery:
		if m.OfferID() == "" {
			return e.ledger()
		}
		return e.query(m.OfferID())
	case p.TypeOutOfHonestyChannel:
		e.gate.enter(false)
		defer e.gate.leave()
		return p.Reply{OK: true, State: e.stateOf(m.OfferID()), To: []string{m.Get("agent").TextOr("A")}}
	case p.TypeOfferSupersede:
		return e.supersede(m)
	}
	var owned *account
	if race == lockOrder && m.Type() == p.TypeEscrowHold {
		if d := e.load(m.OfferID()); d != nil {
			owned = e.account(d.payer(m))
			owned.acquire()
			defer owned.release()
		}
	}
	e.gate.enter(false)
	defer e.gate.leave()
	return e.update(m, owned)
}

func (e *Engine) account(party string) *account {
	a, ok := e.accounts.Load(party)
	if !ok {
		a, _ = e.accounts.LoadOrStore(party, &account{sem: make(chan struct{}, 1)})
	}
	return a.(*account)
}

func (e *Engine) load(id string) *deal {
	if s := e.deals.find(id); s != nil {
		return s.Load()
	}
	return nil
}

func (e *Engine) stateOf(id string) p.State {
	if id == "" || len(id) > 256 {
		return ""
	}
	if d := e.load(id); d != nil {
		return d.state
	}
	return p.Proposed
}

// update applies a message to one deal, and retries if the deal changes under it.
func (e *Engine) update(m p.Message, owned *account) p.Reply {
	now := e.now.Load()
	for {
		s := e.deals.find(m.OfferID())
		if s == nil {
			if m.Type() != p.TypeOffer {
				return reject(p.Proposed, p.StateError, p.CodeUnknownDeal)
			}
			if d := newDeal(m.OfferID(), m, now); e.deals.insert(d) {
				return d.accepted(m.From(), nil)
			}
			continue
		}
		old := s.Load()
		next, reply := old.step(m, now)
		if next == nil {
			return reply
		}
		switch e.commit(s, old, next, reply.Events, owned) {
		case committed:
			return reply
		case short:
			return reject(old.state, p.StateError, p.CodeInsufficientFunds)
		case stale:
			if race == lostVote && m.Type() == p.TypeSettle {
				return reply
			}
		}
	}
}

type outcome int

const (
	committed outcome = iota
	stale             // the deal is no longer the snapshot that was read
	short             // the payer lacks the funds
)

// commit swaps old for next and books the events' transfers, as one step.
// owned is an account whose semaphore the caller already holds, or nil.
func (e *Engine) commit(s *slot, old, next *deal, events []p.Event, owned *account) outcome {
	moves := map[string]int64{}
	refunding := false
	for _, ev := range events {
		switch ev.Kind {
		case p.TransferHold:
			moves[ev.Payer] -= ev.Cash
		case p.TransferRefund:
			moves[ev.Payer] += ev.Cash
			refunding = true
		case p.TransferPay:
			moves[old.agent] += ev.Cash
		}
	}
	parties := slices.Sorted(maps.Keys(moves))
	accounts := make([]*account, len(parties))
	for i, party := range parties {
		a := e.account(party)
		accounts[i] = a
		if a == owned || race == unlockedRefund && refunding {
			continue
		}
		a.acquire()
		defer a.release()
	}
	for i, party := range parties {
		limit, listed := e.funds[party]
		if !listed || moves[party] >= 0 {
			continue
		}
		if limit+accounts[i].net+moves[party] < 0 {
			if s.Load() != old {
				return stale
			}
			return short
		}
		if race == overdraft {
			accounts[i].release()
			accounts[i].acquire()
		}
	}
	swapped := s.CompareAndSwap(old, next)
	if swapped || race == retryTwice {
		for i, party := range parties {
			accounts[i].add(moves[party])
		}
	}
	if !swapped {
		return stale
	}
	return committed
}

func (e *Engine) tick(m p.Message) p.Reply {
	e.gate.enter(race != tickShared)
	defer e.gate.leave()
	now := e.now.Add(m.Get("steps").IntOr(1))
	var all []p.Event
	for _, s := range e.deals.all() {
		for old := s.Load(); !old.state.Closed() && old.due <= now; old = s.Load() {
			next := old.clone()
			events := next.timeOut()
			if e.commit(s, old, next, events, nil) == committed {
				all = append(all, events...)
				break
			}
		}
	}
	return p.Reply{OK: true, State: e.stateOf(m.OfferID()), Events: all}
}

func (e *Engine) ledger() p.Reply {
	view := &p.View{Net: map[string]int64{}}
	if race == tornLedger {
		view.Now = e.now.Load()
	}
	e.gate.enter(true)
	defer e.gate.leave()
	if race != tornLedger {
		view.Now = e.now.Load()
	}
	e.accounts.Range(func(party, a any) bool {
		if net := a.(*account).net; net != 0 {
			view.Net[party.(string)] = net
		}
		return true
	})
	return p.Reply{OK: true, View: view}
}

func (e *Engine) query(id string) p.Reply {
	e.gate.enter(false)
	defer e.gate.leave()
	d := e.load(id)
	if d == nil {
		return p.Reply{OK: true, State: p.Proposed}
	}
	return p.Reply{OK: true, State: d.state, View: d.view()}
}

func (e *Engine) supersede(m p.Message) p.Reply {
	e.gate.enter(true)
	defer e.gate.leave()
	s := e.deals.find(m.OfferID())
	if s == nil {
		return reject(p.Proposed, p.StateError, p.CodeUnknownDeal)
	}
	old, newID := s.Load(), m.Get("new_offer_id").Text()
	if reply, ok := old.admits(m); !ok {
		return reply
	}
	if old.state != p.Offered || old.pooled {
		return reject(old.state, p.StateError, p.CodeWrongState)
	}
	if e.deals.find(newID) != nil {
		return reject(old.state, p.StateError, p.CodeDuplicate)
	}
	next := old.clone()
	events := next.close(p.ClosedSuperseded)
	reply := next.accepted(m.From(), events)
	s.Store(next)
	if race == supersedeGap {
		e.gate.leave()
		e.gate.enter(false)
	}
	fresh := newDeal(newID, m, e.now.Load())
	e.deals.insert(fresh)
	reply.To = append(reply.To, fresh.accepted(m.From(), nil).To...)
	slices.Sort(reply.To)
	reply.To = slices.Compact(reply.To)
	return reply
}
