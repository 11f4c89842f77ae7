// This file draws well-formed terms.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

type shape int

const (
	lump shape = iota
	graduated
	pool
	shapeCount
)

var shapeFeatures = [shapeCount]protocol.Feature{graduated: protocol.FeatureGraduated, pool: protocol.FeaturePool}

func (g *generator) anyShape() shape { return shape(g.weightedIndex(g.style.shapeWeights[:])) }

// newTerms draws well-formed terms, and the counterparty that offers them unless one is given.
func (g *generator) newTerms(from string, s shape) (string, protocol.Terms) {
	if from == "" {
		from = g.nextPayer()
	}
	t := protocol.Terms{Version: g.dialect.Base, Cash: g.amount(), Expires: g.stepCount(), Deadline: g.stepCount()}
	taken := append(make([]string, 0, 8), from) // a constant capacity keeps it off the heap
	if s == pool {
		for range stagesOrMembers.draw(g.dice) - 1 {
			taken = append(taken, g.pickParty(g.style.names.payers, taken))
		}
		t.Pool = slices.Clone(taken)
		senderAt := g.IntN(len(t.Pool))
		t.Pool[0], t.Pool[senderAt] = t.Pool[senderAt], t.Pool[0]
		t.Quorum = g.between(0, len(t.Pool)) // 0 leaves it out
		if g.dialect.PoolOffers == protocol.PoolOffersSplit && g.chance(chanceOfCashForEachMember) {
			t.Cash = min(t.Cash+int64(len(t.Pool)-1), maxAmount)
		}
	}
	t.Agent = g.pickParty(g.style.names.agents, taken)
	t.Checker = g.pickParty(g.style.names.checkers, append(taken, t.Agent))
	t.Escrow = g.pickParty(g.style.names.escrows, append(taken, t.Agent, t.Checker))
	extraItems := g.between(0, g.style.extraItems)
	if s == graduated {
		stages := stagesOrMembers.draw(g.dice)
		t.Checklist = g.newChecklist(stages + itemsBeyondStage.draw(g.dice) + extraItems)
		g.graduate(&t, stages)
	} else {
		t.Checklist = g.newChecklist(itemsInOneStage.draw(g.dice) + extraItems)
	}
	return from, t
}

func (g *generator) nextPayer() string {
	if g.style.names.payersAlternate {
		return g.style.names.payers[(len(g.plans)+1)%2]
	}
	return g.pickParty(g.style.names.payers, nil)
}

func (g *generator) amount() int64 { return g.style.cashUnit * unitsOfCash.draw(g.dice) }

func (g *generator) stepCount() int64 {
	if g.style.mostSteps == maxCount {
		return pick(g.dice, hugeStepCounts...)
	}
	return int64(g.between(1, int(g.style.mostSteps)))
}

// graduate splits the terms' checklist over stages, and makes the total their sum.
func (g *generator) graduate(t *protocol.Terms, stages int) {
	t.Stages = make([]protocol.Stage, stages)
	t.Cash = 0
	for i := range t.Stages {
		t.Stages[i].Cash = min(g.amount(), maxAmount/int64(stages))
		t.Cash += t.Stages[i].Cash
	}
	first := g.IntN(stages) // so that the stages need not follow the checklist's order
	for i, item := range t.Checklist {
		stage := &t.Stages[(first+i)%stages]
		stage.Items = append(stage.Items, item.ID)
	}
}

func (g *generator) newChecklist(n int) []protocol.Item {
	checklist := make([]protocol.Item, n)
	for i := range checklist {
		checklist[i] = g.newItem(nthName(g.style.names.items, "i", i))
	}
	return checklist
}

// mostSharedItems keeps a join short when the deal's checklist is long.
const mostSharedItems = 4

// joiningTerms are a pool member's own: the shared terms, its cash, and items old and new.
func (g *generator) joiningTerms(d *model.Deal) protocol.Terms {
	t := *d.Terms
	t.Cash = g.amount()
	t.Checklist = nil
	for _, item := range firstOf(d.Checklist, mostSharedItems) {
		if g.chance(chanceOfSharingItem) {
			t.Checklist = append(t.Checklist, item)
		}
	}
	if len(t.Checklist) == 0 || g.chance(chanceOfOwnItem) {
		t.Checklist = append(t.Checklist, g.newItem(g.unusedItemID(d.Checklist)))
	}
	return g.maybeImplyQuorum(t)
}

func (g *generator) unusedItemID(checklist []protocol.Item) string {
	for i := len(checklist); ; i++ {
		id := nthName(g.style.names.items, "i", i)
		if !slices.ContainsFunc(checklist, func(item protocol.Item) bool { return item.ID == id }) {
			return id
		}
	}
}

// maybeImplyQuorum sometimes leaves a quorum to its default.
func (g *generator) maybeImplyQuorum(t protocol.Terms) protocol.Terms {
	if t.Quorum == len(t.Pool) && g.chance(chanceOfImpliedQuorum) {
		t.Quorum = 0
	}
	return t
}
