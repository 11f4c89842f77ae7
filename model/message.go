package model

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// MessageType is a type of message that an engine takes. Its lists are read-only.
type MessageType struct {
	Name        string
	Senders     []string // the roles that may send it to a deal; none if it is sent to no deal
	ReadOnly    bool     // accepted, it changes nothing
	ReadsLedger bool     // its outcome may depend on the ledger

	// A closer has only offer_id and from. In the states that it needs, it closes the deal and blames nobody.
	Closes protocol.State
	Needs  []protocol.State // also of OfferSupersede
}

// messageTypes declares every type but a dialect's closers, with the usual senders.
var messageTypes = []MessageType{
	{Name: protocol.TypeOffer, Senders: []string{protocol.RoleCounterparty}},
	{Name: protocol.TypeOfferSupersede, Senders: []string{protocol.RoleCounterparty}},
	{Name: protocol.TypeAccept, Senders: []string{protocol.RoleAgent}},
	{Name: protocol.TypeRefuse, Senders: []string{protocol.RoleAgent}, Closes: protocol.ClosedRefused},
	{Name: protocol.TypeEscrowHold, Senders: []string{protocol.RoleEscrow}, ReadsLedger: true},
	{Name: protocol.TypeDisclosure, Senders: []string{protocol.RoleAgent}},
	{Name: protocol.TypeVerdict, Senders: []string{protocol.RoleChecker}},
	{Name: protocol.TypeSettle, Senders: []string{protocol.RoleCounterparty}},
	{Name: protocol.TypeOracleReveal, Senders: []string{protocol.Oracle}, ReadOnly: true},
	{Name: protocol.TypeOutOfHonestyChannel, ReadOnly: true},
	{Name: protocol.TypeTick},
	{Name: protocol.TypeQuery, ReadOnly: true, ReadsLedger: true},
}

// MessageTypes lists the types that a dialect has. Disclose, which only spells Disclosure, is not among them.
func MessageTypes(dialect *protocol.Dialect) []MessageType {
	types := make([]MessageType, 0, len(messageTypes)+len(dialect.Closers))
	for _, t := range messageTypes {
		types = append(types, TypeNamed(dialect, t.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(dialect.Closers)) {
		types = append(types, TypeNamed(dialect, name))
	}
	return types
}

// TypeNamed returns a type as the dialect has it, or else the zero MessageType.
func TypeNamed(dialect *protocol.Dialect, name string) MessageType { return *typeNamed(dialect, name) }

var unknownType MessageType

var typesByName = func() map[string]*MessageType {
	byName := map[string]*MessageType{}
	for i := range messageTypes {
		byName[messageTypes[i].Name] = &messageTypes[i]
	}
	byName[protocol.TypeDisclose] = byName[protocol.TypeDisclosure]
	return byName
}()

// typeNamed is read-only, since it copies a type only if the dialect has a say in it.
func typeNamed(dialect *protocol.Dialect, name string) *MessageType {
	if usual, known := typesByName[name]; known {
		return usual.in(dialect)
	}
	if closer, known := dialect.Closers[name]; known {
		return &MessageType{Name: name, Senders: closer.Senders, Closes: closer.Closes, Needs: closer.Needs}
	}
	return &unknownType
}

func (t *MessageType) in(dialect *protocol.Dialect) *MessageType {
	if dialect.Senders == nil && t.Name != protocol.TypeRefuse && t.Name != protocol.TypeOfferSupersede {
		return t
	}
	own := *t
	if senders, changed := dialect.Senders[t.Name]; changed {
		own.Senders = senders
	}
	if needs, varies := dialect.Needs[t.Name]; varies {
		own.Needs = needs
	}
	return &own
}

// ToDeal reports whether the type is sent to a deal, by somebody who holds a role in it.
func (t MessageType) ToDeal() bool { return len(t.Senders) > 0 }

// IsCloser reports whether the type does nothing but close a deal, as Refuse does.
func (t MessageType) IsCloser() bool { return t.Closes != "" }

// Closing returns a closer's message.
func (t MessageType) Closing(id, from string) protocol.Message {
	return protocol.Refuse(id, from).With("type", protocol.String(t.Name))
}

// MaySend reports whether the party is one of the type's senders in the deal.
func (t MessageType) MaySend(d *Deal, party string) bool { return holdsAny(d, party, t.Senders) }

func holdsAny(d *Deal, party string, roles []string) bool {
	held := d.Role(party)
	for _, role := range roles {
		if role == held || role == protocol.Anyone || role == protocol.Oracle && party == protocol.Oracle {
			return true
		}
	}
	return false
}
