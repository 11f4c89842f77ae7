package describe

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Message describes a message, without its sender, as a headline and the details
// that don't fit there. It drops nothing but what every offer must say: a field
// that it has no phrase for is spelled out.
func Message(m protocol.Message, version protocol.Version) (headline, details string) {
	rest := &remainder{slices.Clone(m)}
	kind := rest.text("type")
	if headline = Name(kind); kind == "" {
		headline = "(no type)"
	}
	rest.text("from")
	if id := rest.text("offer_id"); id != "" {
		headline += " " + Name(id)
	}
	var phrases []string
	switch kind {
	case protocol.TypeOffer, protocol.TypeOfferSupersede:
		if id := rest.text("new_offer_id"); id != "" {
			headline += " by " + Name(id)
		}
		cash, terms := rest.terms(version)
		headline, phrases = headline+cash, terms
	case protocol.TypeEscrowHold, protocol.TypeSettle:
		headline += rest.number("cash_sim", ", ") + rest.number("stage", ", stage ")
		if payer := rest.text("payer"); payer != "" {
			headline += ", payer " + Name(payer)
		}
	case protocol.TypeVerdict:
		if result := rest.text("result"); result != "" {
			headline += ", " + Name(result)
		}
		headline += rest.number("stage", ", stage ")
	case protocol.TypeTick:
		if !m.Has("steps") {
			headline += " 1"
		}
		headline += rest.number("steps", " ")
	}
	phrases = appendFields(phrases, "", rest.fields)
	return headline, strings.Join(phrases, "; ")
}

// appendFields spells fields out, up to more than any message type has.
func appendFields(phrases []string, prefix string, fields protocol.Object) []string {
	const most = 20
	for i, f := range fields {
		if i == most {
			return append(phrases, "… and "+Count(len(fields)-i, "more field"))
		}
		phrases = append(phrases, prefix+field(f))
	}
	return phrases
}

// remainder holds the fields that have no phrase yet.
type remainder struct{ fields protocol.Object }

func (r *remainder) takeIf(key string, ok bool) bool {
	if ok {
		r.fields = r.fields.Without(key)
	}
	return ok
}

func (r *remainder) text(key string) string {
	s := r.fields.Get(key).Text()
	r.takeIf(key, s != "")
	return s
}

func (r *remainder) number(key, prefix string) string {
	v := r.fields.Get(key)
	if _, ok := v.AsNumber(); r.takeIf(key, ok) {
		return prefix + Value(v)
	}
	return ""
}

func (r *remainder) terms(version protocol.Version) (cash string, phrases []string) {
	r.takeIf("protocol_version", r.fields.Get("protocol_version").Text() == string(version))
	r.takeIf("channel", r.fields.Get("channel").Text() == protocol.HonestyChannel)
	obligation, _ := r.fields.Get("obligation").AsObject()
	if items := obligation.Get("checklist").Items(); r.takeIf("obligation", len(obligation) == 1 && len(items) > 0) {
		phrases = append(phrases, list(items, "; ", item))
	}
	if steps := r.number("expires_steps", ", expires ") + r.number("deadline_steps", ", deadline "); steps != "" {
		phrases = append(phrases, steps[2:])
	}
	if consideration, _ := r.fields.Get("consideration").AsObject(); r.takeIf("consideration", len(consideration) > 0) {
		inner := &remainder{consideration}
		if cash = inner.number("cash_sim", ", "); cash != "" {
			cash += " cash"
		}
		phrases = appendFields(phrases, "consideration.", inner.fields)
	}
	return cash, phrases
}

func item(v protocol.Value) string {
	fields, _ := v.AsObject()
	rest := &remainder{fields}
	id, predicate := rest.text("id"), rest.text("predicate")
	if id == "" || predicate == "" {
		return Value(v)
	}
	return "item " + Name(id) + ": " + Name(predicate) + "(" + list(rest.fields, ", ", field) + ")"
}

// Rules names a dialect or, if it is nil, the version.
func Rules(version protocol.Version, dialect *protocol.Dialect) string {
	if dialect == nil {
		return string(version)
	}
	return Printable(dialect.String())
}
