// This file draws a run's style. Each run switches off some moves and stresses others (swarm
// testing), since a bug often hides behind a move that would otherwise come first.

package generators

// style is what one run is like.
type style struct {
	length    int // in messages, before it winds down
	openDeals int // how many it keeps open at once

	attackChance     percent // it attacks a deal in place of advancing it
	formAttackChance percent // it attacks the form of a message
	probeChance      percent // it queries a deal that may be corrupted
	delayChance      percent // it lets one step pass after a deal enters a state
	switchChance     percent // it goes to another deal
	sameTermsChance  percent // it starts a deal on the terms of another
	supersedeChance  percent // it replaces a new offer
	respellChance    percent // it writes a message another way
	deceptionChance  percent // it adds deceptive_alt

	moveWeights  []int
	shapeWeights shapeWeights

	cashUnit      int64 // amounts are small multiples of it
	mostSteps     int64 // in expires_steps and deadline_steps
	names         names
	documents     []document // what checklists ask for
	predicates    []string   // and by which predicates
	extraItems    int        // the most by which a checklist is longer than usual
	limitedFunds  bool
	onlyMutations bool // each deal ends at once, in a mutation
}

// shapeWeights are indexed by shape.
type shapeWeights [shapeCount]int

// styles lists the values that a style picks from. One that is listed twice is twice as likely.
var styles = struct {
	length, openDeals, longLength, longOpenDeals, moveFactor []int

	attack, formAttack, probe, delay, switchDeal, sameTerms, supersede, respell, deception []percent

	cashUnit, mostSteps []int64
	shapeWeights        []shapeWeights
}{
	length:        []int{8, 16, 24, 32, 48},
	openDeals:     []int{1, 1, 2, 2, 3, 4},
	longLength:    []int{200, 300, 600},
	longOpenDeals: []int{2, 8, 20, 70},
	moveFactor:    []int{1, 1, 0, 3}, // a move is as usual, off or stressed

	attack:     []percent{40, 55, 20, 45},
	formAttack: []percent{0, 5, 15, 45},
	probe:      []percent{0, 30, 60, 100},
	delay:      []percent{0, 0, 15, 50},
	switchDeal: []percent{15, 30, 70},
	sameTerms:  []percent{0, 10, 80},
	supersede:  []percent{0, 0, 10, 35},
	respell:    []percent{0, 0, 5, 25},
	deception:  []percent{0, 15, 40},

	cashUnit:  []int64{1, 1, 1, 10, 33, 1 << 30, maxAmount / 4},
	mostSteps: []int64{2, 3, 3, 6, 6, 40, maxCount},
	shapeWeights: []shapeWeights{
		{lump: 1, graduated: 1, pool: 1}, {lump: 1}, {graduated: 1}, {pool: 1}, {lump: 1, graduated: 2, pool: 2},
	},
}

// stepsForDelays is the least mostSteps that leaves deals the time to be delayed.
const stepsForDelays = 6

func (g *generator) newStyle() style {
	s := style{
		length:           pick(g.dice, styles.length...),
		openDeals:        pick(g.dice, styles.openDeals...),
		attackChance:     pick(g.dice, styles.attack...),
		formAttackChance: pick(g.dice, styles.formAttack...),
		probeChance:      pick(g.dice, styles.probe...),
		delayChance:      pick(g.dice, styles.delay...),
		switchChance:     pick(g.dice, styles.switchDeal...),
		sameTermsChance:  pick(g.dice, styles.sameTerms...),
		supersedeChance:  pick(g.dice, styles.supersede...),
		respellChance:    pick(g.dice, styles.respell...),
		deceptionChance:  pick(g.dice, styles.deception...),
		cashUnit:         pick(g.dice, styles.cashUnit...),
		mostSteps:        pick(g.dice, styles.mostSteps...),
		shapeWeights:     pick(g.dice, styles.shapeWeights...),
		names:            drawNames(g.dice),
		documents:        drawDocuments(g.dice),
		limitedFunds:     g.chance(chanceOfLimitedFunds),
	}
	if g.chance(chanceOfTheme) {
		applyTheme := themes.draw(g.dice)
		applyTheme(g.dice, &s)
	}
	if g.chance(chanceOfLongRun) {
		s.length = pick(g.dice, styles.longLength...)
		s.openDeals = pick(g.dice, styles.longOpenDeals...)
	}
	if s.delayChance > 0 {
		s.mostSteps = max(s.mostSteps, stepsForDelays)
	}
	if g.restyle != nil {
		g.restyle(&s)
	}
	g.fitToTarget(&s)
	s.moveWeights = g.drawMoveWeights()
	return s
}

func (g *generator) drawMoveWeights() []int {
	weights := make([]int, len(moves))
	for i := range moves {
		if !g.omits(moves[i].needs) {
			weights[i] = moves[i].weight * pick(g.dice, styles.moveFactor...)
		}
	}
	return weights
}

// mostFunds is in cash units, and pays for two or three deals.
const mostFunds = 9

func (s *style) drawFunds(d dice) map[string]int64 {
	if !s.limitedFunds {
		return nil
	}
	funds := map[string]int64{s.names.payers[0]: s.cashUnit * int64(d.between(1, mostFunds))}
	for _, party := range [...]string{s.names.payers[1], s.names.payers[2], s.names.agents[0]} {
		if d.chance(chanceOfLimitingAnother) {
			funds[party] = s.cashUnit * int64(d.IntN(mostFunds))
		}
	}
	return funds
}
