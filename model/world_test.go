package model_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestTryChangesNothing(t *testing.T) {
	tried, untouched := model.New(protocol.Init{Version: v3}), model.New(protocol.Init{Version: v3})
	all := sample.Pool(settle("C", 100, 1), settle("C2", 100, 1))
	for _, m := range all {
		for _, other := range append(all, protocol.Tick(9), sample.Log("")) {
			tried.Try(other)
		}
		assert.Equal(t, untouched.Deals(), tried.Deals())
		assert.Equal(t, untouched.Handle(m), tried.Handle(m))
	}
	assert.Equal(t, map[string]int64{"A": 300, "C": -100, "C2": -100, "C3": -100}, tried.Net())
}

func TestAResumedWorldGoesOnAsTheFirst(t *testing.T) {
	start := protocol.Init{Version: v3, Funds: map[string]int64{"C": 150}}
	first := model.New(start)
	for _, m := range sample.Lump(v3, sample.Held, protocol.Tick(1), with(offer, `{"offer_id":"a"}`)) {
		first.Apply(m)
	}
	resumed := model.Resume(start, first.Now(), first.Net(), first.Deals()...)
	available, limited := resumed.Available("C")
	assert.True(t, limited)
	assert.EqualValues(t, 50, available)
	for _, m := range (messages{protocol.Tick(1), protocol.Tick(1), protocol.Query(""), protocol.Tick(3)}) {
		assert.Equal(t, first.Handle(m), resumed.Handle(m))
	}
	assert.Equal(t, protocol.ClosedExpired, resumed.Deal("a").State)
}

func TestRulesAreListedOnce(t *testing.T) {
	var even, all model.RuleSet
	for i, rule := range model.Rules() {
		require.Same(t, rule, model.Lookup(rule.ID))
		assert.Equal(t, i, rule.Index())
		assert.Regexp(t, `^[a-z]+\.[a-z_0-9]+$`, rule.ID)
		assert.Equal(t, rule.Published, rule.Origin() == "published")
		if i%2 == 0 {
			even.Add(rule)
		} else {
			all.Add(rule)
		}
	}
	all.Merge(even)
	assert.Equal(t, model.Rules(), slices.Collect(all.All()))
	assert.Nil(t, model.Lookup("no.such_rule"))
}

func TestTwoErrorTextsAreFixed(t *testing.T) {
	assert.Regexp(t, "^Deal already closed", last(v3, sample.Lump(v3, sample.Settled, offer)...).Reply.Error.Message)
	assert.Regexp(t, "^Unsupported protocol version", last(v2, offer).Reply.Error.Message)
}
