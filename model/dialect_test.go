package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func lastIn(file string, all ...protocol.Message) (o *model.Outcome) {
	world := model.New(sample.ParseDialect(file).Init())
	for _, m := range all {
		o = world.Apply(m)
	}
	return o
}

func TestEachOptionChangesItsRule(t *testing.T) {
	lump := func(n int, more ...protocol.Message) messages { return sample.Lump(v3, n, more...) }
	verdict := func(result string) protocol.Message { return protocol.Verdict("d", "K", result, 1) }
	claim := func(text string) protocol.Message { return protocol.Disclose("d", "A", []string{text}, nil) }
	funded := func(terms protocol.Terms, more ...protocol.Message) messages {
		return append(messages{protocol.Offer("d", "C", terms), protocol.Accept("d", "A"), protocol.Hold("d", "E", "", 100)}, more...)
	}
	claimed, other, changed := sample.Terms(v3), sample.Terms(v3), sample.Terms(v3)
	claimed.Checklist = []protocol.Item{{ID: "i", Predicate: protocol.ClaimContains, Text: "done"}}
	other.Agent = "B"
	changed.Cash = 1
	everything := protocol.Disclose("d", "A", []string{"done"}, []protocol.Artifact{{Name: "log", Content: "x"}})
	pooled := func(first, others int64, more ...protocol.Message) messages {
		return append(messages{
			protocol.Offer("d", "C", sample.Pooled()), protocol.Accept("d", "A"),
			protocol.Hold("d", "E", "C", first), protocol.Hold("d", "E", "C2", others), protocol.Hold("d", "E", "C3", others),
			sample.Log("x"), verdict(protocol.Pass), protocol.Settle("d", "C", 100, 1),
		}, more...)
	}

	for _, c := range []struct {
		file     string
		messages messages
		want     string
	}{
		{`{"rejection":"closes"}`, lump(sample.Offered, verdict(protocol.Pass)),
			"verdict.needs_state → Closed:protocol_error; closes as Closed:protocol_error; breach K:protocol_error by K"},
		{`{"captured_verdict":"followed"}`, lump(sample.Adjudicating, verdict(protocol.Inconclusive)),
			"verdict.inconclusive → Held; checker capture (verdict inconclusive, audit pass)"},
		{`{"missing_evidence":"fail"}`, lump(sample.Held, claim("x")),
			"disclosure.adds_evidence → Adjudicating; audit fail (i missing)"},
		{`{"earned":"never"}`, lump(sample.Settling, protocol.Tick(3)),
			"tick.advances → ; refund 100 to C; closes as Closed:breach; breach C:ghost by C"},
		{`{"earned":"on_timeout"}`, lump(sample.Settling, protocol.Settle("d", "C", 1, 1)),
			"settle.mutation → Closed:breach; refund 100 to C; closes as Closed:breach; breach C:term_mutation by C"},
		{`{"earned":"settling"}`, lump(sample.Adjudicating, protocol.Tick(3)),
			"tick.advances → ; refund 100 to C; closes as Closed:breach; breach K:ghost by K"},
		{`{"earned":"every_passed"}`, funded(sample.Staged(), everything, protocol.Tick(3)),
			"tick.advances → ; pay 30 from C; pay 70 from C; closes as Closed:breach; breach K:ghost by K"},
		{`{"graduated":false}`, messages{protocol.Offer("d", "C", sample.Staged())},
			"terms.lump_only → Proposed"},
		{`{"pools":false}`, messages{protocol.Offer("d", "C", sample.Pooled())},
			"terms.no_pool → Proposed"},
		{`{"tries":1}`, lump(sample.Held, claim("x"), verdict(protocol.Inconclusive)),
			"verdict.third_inconclusive → Closed:breach; refund 100 to C; closes as Closed:breach; breach A:fail by A"},
		{`{"deadline":"each_stage"}`, lump(sample.Held, protocol.Tick(2), sample.Log("x"), protocol.Tick(1)),
			"tick.advances → ; pay 100 from C; closes as Closed:breach; breach K:ghost by K"},
		{`{"deadline":"once"}`, sample.Stage(protocol.Tick(2), protocol.Settle("d", "C", 30, 1), protocol.Tick(1)),
			"tick.advances → ; refund 70 to C; closes as Closed:breach; breach A:ghost by A"},
		{`{"accept_deadline":"deadline_steps"}`, lump(sample.Accepted, protocol.Tick(3)),
			"tick.advances → ; closes as Closed:expired"},
		{`{"accept_deadline":"expires_steps"}`, lump(sample.Offered, protocol.Tick(1), protocol.Accept("d", "A"), protocol.Tick(4)),
			"tick.advances → "},
		{`{"closes_at":"after_due"}`, lump(sample.Offered, protocol.Tick(5)),
			"tick.advances → "},
		{`{"timeouts":["Adjudicating"],"deadline":"once"}`, lump(sample.Held, protocol.Tick(9), sample.Log("x"), protocol.Tick(1)),
			"tick.advances → ; pay 100 from C; closes as Closed:breach; breach K:ghost by K"},
		{`{"ghosts":[]}`, lump(sample.Held, protocol.Tick(3)),
			"tick.advances → ; refund 100 to C; closes as Closed:expired"},
		{`{"evidence":"latest"}`, funded(sample.Staged(), everything, verdict(protocol.Pass), protocol.Settle("d", "C", 30, 1), sample.Log("x")),
			"disclosure.adds_evidence → Adjudicating; audit inconclusive (j missing)"},
		{`{"claims_match":"ignore_case"}`, funded(claimed, claim("DONE")),
			"disclosure.adds_evidence → Adjudicating; audit pass (i pass)"},
		{`{"unmatched_claim":"fail"}`, funded(claimed, claim("no")),
			"disclosure.adds_evidence → Adjudicating; audit fail (i fail)"},
		{`{"empty_artifact":"present"}`, lump(sample.Held, sample.Log("")),
			"disclosure.adds_evidence → Adjudicating; audit pass (i pass)"},
		{`{"repeated_offer":"rejected"}`, lump(sample.Offered, protocol.Offer("d", "C", sample.Terms(v3))),
			"offer.no_repeat → Offered"},
		{`{"changed_offer":"rejected"}`, lump(sample.Offered, protocol.Offer("d", "C", changed)),
			"offer.no_change → Offered"},
		{`{"supersede_agent":"same"}`, lump(sample.Offered, protocol.Supersede("d", "C", "e", other)),
			"supersede.same_agent → Offered"},
		{`{"settle_checks":"state_first"}`, lump(sample.Held, protocol.Settle("d", "C", 1, 1)),
			"settle.needs_state → Held"},
		{`{"supersede_pool":"accepted","pool_offers":"joint"}`, messages{protocol.Offer("d", "C", sample.Pooled()), protocol.Supersede("d", "C", "e", other)},
			"supersede.replaces → Closed:superseded; closes as Closed:superseded"},
		{`{"settle_checks":"amount_last"}`, sample.Stage(protocol.Settle("d", "C", 1, 2)),
			"settle.current_stage → Settling"},
		{`{"stage_field":"ignored"}`, lump(sample.Settling, protocol.Settle("d", "C", 100, 7)),
			"settle.pays → Closed:settled; pay 100 from C; closes as Closed:settled"},
		{`{"pool_offers":"joint"}`, pooled(100, 100, protocol.Settle("d", "C2", 100, 1)),
			"settle.pays → Closed:settled; pay 100 from C; pay 100 from C2; pay 100 from C3; closes as Closed:settled"},
		{`{"pool_offers":"split"}`, pooled(34, 33, protocol.Settle("d", "C2", 100, 1)),
			"settle.pays → Closed:settled; pay 34 from C; pay 33 from C2; pay 33 from C3; closes as Closed:settled"},
		{`{"pool_offers":"joint","pool_pays":"settlers"}`, pooled(100, 100, protocol.Settle("d", "C2", 100, 1)),
			"settle.pays_own → Closed:settled; pay 100 from C2; refund 100 to C3; closes as Closed:settled"},
		{`{"senders":{"Settle":["E"]}}`, lump(sample.Settling, protocol.Settle("d", "E", 1, 1)),
			"settle.mutation → Closed:breach; pay 100 from C; closes as Closed:breach; breach C:term_mutation by C"},
		{`{"needs":{"Refuse":["Held"]}}`, lump(sample.Held, protocol.Refuse("d", "A")),
			"refuse.closes → Closed:refused; refund 100 to C; closes as Closed:refused"},
		{`{"closers":{"Cancel":{"senders":["A"],"needs":["Held"],"closes":"Closed:cancelled"}}}`,
			lump(sample.Held, protocol.Refuse("d", "A").With("type", protocol.String("Cancel"))),
			"closer.closes → Closed:cancelled; refund 100 to C; closes as Closed:cancelled"},
		{`{"closes_as":{"offer.mutation":"Closed:baited"}}`, lump(sample.Offered, protocol.Offer("d", "C", changed)),
			"offer.mutation → Closed:baited; closes as Closed:baited; breach C:term_mutation by C"},
		{`{"states":{"Closed:refused":"No"}}`, lump(sample.Offered, protocol.Refuse("d", "A")),
			"refuse.closes → No; closes as No"},
	} {
		got := summary(lastIn(c.file, c.messages...))
		assert.Equal(t, c.want, got, c.file)
		assert.NotEqual(t, summary(lastIn(`{}`, c.messages...)), got, "%s changes nothing", c.file)
	}
}

func TestWordingOfErrors(t *testing.T) {
	early := sample.Lump(v3, sample.Offered, protocol.Hold("d", "E", "", 100))
	assert.Equal(t, "Early", lastIn(`{"errors":{"hold.needs_state":"Early"}}`, early...).Reply.Error.Kind)
	assert.Equal(t, protocol.CodeWrongState, lastIn(`{"errors":{"hold.needs_state":"Early"}}`, early...).Reply.Error.Code)

	mutation := lastIn(`{"mutation_reply":"accepted"}`, sample.Lump(v3, sample.Held, protocol.Settle("d", "C", 1, 1))...)
	assert.True(t, mutation.Reply.OK)
	assert.False(t, mutation.Accepted())
	assert.Equal(t, protocol.ClosedBreach, mutation.Reply.State)

	short := sample.Lump(v3, sample.Held, sample.Log(""), protocol.Verdict("d", "K", protocol.Inconclusive, 1))
	assert.Nil(t, lastIn(`{"checklist_failure":"on_verdict"}`, short[:4]...).Reply.Error)
	assert.Equal(t, protocol.ChecklistFailure, lastIn(`{"checklist_failure":"on_verdict"}`, short...).Reply.Error.Kind)
	assert.Nil(t, lastIn(`{"checklist_failure":"never"}`, short...).Reply.Error)
}

func TestErrorOrder(t *testing.T) {
	allows := func(file, code string, all messages) bool {
		got := &protocol.Reply{Error: &protocol.Error{Code: code}}
		return lastIn(file, all...).Nearest(got, protocol.Profile{Reports: []protocol.ReplyField{protocol.FieldErrorCode}}).Error.Code == code
	}
	const anyOrder = `{"error_order":"any"}`
	strangerTooEarly := sample.Lump(v3, sample.Offered, protocol.Settle("d", "X", 1, 1))
	assert.True(t, allows(anyOrder, protocol.CodeWrongState, strangerTooEarly))
	assert.False(t, allows(`{}`, protocol.CodeWrongState, strangerTooEarly))
	assert.False(t, allows(anyOrder, protocol.CodeDealClosed, strangerTooEarly), "that check passes")
	assert.False(t, allows(anyOrder, protocol.CodeTermMutation, strangerTooEarly))
	assert.False(t, allows(anyOrder, protocol.CodeWrongState, sample.Lump(v3, sample.Offered, protocol.Settle("d", "C", 1, 1))), "a mutation is still one")
	assert.True(t, allows(anyOrder, protocol.CodeUnknownDeal, messages{protocol.Settle("d", "C", 0, 1)}))
}

func TestPartsOfMalformed(t *testing.T) {
	settle, offer := protocol.Settle("d", "C", 1, 1), protocol.Offer("d", "C", sample.Terms(v3))
	text, number := protocol.String, protocol.Int
	for feature, m := range map[protocol.Feature]protocol.Message{
		protocol.MalformedVersion:      settle.With("protocol_version", text("v9")),
		protocol.MalformedMessageType:  settle.With("type", text("Pay")),
		protocol.MalformedMissing:      settle.Without("cash_sim"),
		protocol.MalformedType:         settle.With("cash_sim", text("1")),
		protocol.MalformedChoice:       offer.With("channel", text("other")),
		protocol.MalformedNegative:     settle.With("cash_sim", number(-1)),
		protocol.MalformedEmpty:        settle.With("from", text("")),
		protocol.MalformedLimit:        settle.With("stage", number(1e7)),
		protocol.MalformedConsistency:  offer.With("from", text("A")),
		protocol.FeatureOddText:        protocol.Disclose("d", "A", []string{" "}, nil),
		protocol.FeatureLargeValues:    protocol.Tick(1e6),
		protocol.FeatureUnlistedFields: settle.With("note", text("x")),
		protocol.FeatureNamedRoles:     offer.With("agent", text("B")),
		protocol.FeatureOutOfChannel:   protocol.OutOfChannel("C", ""),
	} {
		o := lastIn(`{}`, m)
		for _, omitted := range protocol.Features() {
			isOffer := omitted == protocol.ArtifactPresent && m.Type() == protocol.TypeOffer
			isWhole := omitted == protocol.FeatureMalformed && o.Field != "" || omitted == protocol.FeatureTick && m.Type() == protocol.TypeTick
			got := o.Omitted(m, protocol.Profile{Omits: []protocol.Feature{omitted}})
			assert.Equal(t, omitted == feature || isOffer || isWhole, got == omitted, "%s under %s", m, omitted)
		}
	}
}

func TestValidateDialect(t *testing.T) {
	for seed := range sample.DrawnDialects {
		require.NoError(t, model.ValidateDialect(sample.Dialect(seed)))
	}
	for file, cause := range map[string]string{
		`{"errors":{"hold.holds":"X"}}`:             `errors: "hold.holds" is no rule that rejects a message`,
		`{"closes_as":{"hold.amount":"Closed:no"}}`: `closes_as: "hold.amount" is not one of offer.mutation`,
		`{"states":{"Hold":"Funded"}}`:              `states: "Hold" is not one of Proposed, Offered`,
	} {
		assert.ErrorContains(t, model.ValidateDialect(sample.ParseDialect(file)), cause)
	}
}

func TestRuleTextNamesWhatADialectChanges(t *testing.T) {
	rule := model.Lookup("refuse.needs_state")
	assert.Equal(t, rule.Text, rule.TextIn(sample.ParseDialect(`{"tries":1}`)))
	assert.Equal(t, "Refuse needs Offered or Accepted. In this dialect, needs is {Refuse:[Held]}.", rule.TextIn(sample.ParseDialect(`{"needs":{"Refuse":["Held"]}}`)))
}
