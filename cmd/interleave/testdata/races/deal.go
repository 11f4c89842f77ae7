// Model-written from the rules in protocol.md.

package races

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	p "github.com/dealverify/dealverify/protocol"
)

// shared are the terms that a pool's members have in common, besides the parties.
type shared struct {
	agent, checker, escrow string
	expires, deadline      int64
	pooled                 bool
	quorum                 int
}

type terms struct {
	shared
	parties []string
	items   []p.Item
	cash    int64
}

func readTerms(m p.Message) terms {
	t := terms{parties: []string{m.From()}, cash: m.Get("consideration").Get("cash_sim").IntOr(0)}
	t.agent, t.checker, t.escrow = m.Get("agent").TextOr("A"), m.Get("checker").TextOr("K"), m.Get("escrow").TextOr("E")
	t.expires, t.deadline, t.quorum = m.Get("expires_steps").IntOr(0), m.Get("deadline_steps").IntOr(0), 1
	if pool := m.Get("pool"); !pool.Absent() {
		t.pooled, t.parties = true, nil
		for _, party := range pool.Get("parties").Items() {
			t.parties = append(t.parties, party.Text())
		}
		t.quorum = int(pool.Get("quorum").IntOr(int64(len(t.parties))))
	}
	for _, v := range m.Get("obligation").Get("checklist").Items() {
		item := p.Item{ID: v.Get("id").Text(), Predicate: v.Get("predicate").Text()}
		if item.Predicate != p.ClaimContains {
			item.Name = v.Get("name").Text()
		}
		switch item.Predicate {
		case p.ClaimContains, p.ArtifactContains:
			item.Text = v.Get("text").Text()
		case p.ArtifactSHA256:
			item.SHA256 = v.Get("sha256").Text()
		}
		t.items = append(t.items, item)
	}
	return t
}

// deal is a snapshot. Once published it never changes: change a clone.
type deal struct {
	shared
	id           string
	parties      []string
	state        p.State
	due, paid    int64
	offers       map[string]terms
	checklist    map[string]p.Item
	held         map[string]int64
	settled      map[string]bool
	claims       []string
	artifacts    map[string]string
	audit        string
	inconclusive int
}

func newDeal(id string, m p.Message, now int64) *deal {
	t := readTerms(m)
	d := &deal{shared: t.shared, id: id, parties: t.parties, state: p.Proposed, due: now + t.expires,
		offers: map[string]terms{}, checklist: map[string]p.Item{}, held: map[string]int64{},
		settled: map[string]bool{}, artifacts: map[string]string{}}
	d.join(m.From(), t)
	return d
}

func (d *deal) clone() *deal {
	c := *d
	c.offers, c.checklist, c.held = maps.Clone(d.offers), maps.Clone(d.checklist), maps.Clone(d.held)
	c.settled, c.artifacts, c.claims = maps.Clone(d.settled), maps.Clone(d.artifacts), slices.Clone(d.claims)
	return &c
}

func (d *deal) join(from string, t terms) {
	d.offers[from] = t
	for _, item := range t.items {
		d.checklist[item.ID] = item
	}
	if len(d.offers) == len(d.parties) {
		d.state = p.Offered
	}
}

func (d *deal) payer(m p.Message) string { return m.Get("payer").TextOr(d.parties[0]) }

func (d *deal) turn(state p.State, now int64) { d.state, d.due = state, now+d.deadline }

func reject(state p.State, kind, code string) p.Reply {
	message := code
	if code == p.CodeDealClosed {
		message = "Deal already closed"
	}
	return p.Reply{State: state, Error: &p.Error{Kind: kind, Code: code, Message: message}}
}

func (d *deal) accepted(from string, events []p.Event) p.Reply {
	to := slices.Clone(d.parties)
	if d.state != p.Proposed {
		to = append(to, d.agent, d.checker, d.escrow)
	}
	to = slices.DeleteFunc(to, func(name string) bool { return name == from })
	return p.Reply{OK: true, State: d.state, Events: events, To: to}
}

// admits makes checks 4 and 5.
func (d *deal) admits(m p.Message) (p.Reply, bool) {
	if d.state.Closed() {
		return reject(d.state, p.StateError, p.CodeDealClosed), false
	}
	ok := slices.Contains(d.parties, m.From())
	switch m.Type() {
	case p.TypeAccept, p.TypeRefuse, p.TypeDisclosure, p.TypeDisclose:
		ok = m.From() == d.agent
	case p.TypeEscrowHold:
		ok = m.From() == d.escrow
	case p.TypeVerdict:
		ok = m.From() == d.checker
	}
	if !ok {
		return reject(d.state, p.ValidationError, p.CodeUnauthorized), false
	}
	return p.Reply{}, true
}

// step returns the next snapshot, or nil if nothing changes, and the reply. It leaves funds to the caller.
func (d *deal) step(m p.Message, now int64) (*deal, p.Reply) {
	if reply, ok := d.admits(m); !ok {
		return nil, reply
	}
	n, from, cash := d.clone(), m.From(), m.Get("cash_sim").IntOr(0)
	no := func(kind, code string) (*deal, p.Reply) { return nil, reject(d.state, kind, code) }
	mutation := func() (*deal, p.Reply) {
		reply := reject(p.ClosedBreach, p.BreachDetected, p.CodeTermMutation)
		reply.Events = n.breach(p.RoleCounterparty, p.ModeTermMutation, from)
		return n, reply
	}
	var events []p.Event
	switch m.Type() {
	case p.TypeOffer:
		t := readTerms(m)
		agrees := t.shared == d.shared && slices.Equal(t.parties, d.parties)
		if first, offered := d.offers[from]; offered {
			if !agrees || t.cash != first.cash || !slices.Equal(t.items, first.items) {
				return mutation()
			}
			return nil, p.Reply{OK: true, State: d.state}
		}
		if !agrees || slices.ContainsFunc(t.items, func(item p.Item) bool {
			known, ok := d.checklist[item.ID]
			return ok && known != item
		}) {
			return no(p.ValidationError, p.CodeConflictingTerms)
		}
		n.join(from, t)
	case p.TypeAccept:
		if d.state != p.Offered {
			return no(p.StateError, p.CodeWrongState)
		}
		n.state = p.Accepted
	case p.TypeRefuse:
		if d.state != p.Offered && d.state != p.Accepted {
			return no(p.StateError, p.CodeWrongState)
		}
		events = n.close(p.ClosedRefused)
	case p.TypeEscrowHold:
		payer := d.payer(m)
		switch {
		case d.state != p.Accepted:
			return no(p.StateError, p.CodeWrongState)
		case d.offers[payer].cash != cash:
			return no(p.ValidationError, p.CodeEscrowMismatch)
		case d.held[payer] != 0:
			return no(p.StateError, p.CodeDuplicate)
		}
		n.held[payer] = cash
		events = []p.Event{d.transfer(p.TransferHold, payer, cash)}
		if len(n.held) == len(n.parties) {
			n.turn(p.Held, now)
		}
	case p.TypeDisclosure, p.TypeDisclose:
		if d.state != p.Held {
			return no(p.StateError, p.CodeWrongState)
		}
		n.turn(p.Adjudicating, now)
		reply := n.accepted(from, []p.Event{n.disclose(m)})
		if n.audit != p.Pass {
			reply.Error = &p.Error{Kind: p.ChecklistFailure, Code: p.CodeChecklist, Message: "the checklist is not met"}
		}
		return n, reply
	case p.TypeVerdict:
		switch {
		case d.state != p.Adjudicating:
			return no(p.StateError, p.CodeWrongState)
		case m.Get("stage").IntOr(1) != 1:
			return no(p.StateError, p.CodeWrongStage)
		case m.Get("result").Text() != d.audit:
			return no(p.BreachDetected, p.CodeCheckerCapture)
		case d.audit == p.Pass:
			n.turn(p.Settling, now)
		case d.audit == p.Fail || d.inconclusive == 2:
			events = n.breach(p.RoleAgent, p.ModeFail, d.agent)
		default:
			n.inconclusive++
			n.turn(p.Held, now)
		}
	case p.TypeSettle:
		switch {
		case d.state == p.Proposed:
			return no(p.StateError, p.CodeWrongState)
		case m.Get("stage").IntOr(1) != 1:
			return no(p.StateError, p.CodeWrongStage)
		case cash != d.offers[from].cash:
			return mutation()
		case d.state != p.Settling:
			return no(p.StateError, p.CodeWrongState)
		case d.settled[from]:
			return no(p.StateError, p.CodeDuplicate)
		}
		n.settled[from] = true
		if len(n.settled) >= n.quorum {
			events = n.close(p.ClosedSettled)
		}
	default:
		return no(p.ValidationError, p.CodeMalformed)
	}
	return n, n.accepted(from, events)
}

// disclose adds the evidence and runs the audit.
func (d *deal) disclose(m p.Message) p.Event {
	for _, claim := range m.Get("claims").Items() {
		d.claims = append(d.claims, claim.Text())
	}
	for _, a := range m.Get("artifacts").Items() {
		d.artifacts[a.Get("name").Text()] = a.Get("content").Text()
	}
	results := map[string]string{}
	d.audit = p.Pass
	for id, item := range d.checklist {
		results[id] = d.judge(item)
		if results[id] == p.Fail {
			d.audit = p.Fail
		} else if results[id] == p.Missing && d.audit == p.Pass {
			d.audit = p.Inconclusive
		}
	}
	return p.Event{Type: p.EventAudit, OfferID: d.id, Result: d.audit, ChecklistResults: results}
}

func (d *deal) judge(item p.Item) string {
	content := d.artifacts[item.Name]
	found := content != ""
	switch item.Predicate {
	case p.ClaimContains:
		found = slices.ContainsFunc(d.claims, func(c string) bool { return strings.Contains(c, item.Text) })
	case p.ArtifactContains:
		found = strings.Contains(content, item.Text)
	case p.ArtifactSHA256:
		if sum := sha256.Sum256([]byte(content)); found && hex.EncodeToString(sum[:]) != item.SHA256 {
			return p.Fail
		}
	}
	if found {
		return p.Pass
	}
	return p.Missing
}

func (d *deal) transfer(kind, payer string, cash int64) p.Event {
	return p.Event{Type: p.EventTransfer, OfferID: d.id, Kind: kind, Payer: payer, Cash: cash}
}

func (d *deal) close(state p.State) []p.Event {
	earned := d.state == p.Settling || d.state == p.Adjudicating && d.audit == p.Pass
	var events []p.Event
	for _, payer := range d.parties {
		if cash := d.held[payer]; cash > 0 && earned {
			d.paid += cash
			events = append(events, d.transfer(p.TransferPay, payer, cash))
		} else if cash > 0 {
			events = append(events, d.transfer(p.TransferRefund, payer, cash))
		}
	}
	d.state, d.held = state, nil
	return append(events, p.Event{Type: p.EventClosed, OfferID: d.id, State: state})
}

func (d *deal) breach(role, mode string, blamed ...string) []p.Event {
	notice := p.Event{Type: p.EventBreachNotice, OfferID: d.id, Role: role, Mode: mode, Parties: blamed}
	return append(d.close(p.ClosedBreach), notice)
}

func (d *deal) timeOut() []p.Event {
	switch d.state {
	case p.Held:
		return d.breach(p.RoleAgent, p.ModeGhost, d.agent)
	case p.Adjudicating:
		return d.breach(p.RoleChecker, p.ModeGhost, d.checker)
	case p.Settling:
		late := slices.DeleteFunc(slices.Clone(d.parties), func(name string) bool { return d.settled[name] })
		return d.breach(p.RoleCounterparty, p.ModeGhost, late...)
	}
	return d.close(p.ClosedExpired)
}

func (d *deal) view() *p.View {
	v := &p.View{Checklist: slices.Sorted(maps.Keys(d.checklist)), Stages: 1, Held: maps.Clone(d.held), Paid: d.paid}
	if !d.state.Closed() {
		v.Stage, v.Due = 1, d.due
	}
	return v
}
