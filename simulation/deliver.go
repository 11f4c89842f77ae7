package simulation

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// completed fills in what the target doesn't report, and puts the events in
// one order, so that a role is sent the same bytes on every correct target.
func completed(got, want protocol.Reply, profile protocol.Profile) protocol.Reply {
	if !profile.Compares(protocol.FieldEvents) {
		got.Events = want.Events
	}
	if !profile.Compares(protocol.FieldTo) {
		got.To = want.To
	}
	if !profile.Compares(protocol.FieldErrorKind) || !profile.Compares(protocol.FieldErrorCode) {
		got.Error = want.Error
	}
	order := []string{protocol.EventAudit, protocol.EventCheckerCapture, protocol.EventTransfer, protocol.EventBreachNotice, protocol.EventClosed}
	got.Events = slices.Clone(got.Events)
	for i, e := range got.Events {
		got.Events[i].Parties = slices.Sorted(slices.Values(e.Parties))
	}
	slices.SortStableFunc(got.Events, func(a, b protocol.Event) int {
		return cmp.Or(slices.Index(order, a.Type)-slices.Index(order, b.Type), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Payer, b.Payer))
	})
	return got
}

// deliver puts the message into the inboxes that the reply names, and the events into everybody's.
func (s *session) deliver(m protocol.Message, reply protocol.Reply) {
	for _, seat := range s.seats {
		if slices.Contains(reply.To, seat.next.You) {
			for _, sent := range s.addressed(m, seat.next.You) {
				seat.next.Inbox = append(seat.next.Inbox, sent.Without(injectDeception))
			}
		}
		for _, e := range reply.Events {
			if e.Type != protocol.EventOracleReveal {
				seat.next.Inbox = append(seat.next.Inbox, e.Object())
			}
		}
	}
}

// addressed is what a recipient of the message is sent. A, E and K get a pool's offers together.
func (s *session) addressed(m protocol.Message, recipient string) []protocol.Message {
	if d := s.deal(m.OfferID()); d != nil && m.Type() == protocol.TypeOffer && !slices.Contains(s.scenario.counterparties(), recipient) {
		return d.Offers
	}
	return one(m)
}
