// This file has the moves that take a list, a name or a number to the limit of what is well-formed.

package generators

import (
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// sizeLimits make a list as long as it may be, or one longer.
var sizeLimits = []draftEdit{
	{lump, func(g *generator, t *offerDraft) { t.Checklist = g.newChecklist(model.MaxItems + g.zeroOrOne()) }},
	{graduated, func(g *generator, t *offerDraft) {
		stages := model.MaxStages + g.zeroOrOne()
		t.Checklist = g.newChecklist(stages)
		g.graduate(&t.Terms, stages)
	}},
	{pool, func(g *generator, t *offerDraft) { t.Checklist = g.newChecklist(model.MaxItems) }}, // the union may be longer
	{pool, func(g *generator, t *offerDraft) {
		t.Pool = append(numbered("M", model.MaxParties-1+g.zeroOrOne()), t.from)
	}},
}

func (g *generator) atSizeLimit(d *model.Deal) protocol.Message {
	return g.editedOffer(d, pick(g.dice, sizeLimits...))
}

// valuesToTry is how many values may turn out to have no limit before atValueLimit gives up.
const valuesToTry = 8

// atValueLimit makes one name or number as large as it may be.
func (g *generator) atValueLimit(d *model.Deal) protocol.Message {
	m := g.withDefaults(g.wellFormedMessage(d))
	for range valuesToTry {
		changed := false
		larger := tree.MapNth(m, g.IntN(tree.Size(m)), func(n tree.Node) protocol.Value {
			v := g.largest(n)
			changed = !v.Equal(n.Value)
			return v
		})
		if changed {
			return larger
		}
	}
	return nil
}

var longerThanAName = longName("t", "1") + "23"

func (g *generator) largest(n tree.Node) protocol.Value {
	_, isText := n.Value.AsString()
	switch n.Key {
	case "cash_sim":
		return protocol.Int(maxAmount)
	case "expires_steps", "deadline_steps", "steps", "stage":
		return protocol.Int(maxCount)
	case "text", "content", "claims":
		if isText {
			return protocol.String(n.Value.Text() + longerThanAName) // a text has no limit
		}
	case "offer_id", "new_offer_id", "from", "agent", "checker", "escrow", "payer", "id", "name", "parties":
		if isText {
			return protocol.String(pick(g.dice, longestNames...))
		}
	}
	return n.Value
}
