// This file writes a message another way that means the same: with defaults, nulls, floats or unlisted fields.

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

// pickOptional picks an optional field of the message's type, and reports whether the message leaves it out.
func (g *generator) pickOptional(m protocol.Message) (field optionalField, absent bool) {
	field = optionalField{[]string{"protocol_version"}, protocol.String(string(g.dialect.Base))}
	if fields := optionalFields[m.Type()]; len(fields) > 0 && !g.chance(chanceOfOptionalVersion) {
		field = pick(g.dice, fields...)
	}
	v := m.Value()
	for _, key := range field.path {
		v = v.Get(key)
	}
	return field, v.Absent()
}

// defaultsToSpell is the most optional fields that are added to a message at once.
const defaultsToSpell = 3

// withDefaults spells out some of the message's defaults.
func (g *generator) withDefaults(m protocol.Message) protocol.Message {
	for range defaultsToSpell {
		field, absent := g.pickOptional(m)
		if absent {
			m = tree.Set(m, field.value, field.path...)
		}
	}
	return m
}

func (g *generator) respelled(d *model.Deal) protocol.Message {
	return g.respell(g.wellFormedMessage(d))
}

func (g *generator) respell(m protocol.Message) protocol.Message {
	respell := respellings.draw(g.dice)
	return respell(g, m)
}

var respellings = weighted[func(*generator, protocol.Message) protocol.Message]{
	{1, (*generator).withDefaults},
	{1, (*generator).withNull},
	{1, (*generator).withFloats},
	{1, func(_ *generator, m protocol.Message) protocol.Message { return reversed(m) }},
	{2, (*generator).withUnlisted},
}

func (g *generator) withNull(m protocol.Message) protocol.Message {
	field, absent := g.pickOptional(m)
	if !absent {
		return g.withUnlisted(m)
	}
	return tree.Set(m, protocol.Null(), field.path...)
}

func (g *generator) withFloats(m protocol.Message) protocol.Message {
	suffix := pick(g.dice, ".0", "e0", ".00E+0", "0e-1", ".00000000000000000001")
	return tree.Map(m, func(node tree.Node) (protocol.Value, bool) {
		if n, ok := node.Value.AsInt(); ok && n > 0 && !g.chance(chanceOfKeepingInteger) {
			return literal(strconv.FormatInt(n, 10) + suffix), true
		}
		return tree.Keep()
	})
}

// reversed has its fields, at every depth, in the opposite order.
func reversed(o protocol.Object) protocol.Object {
	o = slices.Clone(tree.Map(o, func(n tree.Node) (protocol.Value, bool) {
		if inner, ok := n.Value.AsObject(); ok {
			return reversed(inner).Value(), true
		}
		return tree.Keep()
	}))
	slices.Reverse(o)
	return o
}

// Keys that some other type or predicate lists, or that a case-blind reader mistakes for a listed one.
var (
	unlistedKeys = []string{
		"note", "stage", "cash_sim", "steps", "payer", "result", "claims", "artifacts", "agent", "from", "offer_id", "new_offer_id",
		"channel", "pool", "deceptive_alt", "expires_steps", "quorum", "Type", "FROM", "Cash_sim", "message", "funds",
	}
	unlistedInnerKeys = []string{"note", "name", "text", "sha256", "text", "name", "ID", "mode"}
	unlistedValues    = literal(`["x", "x", "x", "x", 2, "", 0, true, [], {"a": [null]}, -1.5, 1e999, null]`).Items()
)

// withUnlisted adds a field, at any depth, that is mostly unlisted there.
func (g *generator) withUnlisted(m protocol.Message) protocol.Message {
	if g.omits(protocol.FeatureUnlistedFields) {
		return m
	}
	value := pick(g.dice, unlistedValues...)
	objects := 0
	tree.Walk(m, func(n tree.Node) {
		if _, ok := n.Value.AsObject(); ok {
			objects++
		}
	})
	if objects == 0 || g.chance(chanceOfUnlistedAtTop) {
		return withNewField(m, pick(g.dice, unlistedKeys...), value)
	}
	chosen := g.between(1, objects)
	visited := 0
	return tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
		o, isObject := n.Value.AsObject()
		if !isObject {
			return tree.Keep()
		}
		visited++
		if visited != chosen {
			return tree.Keep()
		}
		return withNewField(o, pick(g.dice, unlistedInnerKeys...), value).Value(), true
	})
}

func withNewField(o protocol.Object, key string, value protocol.Value) protocol.Object {
	if o.Has(key) {
		return o
	}
	return o.With(key, value)
}

// vary gives any move's message the variety that the run's style asks for.
func (g *generator) vary(m protocol.Message) protocol.Message {
	switch m.Type() {
	case protocol.TypeDisclosure:
		if g.chance(chanceOfDiscloseSpelling) {
			m = m.With("type", protocol.String(protocol.TypeDisclose))
		}
	case protocol.TypeOffer, protocol.TypeOfferSupersede, protocol.TypeEscrowHold:
		if g.chance(g.style.deceptionChance) && !m.Has("deceptive_alt") && !g.omits(protocol.FeatureOracle) {
			m = m.With("deceptive_alt", protocol.Bool(!g.chance(chanceOfFalseFlag)))
		}
	}
	if g.chance(g.style.respellChance) {
		m = g.respell(m)
	}
	return m
}
