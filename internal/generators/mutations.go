// This file writes mutations: well-formed terms with one thing changed, which an engine must notice.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// copyTerms returns terms that can be changed without touching the original's lists.
func copyTerms(t protocol.Terms) protocol.Terms {
	t.Checklist, t.Pool, t.Stages = slices.Clone(t.Checklist), slices.Clone(t.Pool), slices.Clone(t.Stages)
	for i := range t.Stages {
		t.Stages[i].Items = slices.Clone(t.Stages[i].Items)
	}
	return t
}

// termMutations each alter one thing and leave the terms well-formed. One that doesn't fit changes nothing.
var termMutations = weighted[func(*generator, *protocol.Terms)]{
	{1, func(g *generator, t *protocol.Terms) { g.addCash(t, 1) }},
	{1, func(g *generator, t *protocol.Terms) { g.addCash(t, -1) }},
	{1, func(g *generator, t *protocol.Terms) { t.Expires = g.offByOne(t.Expires, maxCount) }},
	{1, func(g *generator, t *protocol.Terms) { t.Deadline = g.offByOne(t.Deadline, maxCount) }},
	{1, func(g *generator, t *protocol.Terms) { t.Agent = g.otherName(t.Agent) }},
	{1, func(g *generator, t *protocol.Terms) { t.Checker = g.otherName(t.Checker) }},
	{1, func(g *generator, t *protocol.Terms) { t.Escrow = g.otherName(t.Escrow) }},
	{1, func(_ *generator, t *protocol.Terms) { t.Checker, t.Escrow = t.Escrow, t.Checker }},
	{1, func(_ *generator, t *protocol.Terms) { slices.Reverse(t.Checklist) }},
	{3, (*generator).changeItem},
	{1, (*generator).addItem},
	{1, (*generator).dropItem},
	{1, func(_ *generator, t *protocol.Terms) { t.Stages, t.Pool = nil, nil }},
	{1, func(_ *generator, t *protocol.Terms) {
		slices.Reverse(t.Stages)
		slices.Reverse(t.Pool)
	}},
	{1, func(g *generator, t *protocol.Terms) { g.addCash(t, t.Cash) }},
}

func (g *generator) mutatedTerms(original protocol.Terms) protocol.Terms {
	t := copyTerms(original)
	if (t.Stages != nil || t.Pool != nil) && g.chance(chanceOfChangingShape) {
		g.changeStagesOrPool(&t)
	} else {
		change := termMutations.draw(g.dice)
		change(g, &t)
	}
	return g.maybeImplyQuorum(t)
}

func (g *generator) addCash(t *protocol.Terms, delta int64) {
	t.Cash += delta
	if t.Stages != nil {
		t.Stages[g.IntN(len(t.Stages))].Cash += delta
	}
}

func (g *generator) addItem(t *protocol.Terms) {
	item := g.newItem(g.unusedItemID(t.Checklist))
	t.Checklist = append(t.Checklist, item)
	if t.Stages != nil {
		t.Stages[0].Items = append(t.Stages[0].Items, item.ID)
	}
}

// dropItem renames an only item instead, since a checklist may not be empty.
func (g *generator) dropItem(t *protocol.Terms) {
	switch {
	case t.Stages != nil: // a stage would still name it
	case len(t.Checklist) > 1:
		t.Checklist = t.Checklist[:len(t.Checklist)-1]
	default:
		t.Checklist[0].ID = g.otherName(t.Checklist[0].ID)
	}
}

// offByOne is one more or one less, within 1 to limit.
func (g *generator) offByOne(n, limit int64) int64 {
	if n == limit || n > 1 && g.chance(chanceOfOneLess) {
		return n - 1
	}
	return n + 1
}

func (g *generator) otherName(name string) string {
	if g.chance(chanceOfLookalikeInTerms) {
		return g.lookalike(name)
	}
	return outsider
}

// itemPart is what of an item is to change. If the item lacks that part, the next one that it has changes.
type itemPart int

const (
	itemText itemPart = iota
	itemHash
	itemName
	wholeItem
)

var itemParts = weighted[itemPart]{{2, itemText}, {1, itemHash}, {1, itemName}, {1, wholeItem}}

func (g *generator) changeItem(t *protocol.Terms) {
	item := &t.Checklist[g.IntN(len(t.Checklist))]
	part := itemParts.draw(g.dice)
	switch { // <= falls through to the next part that the item has
	case part <= itemText && item.Text != "":
		item.Text = g.otherName(item.Text)
	case part <= itemHash && item.SHA256 != "":
		item.SHA256 = pick(g.dice, documents...).sha256
	case part <= itemName && item.Name != "":
		item.Name = g.otherName(item.Name)
	default:
		*item = g.newItem(item.ID)
	}
}

func (g *generator) changeStagesOrPool(t *protocol.Terms) {
	if t.Stages != nil {
		change := stageMutations.draw(g.dice)
		change(&t.Stages[0], &t.Stages[len(t.Stages)-1])
		return
	}
	change := poolMutations.draw(g.dice)
	change(g, t)
}

var stageMutations = weighted[func(first, last *protocol.Stage)]{
	{1, func(first, last *protocol.Stage) { first.Items, last.Items = last.Items, first.Items }},
	{1, func(first, last *protocol.Stage) {
		slices.Reverse(first.Items)
		slices.Reverse(last.Items)
	}},
	{2, func(first, last *protocol.Stage) { // the total stays the same
		if first.Cash > 1 {
			moveCash(first, last, 1)
		} else if last.Cash > 1 {
			moveCash(last, first, 1)
		}
	}},
}

func moveCash(from, to *protocol.Stage, cash int64) {
	from.Cash -= cash
	to.Cash += cash
}

var poolMutations = weighted[func(*generator, *protocol.Terms)]{
	{1, func(_ *generator, t *protocol.Terms) { t.Pool = append(t.Pool, outsider) }},
	{1, func(g *generator, t *protocol.Terms) { t.Pool[g.IntN(len(t.Pool))] = outsider }},
	{2, func(g *generator, t *protocol.Terms) { t.Quorum = int(g.offByOne(int64(t.Quorum), int64(len(t.Pool)))) }},
}
