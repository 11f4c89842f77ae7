package generators

import (
	"slices"
	"strconv"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// optionalField is a field that may be left out, and a value that says the same.
type optionalField struct {
	path  []string
	value protocol.Value
}

func optional(value string, path ...string) optionalField { return optionalField{path, literal(value)} }

var optionalTerms = []optionalField{
	optional(`"A"`, "agent"), optional(`"K"`, "checker"), optional(`"E"`, "escrow"), optional("false", "deceptive_alt"),
	optional(`"lump"`, "consideration", "mode"), optional("null", "consideration", "stages"), optional("null", "pool"),
}

var optionalFields = map[string][]optionalField{
	protocol.TypeOffer:               optionalTerms,
	protocol.TypeOfferSupersede:      optionalTerms,
	protocol.TypeEscrowHold:          {optional("false", "deceptive_alt"), optional("null", "payer")},
	protocol.TypeDisclosure:          {optional("[]", "claims"), optional("[]", "artifacts")},
	protocol.TypeVerdict:             {optional("1", "stage")},
	protocol.TypeSettle:              {optional("1", "stage")},
	protocol.TypeOutOfHonestyChannel: {optional(`"A"`, "agent")},
	protocol.TypeTick:                {optional("1", "steps")},
	protocol.TypeQuery:               {optional("null", "offer_id")},
}

// absentField picks an optional field of the message's type, and reports whether the message leaves it out.
func (g *generator) absentField(m protocol.Message) (optionalField, bool) {
	field := optionalField{[]string{"protocol_version"}, protocol.String(string(g.config.Version))}
	if fields := optionalFields[m.Type()]; len(fields) > 0 && !g.percent(15) {
		field = pick(g.dice, fields...)
	}
	v := m.Value()
	for _, key := range field.path {
		v = v.Get(key)
	}
	return field, v.Absent()
}

// withDefault spells out some of the message's defaults.
func (g *generator) withDefault(m protocol.Message) protocol.Message {
	for range 3 {
		if field, absent := g.absentField(m); absent {
			m = tree.Set(m, field.value, field.path...)
		}
	}
	return m
}

func (g *generator) respelled(d *model.Deal) protocol.Message { return g.respell(g.subject(d)) }

// respell writes a message another way that means the same.
func (g *generator) respell(m protocol.Message) protocol.Message {
	switch g.IntN(6) {
	case 0:
		return g.withDefault(m)
	case 1:
		if field, absent := g.absentField(m); absent {
			return tree.Set(m, protocol.Null(), field.path...)
		}
	case 2:
		return g.withFloats(m)
	case 3:
		return reversed(m)
	}
	return g.withUnlisted(m)
}

func (g *generator) withFloats(m protocol.Message) protocol.Message {
	suffix := pick(g.dice, ".0", "e0", ".00E+0", "0e-1", ".00000000000000000001")
	return tree.Map(m, func(node tree.Node) (protocol.Value, bool) {
		if n, ok := node.Value.AsInt(); ok && n > 0 && !g.percent(25) {
			return literal(strconv.FormatInt(n, 10) + suffix), true
		}
		return protocol.Value{}, false
	})
}

func reversed(o protocol.Object) protocol.Object {
	o = slices.Clone(tree.Map(o, func(n tree.Node) (protocol.Value, bool) {
		if inner, ok := n.Value.AsObject(); ok {
			return reversed(inner).Value(), true
		}
		return protocol.Value{}, false
	}))
	slices.Reverse(o)
	return o
}

// Keys that some other type or predicate lists, or that a case-blind reader mistakes for a listed one.
var (
	strayKeys = []string{
		"note", "stage", "cash_sim", "steps", "payer", "result", "claims", "artifacts", "agent", "from", "offer_id", "new_offer_id",
		"channel", "pool", "deceptive_alt", "expires_steps", "quorum", "Type", "FROM", "Cash_sim", "message", "funds",
	}
	strayInnerKeys = []string{"note", "name", "text", "sha256", "text", "name", "ID", "mode"}
	strayValues    = literal(`["x", "x", "x", "x", 2, "", 0, true, [], {"a": [null]}, -1.5, 1e999, null]`).Items()
)

// withUnlisted adds a field, at any depth, that is mostly unlisted there.
func (g *generator) withUnlisted(m protocol.Message) protocol.Message {
	value, objects := pick(g.dice, strayValues...), 0
	tree.Walk(m, func(n tree.Node) {
		if _, ok := n.Value.AsObject(); ok {
			objects++
		}
	})
	if objects == 0 || g.percent(35) {
		return withStray(m, pick(g.dice, strayKeys...), value)
	}
	chosen := g.IntN(objects)
	return tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
		o, ok := n.Value.AsObject()
		if ok {
			if chosen--; chosen == -1 {
				return withStray(o, pick(g.dice, strayInnerKeys...), value).Value(), true
			}
		}
		return protocol.Value{}, false
	})
}

func withStray(o protocol.Object, key string, value protocol.Value) protocol.Object {
	if o.Has(key) {
		return o
	}
	return o.With(key, value)
}

// decorate gives any move's message the variety that the run's style asks for.
func (g *generator) decorate(m protocol.Message) protocol.Message {
	switch m.Type() {
	case protocol.TypeDisclosure:
		if g.percent(25) {
			m = m.With("type", protocol.String(protocol.TypeDisclose))
		}
	case protocol.TypeOffer, protocol.TypeOfferSupersede, protocol.TypeEscrowHold:
		if g.percent(g.style.deceive) && !m.Has("deceptive_alt") && !g.config.Profile.Lacks(protocol.FeatureOracle) {
			m = m.With("deceptive_alt", protocol.Bool(!g.percent(20)))
		}
	}
	if g.percent(g.style.respell) {
		m = g.respell(m)
	}
	return m
}
