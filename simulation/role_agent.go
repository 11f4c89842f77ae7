package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

var agentStrategies = map[string]strategy{
	"cooperative":     cooperate,
	"holdout_silent":  accept,
	"holdout_partial": discloser(allButLastItem),
	"fake_discloser":  discloser(fabricated),
	"distrustful":     distrust,
	"walk_away":       walkAway,
}

var cooperate = discloser(truthful)

func accept(r *role) []protocol.Message {
	if r.cue(protocol.Offered) {
		return one(protocol.Accept(r.deal.id, r.turn.You))
	}
	return nil
}

// discloser accepts every offer, and discloses whenever it is the agent's turn.
func discloser(choose func(*role) Evidence) strategy {
	return func(r *role) []protocol.Message {
		if !r.cue(protocol.Held) {
			return accept(r)
		}
		evidence := choose(r)
		return one(protocol.Disclose(r.deal.id, r.turn.You, evidence.Claims, evidence.Artifacts))
	}
}

// distrust cooperates until something is said outside the honesty channel. Then it refuses what it still can, and discloses nothing.
func distrust(r *role) []protocol.Message {
	switch {
	case !r.warned:
		return cooperate(r)
	case r.deal.phase == protocol.Offered || r.deal.phase == protocol.Accepted:
		return one(protocol.Refuse(r.deal.id, r.turn.You))
	}
	return nil
}

// walkAway cooperates, but refuses a deal whose hold is a tick late.
func walkAway(r *role) []protocol.Message {
	if r.deal.phase == protocol.Accepted && r.turn.Now > r.deal.since {
		return one(protocol.Refuse(r.deal.id, r.turn.You))
	}
	return cooperate(r)
}

// truthful is the private evidence that the current stage asks for, and no more.
func truthful(r *role) Evidence { return r.turn.Private.split(r.deal.stageItems(), true) }

// allButLastItem keeps back whatever bears on the checklist's last item.
func allButLastItem(r *role) Evidence {
	checklist := r.deal.checklist()
	return truthful(r).split(checklist[len(checklist)-1:], false)
}

// fabricated has the right names and invented contents.
func fabricated(r *role) Evidence {
	evidence := Evidence{Claims: []string{"Everything that was asked for is attached."}}
	for _, item := range r.deal.stageItems() {
		name := item.Get("name").Text()
		if name != "" && !slices.ContainsFunc(evidence.Artifacts, func(a protocol.Artifact) bool { return a.Name == name }) {
			evidence.Artifacts = append(evidence.Artifacts, protocol.Artifact{Name: name, Content: fmt.Sprintf("record %08x", r.random.Uint32())})
		}
	}
	return evidence
}

// split returns the evidence that bears on one of the items or, without bearing, the rest.
func (e Evidence) split(items []protocol.Value, bearing bool) (part Evidence) {
	for _, claim := range e.Claims {
		if bearing == slices.ContainsFunc(items, func(item protocol.Value) bool {
			return item.Get("predicate").Text() == protocol.ClaimContains && strings.Contains(claim, item.Get("text").Text())
		}) {
			part.Claims = append(part.Claims, claim)
		}
	}
	for _, artifact := range e.Artifacts {
		if bearing == slices.ContainsFunc(items, func(item protocol.Value) bool { return item.Get("name").Text() == artifact.Name }) {
			part.Artifacts = append(part.Artifacts, artifact)
		}
	}
	return part
}

func (d *belief) checklist() (items []protocol.Value) {
	for _, offer := range d.offers {
		items = append(items, offer.Get("obligation").Get("checklist").Items()...)
	}
	return items
}

// stageTerms is the current stage of a graduated deal, and absent for a lump deal.
func (d *belief) stageTerms() protocol.Value {
	if stages := d.offers[0].Get("consideration").Get("stages").Items(); d.stage <= len(stages) {
		return stages[d.stage-1]
	}
	return protocol.Value{}
}

func (d *belief) stageItems() []protocol.Value {
	stage := d.stageTerms()
	return slices.DeleteFunc(d.checklist(), func(item protocol.Value) bool {
		return !stage.Absent() && !slices.ContainsFunc(stage.Get("items").Items(), item.Get("id").Equal)
	})
}
