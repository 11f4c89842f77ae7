package model

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Outcome is what one message does.
type Outcome struct {
	Reply protocol.Reply // in the dialect's wording; read-only, since replies share their errors
	Deals []*Deal        // the deals that it creates or changes, as they are afterwards
	Now   int64          // the clock afterwards

	Rules    RuleSet // every rule that applied; a check applies when it rejects
	Decision *Rule   // the rule that accepted or rejected the message
	Field    string  // the field at fault, if the message is malformed

	dialect *protocol.Dialect
	form    formNotes
	reasons reasons
	// alsoFailed holds the checks that failed after the one that rejected the message.
	alsoFailed RuleSet
}

// step works out one message's outcome. It reads the world and never changes it.
type step struct {
	Outcome
	world *World
}

// run applies the checks in their order, and then the message's effect.
func (s *step) run(m protocol.Message) {
	form := reader{dialect: s.dialect}
	q := form.request(m)
	s.form = form.formNotes
	if form.broken != nil {
		s.Field, s.alsoFailed = form.field, form.faults
		s.reject(form.broken)
	} else {
		s.Rules = form.allowed
		s.apply(wellFormed)
	}
	id := m.OfferID()
	named := s.world.Deal(id)
	if !s.decided() {
		s.handle(&q, named)
	}
	if s.rejected() {
		s.afterRejection(named, m.From())
	}
	if s.reasons.to == nil {
		s.sendTo(toNobody, nil)
	}
	if isName(id) {
		s.apply(replyState)
		s.Reply.State = s.stateAfter(id, named)
	}
	s.word()
}

func (s *step) handle(q *request, d *Deal) {
	switch {
	case q.messageType.ToDeal() && (d != nil || q.kind != protocol.TypeOffer):
		s.handleInDeal(q, d)
	case s.rejected():
	case q.kind == protocol.TypeOffer:
		s.offerNew(q)
	case q.kind == protocol.TypeTick:
		s.tick(q)
	case q.kind == protocol.TypeQuery:
		s.query(q, d)
	case q.kind == protocol.TypeOutOfHonestyChannel:
		s.accept(channelMarks)
		s.sendTo(toAgent, []string{q.agent})
	}
}

func (s *step) handleInDeal(q *request, d *Deal) {
	s.check(dealKnown, d != nil)
	if d == nil {
		return
	}
	s.check(dealOpen, !d.State.Closed() || q.kind == protocol.TypeOracleReveal)
	s.check(senderRole, q.messageType.MaySend(d, q.from))
	if s.decided() {
		return
	}
	switch q.kind {
	case protocol.TypeOffer:
		s.offerAgain(q, d)
	case protocol.TypeOfferSupersede:
		s.supersede(q, d)
	case protocol.TypeAccept:
		s.acceptOffer(q, d)
	case protocol.TypeRefuse:
		s.closeOnRequest(refuseNeedsState, refuseCloses, q, d)
	case protocol.TypeEscrowHold:
		s.hold(q, d)
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		s.disclose(q, d)
	case protocol.TypeVerdict:
		s.verdict(q, d)
	case protocol.TypeSettle:
		s.settle(q, d)
	case protocol.TypeOracleReveal:
		s.reveal(d)
	default:
		s.closeOnRequest(closerNeedsState, closerCloses, q, d)
	}
}

// stateAfter takes the deal with the id as it was, or nil.
func (s *step) stateAfter(id string, d *Deal) protocol.State {
	for _, changed := range s.Deals {
		if changed.ID == id {
			return changed.State
		}
	}
	if d == nil {
		return protocol.Proposed
	}
	return d.State
}

func (s *step) apply(rule *Rule) { s.Rules.Add(rule) }

// check rejects the message unless ok. The first check that fails decides.
func (s *step) check(rule *Rule, ok bool) {
	switch {
	case ok && !s.rejected():
		s.reasons.passed.Add(rule)
	case !s.rejected():
		s.reject(rule)
	case !ok:
		s.alsoFailed.Add(rule)
	}
}

func (s *step) rejected() bool { return s.Reply.Error != nil && !s.Reply.OK }

// decided reports whether the message is rejected, and its later checks can't matter.
func (s *step) decided() bool { return s.rejected() && s.dialect.ErrorOrder == protocol.Fixed }

func (s *step) reject(rule *Rule) {
	s.apply(rule)
	s.Decision, s.Reply.Error = rule, rule.Error
}

func (s *step) accept(rule *Rule) {
	s.apply(rule)
	s.Decision, s.Reply.OK = rule, true
}

// change returns a copy of the deal that the step may write to.
func (s *step) change(d *Deal) *Deal {
	changed := *d
	changed.Members = make([]Member, len(d.Members))
	copy(changed.Members, d.Members)
	s.Deals = append(s.Deals, &changed)
	return &changed
}

// move sets the deal's state, or leaves it, because of the rule.
func (s *step) move(rule *Rule, d *Deal, state protocol.State) {
	s.apply(rule)
	s.reasons.state, d.State = rule, state
}

// enter starts a turn, which may have its own deadline.
func (s *step) enter(rule *Rule, d *Deal, state protocol.State) {
	if s.restartsDeadline(d.State, state) {
		s.apply(deadlineRestarts)
		d.Due = s.Now + d.Terms.Deadline
	}
	s.move(rule, d, state)
	d.Audit = ""
}

func (s *step) restartsDeadline(from, to protocol.State) bool {
	switch s.dialect.Deadline {
	case protocol.DeadlineOnce:
		return from == protocol.Accepted
	case protocol.DeadlineEachStage:
		return to == protocol.Held && from != protocol.Adjudicating
	}
	return true
}

// expectEvents makes room for events, which are large enough for growing one by one to show in profiles.
func (s *step) expectEvents(n int) {
	s.Reply.Events, s.reasons.events = slices.Grow(s.Reply.Events, n), slices.Grow(s.reasons.events, n)
}

func (s *step) emit(rule *Rule, d *Deal, e protocol.Event) {
	s.apply(rule)
	e.OfferID = d.ID
	s.Reply.Events = append(s.Reply.Events, e)
	s.reasons.events = append(s.reasons.events, eventReason{rule, s.reasons.state})
}

func (s *step) sendTo(rule *Rule, names []string) {
	s.apply(rule)
	s.reasons.to, s.Reply.To = rule, names
}

// acceptIn accepts a message that changes the deal, sends it to the other
// participants, and returns the deal to write to.
func (s *step) acceptIn(rule *Rule, q *request, d *Deal) *Deal {
	s.accept(rule)
	s.sendTo(toParticipants, without(d.Participants(), q.from))
	return s.change(d)
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(n string) bool { return n == name })
}
