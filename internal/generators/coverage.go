// This file says what a message covers in the model, coarsely enough that a search can cover it all.

package generators

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// label is what a [Guide] needs to know about one message.
type label struct {
	move   moveID
	state  states // of its deal, beforehand; none if there was no deal
	effect uint64 // the rule that decided it, and how many events it had
	// covers has two points: its effect in its deal's situation, and its effect after the deal's previous one.
	covers [2]coveragePoint
}

// coveragePoint is a short hash. A collision only makes the guide overlook something new.
type coveragePoint uint16

const coveragePoints = math.MaxUint16 + 1

// ruleNumbers, by a rule's index, counts the versions' rules first. So a rule that
// only dialects have changes no hash, and with that no seeded run of a version.
var ruleNumbers = func() []uint64 {
	var ofVersions, ofDialects []*model.Rule
	for _, rule := range model.Rules() {
		if slices.ContainsFunc(protocol.Versions(), rule.In) {
			ofVersions = append(ofVersions, rule)
		} else {
			ofDialects = append(ofDialects, rule)
		}
	}
	numbers := make([]uint64, len(model.Rules()))
	for number, rule := range slices.Concat(ofVersions, ofDialects) {
		numbers[rule.Index()] = uint64(number)
	}
	return numbers
}()

func (g *generator) newLabel(move moveID, m protocol.Message, o *model.Outcome) label {
	l := label{move: move, effect: pack(ruleNumbers[o.Decision.Index()], min(len(o.Reply.Events), largestFact))}
	p := g.planOf(m.OfferID())
	if p == nil && len(o.Deals) > 0 {
		p = g.planOf(o.Deals[0].ID) // what a Tick closes
	}
	if p != nil {
		l.state = stateOf(p.deal)
		inSituation := mix(l.effect, situation(p.deal, l.state))
		afterPrevious := mix(l.effect, ^p.lastEffect) // inverted, so that it equals no situation
		l.covers = [...]coveragePoint{coveragePoint(inSituation), coveragePoint(afterPrevious)}
	}
	return l
}

// Counts from these on are taken to be alike.
const (
	manyInDeal  = 3 // members or stages
	manyMembers = 2 // that hold, or that have settled
)

// auditFact tells the audits apart. 0 is for a deal that awaits no verdict.
func auditFact(audit string) int {
	switch audit {
	case "":
		return 0
	case protocol.Inconclusive:
		return largestFact
	}
	return decisiveAudit
}

// decisiveAudit stands for both pass and fail. Seeded runs depend on its value.
const decisiveAudit = 4

// situation sums up a deal, so that there are a few hundred in all.
func situation(d *model.Deal, state states) uint64 {
	var holding, settled int
	for i := range d.Members {
		if d.Members[i].Held > 0 {
			holding++
		}
		if d.Members[i].Settled {
			settled++
		}
	}
	return pack(uint64(state),
		min(len(d.Members), manyInDeal), min(d.Stages(), manyInDeal), min(d.Stage, manyInDeal),
		min(d.Tries, largestFact), auditFact(d.Audit), min(holding, manyMembers), min(settled, manyMembers))
}

const largestFact = 12

// pack appends facts, each from 0 to largestFact, to a number as its further digits.
func pack(number uint64, facts ...int) uint64 {
	for _, fact := range facts {
		number = number*(largestFact+1) + uint64(fact)
	}
	return number
}
