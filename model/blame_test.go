package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestBlameForADecision(t *testing.T) {
	held := last(v3, sample.Lump(v3, sample.Held)...)
	early := last(v3, offer, protocol.Hold("d", "E", "", 100))
	rejected := func(o *model.Outcome, code string) []string {
		return ids(o.RulesForDecision(false, &protocol.Error{Code: code})...)
	}
	assert.Equal(t, []string{"hold.needs_state"}, ids(early.RulesForDecision(true, nil)...))
	assert.Equal(t, []string{"sender.holds_role", "hold.needs_state"}, rejected(early, "unauthorized"))
	assert.Equal(t, []string{"hold.funds", "hold.holds"}, rejected(held, "insufficient_funds"))
	assert.Equal(t, []string{"form.well_formed", "hold.holds"}, rejected(held, "malformed"))
	assert.Equal(t, []string{"allow.null", "offer.creates"}, rejected(last(v3, with(offer, `{"pool":null}`)), "malformed"))
	assert.Equal(t, []string{"form.well_formed", "deal.known"}, rejected(last(v3, protocol.Accept("d", "A")), "malformed"))
	assert.Equal(t, []string{"offer.repeats"}, rejected(last(v3, offer, offer), "term_mutation"))
	settled := last(v3, sample.Lump(v3, sample.Settled)...)
	assert.Equal(t, []string{"settle.needs_state", "settle.pays"}, rejected(settled, "wrong_state"))

	captured := last(v2, sample.Lump(v2, sample.Held, sample.Log(""), protocol.Verdict("d", "K", protocol.Pass, 1))...)
	assert.Equal(t, []string{"verdict.capture_is_flagged", "verdict.pass"}, rejected(captured, protocol.CodeCheckerCapture))
	assert.Equal(t, "verdict.capture_is_flagged", captured.RuleForState(protocol.Held).ID)

	withoutCode := func(kind string) []string {
		return ids(settled.RulesForDecision(false, &protocol.Error{Kind: kind})...)
	}
	assert.Equal(t, []string{"settle.pays"}, withoutCode(""))
	assert.Equal(t, []string{"settle.pays"}, withoutCode(protocol.StateError), "several checks give this kind")
	assert.Equal(t, []string{"settle.mutation", "settle.pays"}, withoutCode(protocol.BreachDetected), "only one gives this")

	short := last(v3, sample.Lump(v3, sample.Held, sample.Log(""))...)
	assert.Equal(t, []string{"audit.missing_is_inconclusive"}, ids(short.RulesForDecision(true, nil)...))
}

func TestBlameForAStateOrADeal(t *testing.T) {
	for _, c := range []struct {
		outcome     *model.Outcome
		state, deal string
	}{
		{last(v3, offer), "offer.creates", "offer.creates"},
		{last(v3, offer, protocol.Query("d")), "reply.state", "query.open_deal"},
		{last(v3, offer, protocol.Accept("d", "K")), "reject.changes_nothing", "reject.changes_nothing"},
		{last(v2, sample.Lump(v2, sample.Offered, protocol.Accept("d", "K"))...), "reject.closes_deal", "reject.closes_deal"},
		{last(v3, offer, protocol.Tick(4)), "reply.state", "tick.advances"},
		{last(v3, offer, protocol.Tick(5)), "reply.state", "tick.expires"},
	} {
		assert.Equal(t, []string{c.state, c.deal}, ids(c.outcome.RuleForState(protocol.Held), c.outcome.RuleForDeal("d")))
	}
	assert.Equal(t, "to.pool", last(v3, pooled).RuleForTo().ID)
}

func TestBlameForAnEvent(t *testing.T) {
	ghosted := last(v3, sample.Stage(protocol.Tick(3))...)
	var blamed []string
	for i := range ghosted.Reply.Events {
		blamed = append(blamed, ids(ghosted.RulesForEvent(i, protocol.Event{})...)...)
	}
	assert.Equal(t, []string{"close.pays_earned_stage", "close.refunds_rest", "close.announces", "close.blames", "tick.counterparties_ghost"}, blamed)

	audit := func(got string, evidence ...protocol.Artifact) []string {
		o := last(v3, sample.Lump(v3, sample.Held, protocol.Disclose("d", "A", nil, evidence))...)
		return ids(o.RulesForEvent(0, protocol.Event{ChecklistResults: map[string]string{"i": got}})...)
	}
	log := protocol.Artifact{Name: "log", Content: "x"}
	assert.Equal(t, []string{"audit.pass"}, audit("pass", log))
	assert.Equal(t, []string{"item.artifact_present"}, audit("missing", log))
	assert.Equal(t, []string{"evidence.replaces", "item.artifact_present"}, audit("missing", log, log))
	assert.Equal(t, []string{"evidence.empty_is_absent", "item.artifact_present"}, audit("pass", protocol.Artifact{Name: "log"}))
}
