package generators

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// literal returns a value that is spelled exactly so.
func literal(text string) protocol.Value {
	v, err := protocol.ParseValue([]byte(text))
	if err != nil {
		panic("generators: " + text + ": " + err.Error())
	}
	return v
}

var (
	wrongTypes = append(literal(`[null, null, true, false, 0, 1, "", "x", [], {}]`).Items(), protocol.Value{})
	badNumbers = literal(`[0, -1, 0.5, -0, 1e999, 1e-999, 1e19, 9223372036854775808, 18446744073709551617, true]`).Items()
	badNames   = []string{
		"", strings.Repeat("a", maxNameBytes+1), strings.Repeat("\u00e9", maxNameBytes/2+1),
		strings.Repeat("a", maxNameBytes-1) + "\u00e9", strings.Repeat("\U0001F600", maxNameBytes/4+1),
	}
	// Init is not among them: it would reset the target.
	unknownTypes = []string{"BreachNotice", "Closed", "Transfer", "Audit", "Cancel", "Hold", "", "constructor"}
)

// malformedField spoils one value, at any depth, of a message of any type.
func (g *generator) malformedField(d *model.Deal) protocol.Message {
	return g.corrupt(g.subject(d))
}

// subject is a well-formed message to spoil or respell. Each kind comes up about as often as it has fields of its own.
func (g *generator) subject(d *model.Deal) protocol.Message {
	switch g.weighted(28, 20, 20, 8, 14, 10) {
	case 0:
		return g.likelyMessage(d)
	case 1:
		return g.newOffer(d)
	case 2:
		from, terms := g.newTerms("", lump)
		terms.Checklist = []protocol.Item{itemFor("i1", &documents[0], 2), itemFor("i2", &documents[0], 3)} // every field of an item
		return protocol.Offer(g.unusedID(), from, terms)
	case 3:
		return g.supersede(d)
	case 4:
		return protocol.Disclose(d.ID, d.Terms.Agent, []string{"x"}, []protocol.Artifact{{Name: "f", Content: "x"}})
	}
	return g.aside(d)
}

// aside is a message of a type that goes to no deal.
func (g *generator) aside(d *model.Deal) protocol.Message {
	return pick(g.dice, g.tickOnce, g.queryDeal, g.outOfChannel)(d)
}

// malformedAside names a deal and a participant all the same, which in v0.2 decides whether its rejection closes the deal.
func (g *generator) malformedAside(d *model.Deal) protocol.Message {
	m := g.aside(d).With("offer_id", protocol.String(d.ID)).With("from", protocol.String(pick(g.dice, d.Participants()...)))
	key := pick(g.dice, "protocol_version", "steps", "agent")
	return m.With(key, pick(g.dice, protocol.Int(0), protocol.String("")))
}

func (g *generator) corrupt(m protocol.Message) protocol.Message {
	if g.percent(45) {
		m = g.withDefault(m)
	}
	size := tree.Size(m)
	node := g.IntN(size)
	if node < 3 { // type, offer_id and from are in most messages, so they would come up too often
		node = g.IntN(size)
	}
	if m.Type() == protocol.TypeOfferSupersede && g.percent(35) {
		node = 3 // new_offer_id, the one field that an Offer lacks
	}
	return tree.MapNth(m, node, func(n tree.Node) protocol.Value {
		if n.Key != "sha256" && g.percent(40) || g.percent(5) {
			return g.wrongType(n.Value)
		}
		return g.badValue(n)
	})
}

func (g *generator) wrongType(v protocol.Value) protocol.Value {
	switch i := g.IntN(len(wrongTypes) + 3); i - len(wrongTypes) {
	case 0:
		return protocol.List(v)
	case 1:
		return protocol.String(v.String())
	case 2:
		return protocol.Value{} // once more, since a missing field is the likeliest fault
	default:
		return wrongTypes[i]
	}
}

// badValue keeps the value's type and breaks its rule.
func (g *generator) badValue(n tree.Node) protocol.Value {
	if number, ok := n.Value.AsInt(); ok {
		return g.badNumber(n.Key, number)
	}
	if items := n.Value.Items(); len(items) > 0 {
		return g.badList(items)
	}
	text, ok := n.Value.AsString()
	if !ok {
		return g.wrongType(n.Value)
	}
	switch n.Key {
	case "sha256":
		short := chop(text)
		return protocol.String(pick(g.dice, strings.ToUpper(text), short, text+"0", short+"g", text+"\n", short+"\n", "0x"+chop(short), short+"\u0661", ""))
	case "type", "result", "mode", "predicate", "channel", "protocol_version":
		return protocol.String(g.badKeyword(text))
	case "text":
		return protocol.String("")
	}
	return protocol.String(pick(g.dice, badNames...))
}

// badKeyword is a keyword misspelled, or a word that means something elsewhere.
func (g *generator) badKeyword(word string) string {
	return pick(g.dice, otherCase(word), strings.ToUpper(word), word+" ", chop(word), word+"s", "", protocol.Missing, "constructor")
}

func (g *generator) badNumber(key string, n int64) protocol.Value {
	limit, digits := int64(maxCount), strconv.FormatInt(n, 10)
	if key == "cash_sim" {
		limit = maxAmount
	}
	switch i := g.IntN(len(badNumbers) + 8); i - len(badNumbers) {
	case 0, 1:
		return protocol.Int(limit + 1)
	case 2:
		return protocol.Int(0)
	case 3:
		return protocol.Int(-n)
	case 4:
		return literal(digits + ".5")
	case 5:
		return literal(digits + ".0001")
	case 6:
		return protocol.String(digits)
	case 7:
		return protocol.Int(n + 1<<40)
	default:
		return badNumbers[i]
	}
}

func (g *generator) badList(items []protocol.Value) protocol.Value {
	switch g.IntN(6) {
	case 0:
		return protocol.List()
	case 1:
		return items[0]
	case 2:
		return protocol.List(items[0])
	case 3:
		return protocol.List(append(slices.Clone(items), items[0])...)
	}
	return protocol.List(append(slices.Clone(items), wrongTypes[g.IntN(len(wrongTypes)-1)])...)
}

func (g *generator) unknownType(d *model.Deal) protocol.Message {
	return g.likelyMessage(d).With("type", protocol.String(pick(g.dice, unknownTypes...)))
}

func (g *generator) wrongVersion(d *model.Deal) protocol.Message {
	m := g.subject(d)
	switch g.IntN(5) {
	case 0:
		m = g.corrupt(m)
	case 1:
		m = g.unknownType(d)
	}
	own, other := string(g.config.Version), string(protocol.V02)
	if own == other {
		other = string(protocol.V03)
	}
	return m.With("protocol_version", protocol.String(pick(g.dice, other, other, "", "v1.0", own[1:], own+".1", otherCase(own))))
}
