// This file chooses who sends a message, among those that the dialect allows.

package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Holder is the first party that has the role in the deal. For "anyone" it is a stranger.
func Holder(d *model.Deal, role string) string {
	switch role {
	case protocol.RoleCounterparty:
		return d.Members[0].Name
	case protocol.RoleAgent:
		return d.Terms.Agent
	case protocol.RoleChecker:
		return d.Terms.Checker
	case protocol.RoleEscrow:
		return d.Terms.Escrow
	case protocol.Oracle:
		return protocol.Oracle
	}
	return outsider
}

// Authorized returns the message as it is if its sender may send it, and otherwise from one who may.
func Authorized(dialect *protocol.Dialect, d *model.Deal, m protocol.Message) protocol.Message {
	return plainest(dialect).authorized(d, m)
}

// sender is mostly the preferred party, if that may send the type of message, and otherwise any that may.
func (g *generator) sender(d *model.Deal, messageType, preferred string) string {
	t := model.TypeNamed(g.dialect, messageType)
	hasChoice := len(t.Senders) > 1 || t.Senders[0] == protocol.Anyone
	wantsOther := hasChoice && g.chance(chanceOfOtherSender)
	if t.MaySend(d, preferred) && !wantsOther {
		return preferred
	}
	role := pick(g.dice, t.Senders...)
	if role == protocol.Anyone {
		return pick(g.dice, append(d.Participants(), outsider)...)
	}
	return Holder(d, role)
}

// authorized gives a message to the deal a sender who may send it.
func (g *generator) authorized(d *model.Deal, m protocol.Message) protocol.Message {
	sender := g.sender(d, m.Type(), m.From())
	if sender == m.From() {
		return m
	}
	return m.With("from", protocol.String(sender))
}
