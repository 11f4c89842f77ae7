// This file writes offers that break one rule that spans several fields, and no other.

package generators

import (
	"slices"
	"strconv"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// offerDraft is an offer that is about to be edited.
type offerDraft struct {
	protocol.Terms
	from  string
	patch func(protocol.Message) protocol.Message // for what Terms can't say
}

// draftEdit changes well-formed terms of a shape: it spoils them, or takes them to a limit.
type draftEdit struct {
	shape shape
	apply func(g *generator, t *offerDraft)
}

// unknownItemID is an id that no checklist has.
const unknownItemID = outsider

// termFaults lists a fault as many times as it is to be likelier.
var termFaults = []draftEdit{
	{lump, clashRoles}, {lump, clashRoles}, {lump, clashRoles}, {pool, clashRoles}, {pool, clashRoles}, {pool, clashRoles},
	{lump, nameOracle}, {lump, nameOracle}, {pool, nameOracle},
	{lump, func(_ *generator, t *offerDraft) { t.Checklist = nil }},
	{lump, func(_ *generator, t *offerDraft) { t.Checklist = append(t.Checklist, t.Checklist[0]) }},
	{lump, func(g *generator, t *offerDraft) { t.Checklist = append(t.Checklist, g.newItem(t.Checklist[0].ID)) }},
	{lump, func(g *generator, t *offerDraft) {
		t.set(pick(g.dice, protocol.List(), literal("{}")), "consideration", "stages")
	}},
	{lump, func(_ *generator, t *offerDraft) { t.set(protocol.String("graduated"), "consideration", "mode") }},
	{lump, func(g *generator, t *offerDraft) {
		t.set(pick(g.dice, literal("{}"), literal("[]"), literal("false")), "pool")
	}},

	{graduated, noFurtherFault},
	{graduated, func(g *generator, t *offerDraft) {
		t.set(pick(g.dice, protocol.Value{}, protocol.String("lump")), "consideration", "mode")
	}},
	{graduated, func(g *generator, t *offerDraft) { t.Cash += pick[int64](g.dice, 1, -1) }},
	{graduated, func(_ *generator, t *offerDraft) { t.Stages[0].Cash += wraps32Bits }},
	{graduated, func(g *generator, t *offerDraft) { // the sum is right, but the first stage has 0 or -1
		moveCash(&t.Stages[0], &t.Stages[1], t.Stages[0].Cash+int64(g.zeroOrOne()))
	}},
	{graduated, spoilStageAmounts},
	{graduated, func(g *generator, t *offerDraft) { g.graduate(&t.Terms, 1) }},
	{graduated, func(g *generator, t *offerDraft) { t.Checklist = append(t.Checklist, g.newItem(unknownItemID)) }},
	{graduated, func(g *generator, t *offerDraft) {
		stage := &t.Stages[0]
		stage.Items = append(stage.Items, pick(g.dice, stage.Items[0], t.Stages[1].Items[0], unknownItemID))
	}},
	{graduated, func(g *generator, t *offerDraft) {
		t.Stages[0].Items[0] = pick(g.dice, t.Stages[1].Items[0], unknownItemID)
	}},
	{graduated, func(_ *generator, t *offerDraft) {
		t.Stages[1].Items = slices.Concat(t.Stages[0].Items, t.Stages[1].Items)
		t.Stages[0].Items = nil
	}},
	{graduated, func(_ *generator, t *offerDraft) { t.Pool = []string{t.from, outsider} }},

	{pool, noFurtherFault},
	{pool, func(_ *generator, t *offerDraft) {
		t.Pool = []string{t.from}
		t.Quorum = min(t.Quorum, 1)
	}},
	{pool, func(g *generator, t *offerDraft) { t.Pool = append(t.Pool, pick(g.dice, t.Pool...)) }},
	{pool, func(_ *generator, t *offerDraft) { t.Quorum = len(t.Pool) + 1 }},
	{pool, func(_ *generator, t *offerDraft) { t.set(protocol.Int(0), "pool", "quorum") }},
	{pool, func(_ *generator, t *offerDraft) { t.Pool[slices.Index(t.Pool, t.from)] = outsider }},
}

func (t *offerDraft) set(v protocol.Value, path ...string) {
	t.patch = func(m protocol.Message) protocol.Message { return tree.Set(m, v, path...) }
}

// noFurtherFault leaves the terms alone: stages and pools are malformed in v0.2, and so is a pool in an OfferSupersede.
func noFurtherFault(*generator, *offerDraft) {}

// spoilStageAmounts gives two stages amounts that are no amounts, and still sum right in careless arithmetic.
func spoilStageAmounts(g *generator, t *offerDraft) {
	both := t.Stages[0].Cash + t.Stages[1].Cash
	amounts := pick(g.dice,
		[]string{"0.5", strconv.FormatInt(both-1, 10) + ".5"},
		[]string{"true", strconv.FormatInt(both-1, 10)},
		[]string{"9223372036854775808", strconv.FormatUint(1<<63+uint64(both), 10)})
	t.patch = func(m protocol.Message) protocol.Message {
		return tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
			ofStage := n.Key == "cash_sim" && n.Depth > 1 // the total is at depth 1
			if !ofStage || len(amounts) == 0 {
				return tree.Keep()
			}
			amount := literal(amounts[0])
			amounts = amounts[1:]
			return amount, true
		})
	}
}

// roles points to the sender or another member, the agent, the checker and the escrow.
func (t *offerDraft) roles() [4]*string {
	counterparty := &t.from
	if i := slices.IndexFunc(t.Pool, func(name string) bool { return name != t.from }); i >= 0 {
		counterparty = &t.Pool[i]
	}
	return [...]*string{counterparty, &t.Agent, &t.Checker, &t.Escrow}
}

func clashRoles(g *generator, t *offerDraft) {
	roles := t.roles()
	i := g.IntN(len(roles))
	*roles[i] = *roles[g.otherIndex(i, len(roles))]
}

func nameOracle(g *generator, t *offerDraft) {
	roles := t.roles()
	*pick(g.dice, roles[:]...) = protocol.Oracle
}

func (g *generator) malformedTerms(d *model.Deal) protocol.Message {
	return g.editedOffer(d, pick(g.dice, termFaults...))
}

func (g *generator) editedOffer(d *model.Deal, edit draftEdit) protocol.Message {
	var t offerDraft
	supersedes := g.chance(chanceOfFaultInSupersede) && !g.omits(protocol.FeatureSupersede)
	if supersedes {
		t.from = d.Members[0].Name
	}
	t.from, t.Terms = g.newTerms(t.from, edit.shape)
	if g.allows(edit.shape) || g.chance(chanceOfFaultBesideShape) {
		edit.apply(g, &t)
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
