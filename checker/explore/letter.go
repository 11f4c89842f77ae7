package explore

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// scope says which deals a letter concerns.
type scope int

const (
	oneDeal   scope = iota
	twoDeals        // its own, and an unused id
	everyDeal       // it names none
	scopes
)

// letter is one message of the alphabet.
type letter struct {
	message   protocol.Message
	scope     scope
	needsDeal bool   // it is not sent to an unused id, where it would open yet another kind of deal
	needsItem string // if set, it is sent only to a deal that has the item
}

// suits reports whether the letter is sent to the deal, which is nil for an unused id.
func (l *letter) suits(d *model.Deal) bool {
	if d == nil {
		return !l.needsDeal && l.needsItem == ""
	}
	return l.needsItem == "" || slices.ContainsFunc(d.Checklist, func(item protocol.Item) bool { return item.ID == l.needsItem })
}

func dealID(index int) string { return fmt.Sprint("d", index+1) }

func partyName(k int) string { return fmt.Sprint("C", k) }

// to addresses the letter to the deals with these indexes.
func (l *letter) to(deal, other int) protocol.Message {
	m := l.message
	if l.scope != everyDeal {
		m = m.With("offer_id", protocol.String(dealID(deal)))
	}
	switch m.Get("new_offer_id").Text() {
	case ownID:
		m = m.With("new_offer_id", protocol.String(dealID(deal)))
	case freshID:
		m = m.With("new_offer_id", protocol.String(dealID(other)))
	}
	return m
}

// describe puts the letter into words, with the deal's id as d1 and an unused one as d2.
func (l *letter) describe(version protocol.Version) string {
	text, details := describe.Message(l.message, version)
	if from := l.message.From(); from != "" {
		text = from + ": " + text
	}
	if details != "" {
		text += " (" + details + ")"
	}
	if l.needsDeal {
		text += ", only to a deal that exists"
	}
	if l.needsItem != "" {
		text += ", only to a deal that has " + l.needsItem
	}
	return text
}
