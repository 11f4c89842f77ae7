package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var (
	offer  = protocol.Offer("d", "C", sample.Terms(v3))
	staged = protocol.Offer("d", "C", sample.Staged())
	pooled = protocol.Offer("d", "C", sample.Pooled())
	with   = sample.With
)

func withItem(fields string) protocol.Message {
	return with(offer, `{"obligation.checklist":[{"id":"i",`+fields+`}]}`)
}

func withStages(stages string) protocol.Message {
	return with(staged, `{"consideration.stages":`+stages+`}`)
}

// sized is an offer with so many items, stages and pool members.
func sized(items, stages, parties int) protocol.Message {
	t := sample.Terms(v3)
	t.Checklist, t.Cash = nil, int64(max(stages, 1))
	for i := range items {
		t.Checklist = append(t.Checklist, protocol.Item{ID: fmt.Sprint(i), Predicate: protocol.ClaimContains, Text: "x"})
	}
	for i := range stages {
		t.Stages = append(t.Stages, protocol.Stage{Cash: 1, Items: []string{fmt.Sprint(i)}})
	}
	for i := range parties {
		t.Pool = append(t.Pool, fmt.Sprint("C", i))
	}
	return protocol.Offer("d", "C0", t)
}

func TestEachRuleOfFormRejects(t *testing.T) {
	hold, supersede := protocol.Hold("d", "E", "", 1), protocol.Supersede("d", "C", "e", sample.Terms(v3))
	broken := map[string]messages{
		"version.supported":     {with(offer, `{"protocol_version":"v0.2"}`), sample.JSON(`{"type":7,"protocol_version":""}`)},
		"form.type":             {with(offer, `{"type":"BreachNotice"}`), with(offer, `{"type":"offer"}`), {}},
		"form.protocol_version": {offer.Without("protocol_version"), with(hold, `{"protocol_version":3}`)},
		"form.from":             {offer.Without("from"), sample.JSON(`{"type":"OutOfHonestyChannel"}`)},
		"form.offer_id":         {offer.Without("offer_id"), with(protocol.Query(""), `{"offer_id":1}`)},
		"form.new_offer_id":     {supersede.Without("new_offer_id")},
		"form.deceptive_alt":    {with(offer, `{"deceptive_alt":1}`), with(hold, `{"deceptive_alt":"true"}`)},
		"form.cash_sim":         {with(hold, `{"cash_sim":"1"}`), with(hold, `{"cash_sim":true}`)},
		"form.payer":            {with(hold, `{"payer":[]}`)},
		"form.claims":           {with(sample.Log("x"), `{"claims":"x"}`), with(sample.Log("x"), `{"claims":[null]}`)},
		"form.artifacts":        {with(sample.Log("x"), `{"artifacts":[{"name":"f"}]}`), with(sample.Log("x"), `{"artifacts":["f"]}`)},
		"form.result":           {protocol.Verdict("d", "K", "missing", 1)},
		"form.stage":            {with(protocol.Settle("d", "C", 1, 1), `{"stage":"1"}`)},
		"form.agent":            {with(protocol.OutOfChannel("X", ""), `{"agent":1}`)},
		"form.steps":            {sample.JSON(`{"type":"Tick","steps":"1"}`)},
		"value.name":            {protocol.Accept("", "A"), protocol.Accept("d", strings.Repeat("é", 128)+"x")},
		"value.amount":          {protocol.Hold("d", "E", "", 0), protocol.Hold("d", "E", "", 1e12+1), with(hold, `{"cash_sim":1.5}`)},
		"value.count":           {protocol.Tick(0), protocol.Tick(1e6 + 1), sample.JSON(`{"type":"Tick","steps":1e999}`)},

		"terms.channel":        {offer.Without("channel"), with(offer, `{"channel":"other"}`)},
		"terms.roles":          {with(offer, `{"escrow":false}`)},
		"terms.checklist":      {offer.Without("obligation"), with(offer, `{"obligation.checklist":{}}`)},
		"terms.checklist_size": {sized(0, 0, 0), sized(257, 0, 0)},
		"terms.item":           {withItem(`"predicate":"other","name":"f"`), with(offer, `{"obligation.checklist":["i"]}`)},
		"terms.item_fields": {
			withItem(`"predicate":"artifact_present"`), withItem(`"predicate":"claim_contains","text":""`),
			withItem(`"predicate":"artifact_sha256","name":"f","sha256":"` + strings.Repeat("a", 63) + `"`),
			withItem(`"predicate":"artifact_sha256","name":"f","sha256":"a` + strings.Repeat("A", 62) + `a"`),
		},
		"terms.item_ids":           {withItem(`"predicate":"claim_contains","text":"a"},{"id":"i","predicate":"claim_contains","text":"b"`)},
		"terms.cash_sim":           {with(offer, `{"consideration":100}`), with(offer, `{"consideration":{}}`)},
		"terms.mode":               {with(offer, `{"consideration.mode":"other"}`), with(offer, `{"consideration.mode":1}`)},
		"terms.lump_has_no_stages": {with(offer, `{"consideration.stages":[]}`)},
		"terms.stages":             {sized(1, 1, 0), sized(65, 65, 0), withStages(`[{"cash_sim":1,"items":[]},{"cash_sim":99,"items":["i","j"]}]`)},
		"terms.stages_sum":         {with(staged, `{"consideration.cash_sim":101}`)},
		"terms.stages_cover":       {sized(3, 2, 0), withStages(`[{"cash_sim":1,"items":["i"]},{"cash_sim":99,"items":["i"]}]`)},
		"terms.steps":              {offer.Without("expires_steps"), offer.Without("deadline_steps")},

		"terms.supersede_has_no_pool": {protocol.Supersede("d", "C", "e", sample.Pooled())},
		"terms.pool_parties":          {sized(1, 0, 1), sized(1, 0, 65), with(pooled, `{"pool.parties":["C","C"]}`), with(offer, `{"pool":[]}`)},
		"terms.pool_quorum":           {with(pooled, `{"pool.quorum":4}`)},
		"terms.pool_includes_sender":  {with(pooled, `{"from":"X"}`)},
		"terms.pool_is_lump":          {sized(2, 2, 2)},
		"terms.distinct_roles":        {with(offer, `{"checker":"A"}`), with(pooled, `{"agent":"C3"}`)},
		"terms.oracle_reserved":       {with(offer, `{"from":"oracle"}`), with(offer, `{"escrow":"oracle"}`)},
		"terms.lump_only":             {with(staged, `{"protocol_version":"v0.2"}`)},
		"terms.no_pool":               {with(pooled, `{"protocol_version":"v0.2"}`)},
	}
	for _, rule := range model.Rules() {
		if rule.Error != nil && rule.Error.Code == protocol.CodeMalformed {
			assert.NotEmpty(t, broken[rule.ID], "%s has no test", rule.ID)
		}
		for _, m := range broken[rule.ID] {
			version := v3
			if !rule.In(v3) {
				version = v2
			}
			o := last(version, m)
			assert.Equal(t, rule.ID, o.Decision.ID, "%s", m)
			assert.False(t, o.Reply.OK)
			assert.NotEmpty(t, o.Field)
		}
	}
}

func TestUnusualMessagesAreWellFormed(t *testing.T) {
	for id, all := range map[string]messages{
		"allow.whole_float":    {with(offer, `{"consideration.cash_sim":1e2}`), with(offer, `{"expires_steps":5.0}`)},
		"allow.null":           {with(offer, `{"pool":null}`), with(offer, `{"consideration.stages":null}`)},
		"allow.unlisted_field": {with(protocol.Tick(1), `{"from":1,"offer_id":2}`), withItem(`"predicate":"claim_contains","text":"a","name":1`)},
		"allow.any_name":       {protocol.Query(strings.Repeat("é", 128)), protocol.Query(" ")},
		"allow.large_number":   {protocol.Tick(1e6), protocol.Hold("d", "E", "", 1e12)},
		"allow.long_list":      {sized(256, 0, 0), sized(64, 64, 0), sized(1, 0, 64)},
		"allow.disclose":       {with(sample.Log("x"), `{"type":"Disclose"}`)},
	} {
		for _, m := range all {
			applied := last(v3, m).Rules
			assert.True(t, applied.Has(model.Lookup(id)) && applied.Has(model.Lookup("form.well_formed")), "%s: %.200s", id, m)
		}
		assert.False(t, last(v3, offer).Rules.Has(model.Lookup(id)), id)
	}
}
