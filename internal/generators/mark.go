package generators

import (
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// mark is what a [Guide] needs to know about one message.
type mark struct {
	move   int
	phase  phases // of its deal, beforehand
	effect uint64 // the rule that decided it, and how many events it had
	// features are hashes of its effect in its deal's situation, and of its effect after the deal's previous one.
	features [2]uint16
}

func (g *generator) newMark(move int, m protocol.Message, o *model.Outcome) mark {
	p := g.plan(m.OfferID())
	if p == nil && len(o.Deals) > 0 {
		p = g.plan(o.Deals[0].ID) // what a Tick closes
	}
	k := mark{move: move, effect: digits(uint64(o.Decision.Index()), min(len(o.Reply.Events), 12))}
	if p != nil {
		k.phase = phaseOf(p.deal)
		k.features = [...]uint16{uint16(mix(k.effect, situation(p.deal, k.phase))), uint16(mix(k.effect, ^p.last))}
	}
	return k
}

// situation sums up a deal's state, coarsely enough that there are a few hundred.
func situation(d *model.Deal, phase phases) uint64 {
	var holding, settled int
	for i := range d.Members {
		holding, settled = holding+count(d.Members[i].Held > 0), settled+count(d.Members[i].Settled)
	}
	return digits(uint64(phase), min(len(d.Members), 3), min(d.Stages(), 3), min(d.Stage, 3), d.Tries, len(d.Audit), min(holding, 2), min(settled, 2))
}

// digits appends facts from 0 to 12 to a number.
func digits(number uint64, facts ...int) uint64 {
	for _, fact := range facts {
		number = number*13 + uint64(fact)
	}
	return number
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
