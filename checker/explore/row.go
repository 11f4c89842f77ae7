package explore

import (
	"slices"

	"github.com/dealverify/dealverify/model"
)

// This file fills in the rows of one entry of a dealTable.

// attempt is a letter and what it does to a deal state.
type attempt struct {
	letter uint16
	effect
	after, created keyedState
	waits          bool // see [dealEdge]
}

// tryAlphabet fills in the entry's rows. It returns the edges that may change the deal, whose destinations grow has yet to number.
func (t *dealTable) tryAlphabet(e *tableEntry) (pending []pendingEdge) {
	self := t.idByKey[e.key()]
	mostSpentElsewhere := min(t.bounds.Funds-e.spent, (t.bounds.Deals-1)*t.dearestHold)
	e.rows = make([]row, mostSpentElsewhere+1)
	trial := t.newTrial()
	attempts := t.attempts(trial, e.dealState)
	for spentElsewhere := range e.rows {
		if spentElsewhere > 0 {
			t.retryWithLess(trial, attempts, e.dealState, spentElsewhere)
		}
		t.holdBackTicks(attempts, e.dealState)
		pending = append(pending, t.fill(&e.rows[spentElsewhere], self, attempts)...)
	}
	return pending
}

func (t *dealTable) attempt(trial *trial, d *dealState, spentElsewhere int, letter uint16) attempt {
	effect := trial.step(d, int64(spentElsewhere), t.letters[letter].message)
	return attempt{letter: letter, effect: effect, after: keyed(effect.after), created: keyed(effect.created)}
}

// attempts tries each letter that is sent to the deal, with all of C1's funds to itself.
func (t *dealTable) attempts(trial *trial, d *dealState) []attempt {
	all := make([]attempt, 0, len(t.letters))
	moves := t.moves(t.cast, d.model, d.memory)
	for i := range t.letters {
		l := &t.letters[i]
		if !l.suits(d.model) {
			continue
		}
		if a := t.attempt(trial, d, 0, uint16(i)); !l.isScripted(t.cast) || l.isMove(moves, a.effect) {
			all = append(all, a)
		}
	}
	return all
}

// retryWithLess tries again the letters to which it matters what C1 has spent in the other deals.
func (t *dealTable) retryWithLess(trial *trial, attempts []attempt, d *dealState, spentElsewhere int) {
	for i, a := range attempts {
		if model.TypeNamed(t.dialect, t.letters[a.letter].message.Type()).ReadsLedger {
			attempts[i] = t.attempt(trial, d, spentElsewhere, a.letter)
		}
	}
}

// holdBackTicks lets no time pass while a role that follows a strategy has a move that would change the deal.
func (t *dealTable) holdBackTicks(attempts []attempt, d *dealState) {
	hasMove := d.model != nil && slices.ContainsFunc(attempts, func(a attempt) bool {
		return len(a.outcome.Deals) > 0 && t.letters[a.letter].isScripted(t.cast)
	})
	for i, a := range attempts {
		attempts[i].waits = hasMove && t.isTick(a.letter)
	}
}

func (t *dealTable) fill(r *row, self dealStateID, attempts []attempt) (pending []pendingEdge) {
	var counts [scopes]int
	for _, a := range attempts {
		counts[t.letters[a.letter].scope]++
	}
	for s, n := range counts {
		r[s].edges = make([]dealEdge, 0, n) // never moved, since pending edges point into it
	}
	for _, a := range attempts {
		set := &r[t.letters[a.letter].scope]
		if a.waits {
			set.edges = append(set.edges, dealEdge{letter: a.letter, waits: true, to: self})
			continue
		}
		edge := set.add(a.letter, self, a.effect)
		if a.broken&t.fatal != 0 {
			edge.to = dead
		} else if a.after.dealState != nil {
			pending = append(pending, pendingEdge{edge, a.after, a.created})
		}
	}
	return pending
}

func (s *edgeSet) add(letter uint16, to dealStateID, e effect) *dealEdge {
	s.broken |= e.broken
	s.exercised |= e.exercised
	s.rules.Merge(e.outcome.Rules)
	s.edges = append(s.edges, dealEdge{letter: letter, accepted: e.outcome.Accepted(), broken: e.broken, to: to})
	return &s.edges[len(s.edges)-1]
}

func (t *dealTable) summarise(self dealStateID) {
	for i := range t.entries[self].rows {
		set := &t.entries[self].rows[i][oneDeal]
		for _, e := range set.edges {
			if e.to == self || e.to == dead {
				continue
			}
			set.changes++
			if !slices.Contains(set.next, e.to) {
				set.next = append(set.next, e.to)
			}
		}
	}
}
