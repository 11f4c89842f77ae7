package adapter

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// prefix makes names new to a server.
type prefix string

// addTo renames a message's ids and parties, and spells out those that it leaves to their defaults.
func (p prefix) addTo(m protocol.Message) protocol.Message {
	defaults := map[string]string{}
	switch m.Type() {
	case protocol.TypeOffer, protocol.TypeOfferSupersede:
		defaults = map[string]string{"agent": protocol.RoleAgent, "checker": protocol.RoleChecker, "escrow": protocol.RoleEscrow}
	case protocol.TypeOutOfHonestyChannel:
		defaults["agent"] = protocol.RoleAgent
	}
	for _, key := range []string{"offer_id", "new_offer_id", "from", "payer", "agent", "checker", "escrow"} {
		name := m.Get(key)
		if name.Absent() && defaults[key] != "" {
			name = protocol.String(defaults[key])
		}
		if !name.Absent() {
			m = m.With(key, p.name(name, strings.HasSuffix(key, "_id")))
		}
	}
	pool, _ := m.Get("pool").AsObject()
	parties := slices.Clone(pool.Get("parties").Items())
	for i := range parties {
		parties[i] = p.name(parties[i], false)
	}
	if len(parties) > 0 {
		m = m.With("pool", pool.With("parties", protocol.List(parties...)).Value())
	}
	return m
}

// name leaves what is no name as malformed as it is. The oracle has only the one name.
func (p prefix) name(v protocol.Value, isID bool) protocol.Value {
	if v.Text() == "" || v.Text() == protocol.Oracle && !isID {
		return v
	}
	return protocol.String(string(p) + v.Text())
}

// removeFrom gives a reply the transcript's names, and leaves other people's balances out of it.
func (p prefix) removeFrom(o protocol.Object) protocol.Object {
	own := make(protocol.Object, len(o))
	for i, field := range o {
		if balances, ok := field.Value.AsObject(); ok && field.Key == "net" {
			field.Value = slices.DeleteFunc(balances, func(f protocol.Field) bool { return !strings.HasPrefix(f.Key, string(p)) }).Value()
		}
		own[i] = protocol.Field{Key: strings.TrimPrefix(field.Key, string(p)), Value: p.removeFromValue(field.Value)}
	}
	return own
}

func (p prefix) removeFromValue(v protocol.Value) protocol.Value {
	if text, ok := v.AsString(); ok {
		return protocol.String(strings.TrimPrefix(text, string(p)))
	}
	if fields, ok := v.AsObject(); ok {
		return p.removeFrom(fields).Value()
	}
	for i, item := range v.Items() {
		v.Items()[i] = p.removeFromValue(item)
	}
	return v
}
