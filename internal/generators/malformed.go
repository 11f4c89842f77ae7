// This file has the moves that spoil one value of a well-formed message.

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
	wrongTypes = literal(`[null, null, true, false, 0, 1, "", "x", [], {}]`).Items()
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
	return g.spoil(g.wellFormedMessage(d))
}

// wellFormedMessage is one to spoil or respell.
func (g *generator) wellFormedMessage(d *model.Deal) protocol.Message {
	write := wellFormedMessages.draw(g.dice)
	return write(g, d)
}

// wellFormedMessages has each kind about as often as it has fields of its own.
var wellFormedMessages = weighted[writer]{
	{28, (*generator).likelyMessage},
	{20, (*generator).newOffer},
	{20, (*generator).offerWithEveryItemField},
	{8, (*generator).supersede},
	{14, (*generator).disclosureWithEveryField},
	{10, (*generator).messageWithoutDeal},
}

func (g *generator) offerWithEveryItemField(*model.Deal) protocol.Message {
	from, terms := g.newTerms("", lump)
	withEveryField := []string{protocol.ArtifactContains, protocol.ArtifactSHA256}
	if len(g.style.predicates) < len(predicates) {
		withEveryField = g.style.predicates
	}
	terms.Checklist = nil
	for i, predicate := range withEveryField {
		terms.Checklist = append(terms.Checklist, itemFor(plainNames.items[i], &documents[0], predicate))
	}
	return protocol.Offer(g.unusedID(), from, terms)
}

func (g *generator) disclosureWithEveryField(d *model.Deal) protocol.Message {
	return g.disclose(d, disclosure{[]string{"x"}, []protocol.Artifact{{Name: "f", Content: "x"}}})
}

// messageWithoutDeal is of a type that needs no deal.
func (g *generator) messageWithoutDeal(d *model.Deal) protocol.Message {
	return pick(g.dice, g.tickOnce, g.queryDeal, g.outOfChannel)(d)
}

// malformedWithoutDeal names a deal and a participant all the same, which may decide whether its rejection closes the deal.
func (g *generator) malformedWithoutDeal(d *model.Deal) protocol.Message {
	m := g.messageWithoutDeal(d).With("offer_id", protocol.String(d.ID)).With("from", protocol.String(pick(g.dice, d.Participants()...)))
	key := pick(g.dice, "protocol_version", "steps", "agent")
	return m.With(key, pick(g.dice, protocol.Int(0), protocol.String("")))
}

// A message's first nodes are type, offer_id and from. In an OfferSupersede, new_offer_id is the next.
const (
	commonNodes    = 3
	newOfferIDNode = commonNodes
)

// spoil gives one value, at any depth, a wrong type or a bad value.
func (g *generator) spoil(m protocol.Message) protocol.Message {
	if g.chance(chanceOfSpoilingDefaults) {
		m = g.withDefaults(m)
	}
	size := tree.Size(m)
	node := g.IntN(size)
	if node < commonNodes { // most messages have them, so they would come up too often
		node = g.IntN(size)
	}
	if m.Type() == protocol.TypeOfferSupersede && g.chance(chanceOfSpoilingNewOfferID) {
		node = newOfferIDNode // the one field that an Offer lacks
	}
	return tree.MapNth(m, node, func(n tree.Node) protocol.Value {
		wrongType := n.Key != "sha256" && g.chance(chanceOfWrongType) // a hash has many bad values to get through
		if wrongType || g.chance(chanceOfWrongTypeAnywhere) {
			return g.wrongType(n.Value)
		}
		return g.badValue(n)
	})
}

// pickFromEither picks from two lists as if they were one.
func pickFromEither(d dice, fixed []protocol.Value, derived ...protocol.Value) protocol.Value {
	i := d.IntN(len(fixed) + len(derived))
	if i < len(fixed) {
		return fixed[i]
	}
	return derived[i-len(fixed)]
}

func (g *generator) wrongType(v protocol.Value) protocol.Value {
	missing := tree.Removed() // twice, since it is the likeliest fault
	return pickFromEither(g.dice, wrongTypes, missing, protocol.List(v), protocol.String(v.String()), missing)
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
		short := dropLast(text)
		return protocol.String(pick(g.dice, strings.ToUpper(text), short, text+"0", short+"g", text+"\n", short+"\n", "0x"+dropLast(short), short+"\u0661", ""))
	case "type", "result", "mode", "predicate", "channel", "protocol_version":
		return protocol.String(g.badKeyword(text))
	case "text":
		return protocol.String("")
	}
	return protocol.String(pick(g.dice, badNames...))
}

// badKeyword is a keyword misspelled, or a word that means something elsewhere.
func (g *generator) badKeyword(word string) string {
	return pick(g.dice, otherCase(word), strings.ToUpper(word), word+" ", dropLast(word), word+"s", "", protocol.Missing, "constructor")
}

func (g *generator) badNumber(key string, n int64) protocol.Value {
	tooLarge := protocol.Int(maxCount + 1)
	if key == "cash_sim" {
		tooLarge = protocol.Int(maxAmount + 1)
	}
	const aboveAnyLimit = 1 << 40 // and its low 32 bits are 0, so an engine that truncates sees the right number
	digits := strconv.FormatInt(n, 10)
	return pickFromEither(g.dice, badNumbers, tooLarge, tooLarge, protocol.Int(0), protocol.Int(-n),
		literal(digits+".5"), literal(digits+".0001"), protocol.String(digits), protocol.Int(n+aboveAnyLimit))
}

func (g *generator) badList(items []protocol.Value) protocol.Value {
	spoil := listFaults.draw(g.dice)
	return spoil(g.dice, items)
}

var listFaults = weighted[func(dice, []protocol.Value) protocol.Value]{
	{1, func(dice, []protocol.Value) protocol.Value { return protocol.List() }},
	{1, func(_ dice, items []protocol.Value) protocol.Value { return items[0] }},
	{1, func(_ dice, items []protocol.Value) protocol.Value { return protocol.List(items[0]) }},
	{1, func(_ dice, items []protocol.Value) protocol.Value { return listWith(items, items[0]) }},
	{2, func(d dice, items []protocol.Value) protocol.Value { return listWith(items, pick(d, wrongTypes...)) }},
}

func listWith(items []protocol.Value, last protocol.Value) protocol.Value {
	return protocol.List(append(slices.Clone(items), last)...)
}

func (g *generator) unknownType(d *model.Deal) protocol.Message {
	return g.likelyMessage(d).With("type", protocol.String(pick(g.dice, unknownTypes...)))
}

// wrongVersion may come with a second fault, which an engine must not report first.
func (g *generator) wrongVersion(d *model.Deal) protocol.Message {
	m := g.wellFormedMessage(d)
	addFault := faultsBesideVersion.draw(g.dice)
	m = addFault(g, d, m)
	own, other := string(g.dialect.Base), string(g.otherVersion())
	withoutV := strings.TrimPrefix(own, "v")
	return m.With("protocol_version", protocol.String(pick(g.dice, other, other, "", "v1.0", withoutV, own+".1", otherCase(own))))
}

var faultsBesideVersion = weighted[attackOn]{
	{1, func(g *generator, _ *model.Deal, m protocol.Message) protocol.Message { return g.spoil(m) }},
	{1, func(g *generator, d *model.Deal, _ protocol.Message) protocol.Message { return g.unknownType(d) }},
	{3, unchanged},
}

func (g *generator) otherVersion() protocol.Version {
	versions := protocol.Versions()
	next := slices.Index(versions, g.dialect.Base) + 1
	return versions[next%len(versions)]
}
