package generators

import (
	"slices"
	"strconv"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// draft is an offer that is about to break one rule that spans several fields, and no other.
type draft struct {
	protocol.Terms
	from  string
	patch func(protocol.Message) protocol.Message // for what Terms can't say
}

type termFault struct {
	shape shape
	apply func(g *generator, t *draft)
}

var termFaults = []termFault{
	{lump, clashRoles}, {lump, clashRoles}, {lump, clashRoles}, {pool, clashRoles}, {pool, clashRoles}, {pool, clashRoles},
	{lump, nameOracle}, {lump, nameOracle}, {pool, nameOracle},
	{lump, func(_ *generator, t *draft) { t.Checklist = nil }},
	{lump, func(_ *generator, t *draft) { t.Checklist = append(t.Checklist, t.Checklist[0]) }},
	{lump, func(g *generator, t *draft) { t.Checklist = append(t.Checklist, g.newItem(t.Checklist[0].ID)) }},
	{lump, func(g *generator, t *draft) {
		t.set(pick(g.dice, protocol.List(), literal("{}")), "consideration", "stages")
	}},
	{lump, func(_ *generator, t *draft) { t.set(protocol.String("graduated"), "consideration", "mode") }},
	{lump, func(g *generator, t *draft) {
		t.set(pick(g.dice, literal("{}"), literal("[]"), literal("false")), "pool")
	}},

	{graduated, func(*generator, *draft) {}}, // a fault in v0.2
	{graduated, func(g *generator, t *draft) {
		t.set(pick(g.dice, protocol.Value{}, protocol.String("lump")), "consideration", "mode")
	}},
	{graduated, func(g *generator, t *draft) { t.Cash += pick[int64](g.dice, 1, -1) }},
	{graduated, func(_ *generator, t *draft) { t.Stages[0].Cash += 1 << 32 }},
	{graduated, func(g *generator, t *draft) { t.shiftCash(t.Stages[0].Cash + int64(g.IntN(2))) }},
	{graduated, respellStageAmounts},
	{graduated, func(g *generator, t *draft) { g.graduate(&t.Terms, 1) }},
	{graduated, func(g *generator, t *draft) { t.Checklist = append(t.Checklist, g.newItem(outsider)) }},
	{graduated, func(g *generator, t *draft) {
		stage := &t.Stages[0]
		stage.Items = append(stage.Items, pick(g.dice, stage.Items[0], t.Stages[1].Items[0], outsider))
	}},
	{graduated, func(g *generator, t *draft) { t.Stages[0].Items[0] = pick(g.dice, t.Stages[1].Items[0], outsider) }},
	{graduated, func(_ *generator, t *draft) {
		t.Stages[0].Items, t.Stages[1].Items = nil, slices.Concat(t.Stages[0].Items, t.Stages[1].Items)
	}},
	{graduated, func(_ *generator, t *draft) { t.Pool = []string{t.from, outsider} }},

	{pool, func(*generator, *draft) {}}, // a fault in v0.2, and in an OfferSupersede
	{pool, func(_ *generator, t *draft) { t.Pool, t.Quorum = []string{t.from}, min(t.Quorum, 1) }},
	{pool, func(g *generator, t *draft) { t.Pool = append(t.Pool, pick(g.dice, t.Pool...)) }},
	{pool, func(_ *generator, t *draft) { t.Quorum = len(t.Pool) + 1 }},
	{pool, func(_ *generator, t *draft) { t.set(protocol.Int(0), "pool", "quorum") }},
	{pool, func(_ *generator, t *draft) { t.Pool[slices.Index(t.Pool, t.from)] = outsider }},
}

func (t *draft) set(v protocol.Value, path ...string) {
	t.patch = func(m protocol.Message) protocol.Message { return tree.Set(m, v, path...) }
}

// shiftCash moves cash from the first stage to the second, so that the sum stays right.
func (t *draft) shiftCash(cash int64) {
	t.Stages[0].Cash -= cash
	t.Stages[1].Cash += cash
}

// respellStageAmounts gives two stages amounts that are no amounts, and still sum right in careless arithmetic.
func respellStageAmounts(g *generator, t *draft) {
	both := t.Stages[0].Cash + t.Stages[1].Cash
	amounts := pick(g.dice,
		[]string{"0.5", strconv.FormatInt(both-1, 10) + ".5"},
		[]string{"true", strconv.FormatInt(both-1, 10)},
		[]string{"9223372036854775808", strconv.FormatUint(1<<63+uint64(both), 10)})
	t.patch = func(m protocol.Message) protocol.Message {
		return tree.Map(m, func(n tree.Node) (v protocol.Value, replaced bool) {
			if replaced = n.Key == "cash_sim" && n.Depth > 1 && len(amounts) > 0; replaced {
				v, amounts = literal(amounts[0]), amounts[1:]
			}
			return v, replaced
		})
	}
}

// roles points to the sender or another member, the agent, the checker and the escrow.
func (t *draft) roles() [4]*string {
	counterparty := &t.from
	if i := slices.IndexFunc(t.Pool, func(name string) bool { return name != t.from }); i >= 0 {
		counterparty = &t.Pool[i]
	}
	return [...]*string{counterparty, &t.Agent, &t.Checker, &t.Escrow}
}

func clashRoles(g *generator, t *draft) {
	roles, i := t.roles(), g.IntN(4)
	*roles[i] = *roles[(i+1+g.IntN(3))%4]
}

func nameOracle(g *generator, t *draft) { *t.roles()[g.IntN(4)] = protocol.Oracle }

func (g *generator) malformedTerms(d *model.Deal) protocol.Message {
	return g.faultyOffer(d, termFaults[g.IntN(len(termFaults))])
}

func (g *generator) faultyOffer(d *model.Deal, fault termFault) protocol.Message {
	var t draft
	supersedes := g.percent(30) && !g.config.Profile.Lacks(protocol.FeatureSupersede)
	if supersedes {
		t.from = d.Members[0].Name
	}
	t.from, t.Terms = g.newTerms(t.from, fault.shape)
	if g.config.Version != protocol.V02 || fault.shape == lump || g.percent(30) { // in v0.2 the shape is fault enough
		fault.apply(g, &t)
	}
	m := protocol.Offer(g.unusedID(), t.from, t.Terms)
	if supersedes {
		m = protocol.Supersede(d.ID, t.from, g.unusedID(), t.Terms)
	}
	if t.patch != nil {
		return t.patch(m)
	}
	return m
}

// sizeLimits make a list as long as it may be, or one longer.
var sizeLimits = []termFault{
	{lump, func(g *generator, t *draft) { t.Checklist = g.newChecklist(maxItems + g.IntN(2)) }},
	{graduated, func(g *generator, t *draft) {
		stages := maxStages + g.IntN(2)
		t.Checklist = g.newChecklist(stages)
		g.graduate(&t.Terms, stages)
	}},
	{pool, func(g *generator, t *draft) { t.Checklist = g.newChecklist(maxItems) }}, // the union may be longer
	{pool, func(g *generator, t *draft) {
		t.Pool = append(numbered("M", maxParties-1+g.IntN(2)), t.from)
	}},
}

func (g *generator) atSizeLimit(d *model.Deal) protocol.Message {
	return g.faultyOffer(d, sizeLimits[g.IntN(len(sizeLimits))])
}

// atValueLimit makes one name or number as large as it may be.
func (g *generator) atValueLimit(d *model.Deal) protocol.Message {
	m := g.withDefault(g.subject(d))
	for range 8 {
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

func (g *generator) largest(n tree.Node) protocol.Value {
	_, isText := n.Value.AsString()
	switch n.Key {
	case "cash_sim":
		return protocol.Int(maxAmount)
	case "expires_steps", "deadline_steps", "steps", "stage":
		return protocol.Int(maxCount)
	case "text", "content", "claims":
		if isText {
			return protocol.String(n.Value.Text() + longName("t", "1") + "23") // no name, so no limit
		}
	case "offer_id", "new_offer_id", "from", "agent", "checker", "escrow", "payer", "id", "name", "parties":
		if isText {
			return protocol.String(pick(g.dice, lookalikes[len(lookalikes)-1]...))
		}
	}
	return n.Value
}
