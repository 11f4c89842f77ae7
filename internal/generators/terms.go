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
)

func (g *generator) anyShape() shape { return shape(g.weighted(g.style.shapes[:]...)) }

// newTerms draws well-formed terms, and the counterparty that offers them unless one is given.
func (g *generator) newTerms(from string, s shape) (string, protocol.Terms) {
	c := &g.style.cast
	if from == "" && c.alternating {
		from = c.payers[(len(g.plans)+1)%2]
	} else if from == "" {
		from = g.party(c.payers, nil)
	}
	t := protocol.Terms{Version: g.config.Version, Cash: g.amount(), Expires: g.steps(), Deadline: g.steps()}
	taken := append(make([]string, 0, 8), from)
	if s == pool {
		for range g.size() - 1 {
			taken = append(taken, g.party(c.payers, taken))
		}
		t.Pool = slices.Clone(taken)
		sender := g.IntN(len(t.Pool))
		t.Pool[0], t.Pool[sender] = t.Pool[sender], t.Pool[0]
		t.Quorum = g.IntN(len(t.Pool) + 1)
	}
	t.Agent = g.party(c.agents, taken)
	t.Checker = g.party(c.checkers, append(taken, t.Agent))
	t.Escrow = g.party(c.escrows, append(taken, t.Agent, t.Checker))
	extra := g.IntN(g.style.extraItems + 1)
	if s == graduated {
		stages := g.size()
		t.Checklist = g.newChecklist(stages + g.weighted(6, 3, 1) + extra)
		g.graduate(&t, stages)
	} else {
		t.Checklist = g.newChecklist(1 + g.weighted(5, 3, 2) + extra)
	}
	return from, t
}

// size is how many stages or members a deal has.
func (g *generator) size() int { return [...]int{2, 3, 4, 5, 11}[g.weighted(45, 42, 9, 3, 1)] }

func (g *generator) amount() int64 { return g.style.unit * int64(1+g.weighted(3, 3, 2, 2)) }

func (g *generator) steps() int64 {
	if pace := g.style.pace; pace < maxCount {
		return int64(g.between(1, int(pace)))
	}
	return pick[int64](g.dice, maxCount, maxCount-1, 1<<16, 1<<15, 300)
}

// graduate splits the terms' checklist over stages, and makes the total their sum.
func (g *generator) graduate(t *protocol.Terms, stages int) {
	t.Stages, t.Cash = make([]protocol.Stage, stages), 0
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
		checklist[i] = g.newItem(nth(g.style.cast.items, "i", i))
	}
	return checklist
}

// joiningTerms are a pool member's own: the shared terms, its cash, and items old and new.
func (g *generator) joiningTerms(d *model.Deal) protocol.Terms {
	t := *d.Terms
	t.Cash, t.Checklist = g.amount(), nil
	for _, item := range d.Checklist[:min(len(d.Checklist), 4)] {
		if g.percent(45) {
			t.Checklist = append(t.Checklist, item)
		}
	}
	if len(t.Checklist) == 0 || g.percent(40) {
		t.Checklist = append(t.Checklist, g.newItem(g.unusedItemID(d.Checklist)))
	}
	return g.impliedQuorum(t)
}

func (g *generator) unusedItemID(checklist []protocol.Item) string {
	for i := len(checklist); ; i++ {
		id := nth(g.style.cast.items, "i", i)
		if !slices.ContainsFunc(checklist, func(item protocol.Item) bool { return item.ID == id }) {
			return id
		}
	}
}

// impliedQuorum sometimes leaves a quorum to its default.
func (g *generator) impliedQuorum(t protocol.Terms) protocol.Terms {
	if t.Quorum == len(t.Pool) && g.percent(50) {
		t.Quorum = 0
	}
	return t
}

// copyTerms returns terms that can be changed without touching the original's lists.
func copyTerms(t protocol.Terms) protocol.Terms {
	t.Checklist, t.Pool, t.Stages = slices.Clone(t.Checklist), slices.Clone(t.Pool), slices.Clone(t.Stages)
	for i := range t.Stages {
		t.Stages[i].Items = slices.Clone(t.Stages[i].Items)
	}
	return t
}

// termChanges each alter one thing and leave the terms well-formed. One that doesn't fit changes nothing.
var termChanges = []func(g *generator, t *protocol.Terms){
	func(g *generator, t *protocol.Terms) { g.addCash(t, 1) },
	func(g *generator, t *protocol.Terms) { g.addCash(t, -1) },
	func(g *generator, t *protocol.Terms) { t.Expires = g.nearby(t.Expires, maxCount) },
	func(g *generator, t *protocol.Terms) { t.Deadline = g.nearby(t.Deadline, maxCount) },
	func(g *generator, t *protocol.Terms) { t.Agent = g.otherName(t.Agent) },
	func(g *generator, t *protocol.Terms) { t.Checker = g.otherName(t.Checker) },
	func(g *generator, t *protocol.Terms) { t.Escrow = g.otherName(t.Escrow) },
	func(_ *generator, t *protocol.Terms) { t.Checker, t.Escrow = t.Escrow, t.Checker },
	func(_ *generator, t *protocol.Terms) { slices.Reverse(t.Checklist) },
	(*generator).changeItem,
	(*generator).changeItem,
	(*generator).changeItem,
	func(g *generator, t *protocol.Terms) {
		item := g.newItem(g.unusedItemID(t.Checklist))
		if t.Checklist = append(t.Checklist, item); t.Stages != nil {
			t.Stages[0].Items = append(t.Stages[0].Items, item.ID)
		}
	},
	func(g *generator, t *protocol.Terms) {
		if t.Stages == nil && len(t.Checklist) > 1 {
			t.Checklist = t.Checklist[:len(t.Checklist)-1]
		} else if t.Stages == nil {
			t.Checklist[0].ID = g.otherName(t.Checklist[0].ID)
		}
	},
	func(_ *generator, t *protocol.Terms) { t.Stages, t.Pool = nil, nil },
	func(_ *generator, t *protocol.Terms) { slices.Reverse(t.Stages); slices.Reverse(t.Pool) },
	func(g *generator, t *protocol.Terms) { g.addCash(t, t.Cash) },
}

func (g *generator) changedTerms(original protocol.Terms) protocol.Terms {
	t := copyTerms(original)
	if (t.Stages != nil || t.Pool != nil) && g.percent(40) {
		g.changeStagesOrPool(&t)
	} else {
		pick(g.dice, termChanges...)(g, &t)
	}
	return g.impliedQuorum(t)
}

func (g *generator) addCash(t *protocol.Terms, delta int64) {
	if t.Cash += delta; t.Stages != nil {
		t.Stages[g.IntN(len(t.Stages))].Cash += delta
	}
}

// nearby is one more or one less, within 1 to limit.
func (g *generator) nearby(n, limit int64) int64 {
	if n == limit || n > 1 && g.percent(50) {
		return n - 1
	}
	return n + 1
}

func (g *generator) otherName(name string) string {
	if g.percent(30) {
		return g.lookalike(name)
	}
	return outsider
}

func (g *generator) changeItem(t *protocol.Terms) {
	item := &t.Checklist[g.IntN(len(t.Checklist))]
	switch change := g.IntN(5); {
	case change < 2 && item.Text != "":
		item.Text = g.otherName(item.Text)
	case change < 3 && item.SHA256 != "":
		item.SHA256 = pick(g.dice, documents...).sha256
	case change < 4 && item.Name != "":
		item.Name = g.otherName(item.Name)
	default:
		*item = g.newItem(item.ID)
	}
}

func (g *generator) changeStagesOrPool(t *protocol.Terms) {
	switch change := g.IntN(4); {
	case t.Stages != nil:
		a, b := &t.Stages[0], &t.Stages[len(t.Stages)-1]
		switch change {
		case 0:
			a.Items, b.Items = b.Items, a.Items
		case 1:
			slices.Reverse(a.Items)
			slices.Reverse(b.Items)
		default:
			if a.Cash == 1 {
				a, b = b, a
			}
			a.Cash, b.Cash = max(1, a.Cash-1), b.Cash+min(1, a.Cash-1)
		}
	case change == 0:
		t.Pool = append(t.Pool, outsider)
	case change == 1:
		t.Pool[g.IntN(len(t.Pool))] = outsider
	default:
		t.Quorum = int(g.nearby(int64(t.Quorum), int64(len(t.Pool))))
	}
}
