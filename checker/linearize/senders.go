package linearize

import (
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// closingRequests lists Refuse and the other closers that the deal's state allows, from each who may send them.
func closingRequests(dialect *protocol.Dialect, d *model.Deal) (requests []protocol.Message) {
	for _, t := range generators.Closers(dialect) {
		if !slices.Contains(t.Needs, d.State) {
			continue
		}
		for _, role := range t.Senders {
			requests = append(requests, t.Closing(d.ID, generators.Holder(d, role)))
		}
	}
	return requests
}

// fromASender gives a message to a party that may send it, if the usual one may not. An Offer keeps
// its sender, who may be a rival for the id.
func fromASender(world *model.World, m protocol.Message) protocol.Message {
	d := world.Deal(m.OfferID())
	t := model.TypeNamed(world.Dialect(), m.Type())
	if d == nil || !t.ToDeal() || t.Name == protocol.TypeOffer {
		return m
	}
	return generators.Authorized(world.Dialect(), d, m)
}
