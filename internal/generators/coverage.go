// This file says what a message covers in the model, coarsely enough that a search can cover it all.

package generators

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// coverageInfo is what a [Guide] needs to know about one message.
type coverageInfo struct {
	move        moveID
	state       states // of its deal, beforehand; none if there was no deal
	outcomeCode uint64 // the rule that decided it, and how many events it had
	// covers has two points: (outcome, the deal's situation), and (outcome, outcome of the
	// previous message to that deal), like a fuzzer's edge coverage.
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

func (g *generator) newCoverageInfo(move moveID, m protocol.Message, o *model.Outcome) coverageInfo {
	info := coverageInfo{move: move, outcomeCode: pack(ruleNumbers[o.Decision.Index()], min(len(o.Reply.Events), maxDigit))}
	p := g.planOf(m.OfferID())
	if p == nil && len(o.Deals) > 0 {
		p = g.planOf(o.Deals[0].ID) // what a Tick closes
	}
	if p != nil {
		info.state = stateOf(p.deal)
		inSituation := mix(info.outcomeCode, situation(p.deal, info.state))
		afterPrevious := mix(info.outcomeCode, ^p.lastOutcomeCode) // inverted, so that it equals no situation
		info.covers = [...]coveragePoint{coveragePoint(inSituation), coveragePoint(afterPrevious)}
	}
	return info
}

// Counts from these on are taken to be alike.
const (
	manyInDeal  = 3 // members or stages
	manyMembers = 2 // that hold, or that have settled
)

// The digits of the audits. Any distinct ones would do, but seeded runs depend on these.
const (
	noAudit           = 0 // the deal awaits no verdict
	decisiveAudit     = 4 // pass or fail
	inconclusiveAudit = 12
)

func auditDigit(audit string) int {
	switch audit {
	case "":
		return noAudit
	case protocol.Inconclusive:
		return inconclusiveAudit
	}
	return decisiveAudit
}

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
		min(d.Tries, maxDigit), auditDigit(d.Audit), min(holding, manyMembers), min(settled, manyMembers))
}

const maxDigit = 12

// pack appends digits, each from 0 to maxDigit, to a number.
func pack(number uint64, digits ...int) uint64 {
	for _, digit := range digits {
		number = number*(maxDigit+1) + uint64(digit)
	}
	return number
}
