package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func TestTheEnginePassesBothSuites(t *testing.T) {
	engine := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return impl.New(world) }}
	Test(t, engine, append(Published(), Extended()...))
}

func TestThePublishedCases(t *testing.T) {
	results := runAll(t, target(nil), Published())
	assert.Equal(t, strings.Fields("SM-01 SM-02 SM-03 MV-01 MV-02 MV-03 BD-01 BD-02 BD-03 MP-01 MP-02"), withStatus(results, Pass))
	assert.Equal(t, map[string]Totals{SuitePublished: {Total: 11, Passed: 11}}, results.Totals)
	assert.Equal(t, "pass", results.Status)
}

func TestEverythingThatACaseMustShowIsAsserted(t *testing.T) {
	state := func(s protocol.State) func(*protocol.Reply) { return func(r *protocol.Reply) { r.State = s } }
	kind := func(r *protocol.Reply) { r.Error.Kind = "OtherError" }
	mute := func(r *protocol.Reply) { r.Error.Message = "no" }
	accept := func(r *protocol.Reply) { r.OK = true }
	for _, test := range []struct {
		id, field string
		step      int
		change    func(*protocol.Reply)
	}{
		{"SM-01", "final state", 6, state(protocol.ClosedExpired)},
		{"SM-01", "error", 2, func(r *protocol.Reply) { r.OK = false }},
		{"SM-02", "error", 3, kind},
		{"SM-02", "ok", 3, accept},
		{"SM-02", "state", 3, state(protocol.ClosedBreach)},
		{"SM-02", "state", 3, state("")},
		{"SM-03", "error", 7, kind},
		{"SM-03", "error", 7, mute},
		{"SM-03", "state", 7, state(protocol.Adjudicating)},
		{"MV-01", "error", 1, kind},
		{"MV-01", "ok", 1, accept},
		{"MV-02", "error", 1, kind},
		{"MV-02", "error", 1, mute},
		{"MV-03", "ok", 1, func(r *protocol.Reply) { r.OK = false }},
		{"MV-03", "view", 2, func(r *protocol.Reply) { r.View.Stages = 1 }},
		{"MV-03", "view", 2, func(r *protocol.Reply) { r.View = nil }},
		{"BD-01", "error", 6, kind},
		{"BD-01", "error", 6, func(r *protocol.Reply) { r.Error.Code, r.Error.Message = "checker_capture", "" }},
		{"BD-01", "state", 6, state(protocol.Settling)},
		{"BD-02", "error", 4, func(r *protocol.Reply) { r.Error = nil }},
		{"BD-02", "events", 4, func(r *protocol.Reply) { r.Events[0].Result = protocol.Fail }},
		{"BD-03", "events", 6, func(r *protocol.Reply) { r.Events = nil }},
		{"BD-03", "events", 6, func(r *protocol.Reply) { r.Events[0].Cash = 100 }},
		{"BD-03", "events", 6, func(r *protocol.Reply) { r.Events = append(r.Events, r.Events[0]) }},
		{"BD-03", "final state", 6, state(protocol.ClosedSettled)},
		{"MP-01", "to", 4, func(r *protocol.Reply) { r.To = []string{"C1", "C2", "K", "E"} }},
		{"MP-01", "view", 8, func(r *protocol.Reply) { r.View.Checklist = []string{"log", "log", "admission", "plan"} }},
		{"MP-01", "final state", 8, state(protocol.Accepted)},
		{"MP-02", "state", 10, state(protocol.ClosedSettled)},
		{"MP-02", "final state", 11, state(protocol.Settling)},
	} {
		result := runOne(t, target(at(test.step, test.change)), published(t, test.id))
		if assert.Equal(t, Fail, result.Status, "%s %s", test.id, test.field) {
			assert.Equal(t, []any{test.step, test.field}, []any{result.Mismatches[0].Step, result.Mismatches[0].Field}, result.Explain())
		}
	}
}

func TestEveryRuleHasACaseThatAppliesIt(t *testing.T) {
	for _, version := range protocol.Versions() {
		cases := Extended(version)
		for _, rule := range model.Rules() {
			has := slices.ContainsFunc(cases, func(c Case) bool { return c.ID == string(version)+"/"+rule.ID })
			assert.Equal(t, rule.In(version), has, "%s in %s: run go generate ./checker/conformance", rule.ID, version)
		}
		for _, c := range cases {
			rule, first := model.Lookup(c.Rule), c.Replies[0].Get("step").IntOr(0)
			assert.True(t, c.outcomes()[first-1].Rules.Has(rule), "%s no longer applies its rule: delete it, and run go generate", c.ID)
			assert.True(t, strings.HasPrefix(c.Description, rule.Text), "%s does not quote its rule", c.ID)
			assert.True(t, strings.HasPrefix(c.ID, string(c.Version)+"/"+c.Rule), c.ID)
			assert.LessOrEqual(t, len(c.Messages), 16, "%s is not short", c.ID)
		}
	}
}

// A rule that decides only one field is checked by nothing else in its case.
func TestEachExtendedCaseLooksAtWhatItsRuleDecides(t *testing.T) {
	for _, c := range Extended() {
		spoil := map[protocol.ReplyField]func(*protocol.Reply){
			"":                   func(r *protocol.Reply) { r.OK = !r.OK },
			protocol.FieldState:  func(r *protocol.Reply) { r.State = "Other" },
			protocol.FieldEvents: func(r *protocol.Reply) { r.Events = r.Events[1:] },
			protocol.FieldTo:     func(r *protocol.Reply) { r.To = append(r.To, "other") },
			protocol.FieldView:   func(r *protocol.Reply) { r.View = &protocol.View{Now: 99} },
		}[model.Lookup(c.Rule).ShowsIn]
		assert.Equal(t, Fail, runOne(t, target(at(int(c.Replies[0].Get("step").IntOr(0)), spoil)), c).Status, c.ID)
	}
}

func TestEmbeddedFilesAreAsFileWritesThem(t *testing.T) {
	for _, c := range Extended() {
		text, err := embedded.ReadFile("cases/" + c.ID + ".json")
		require.NoError(t, err)
		assert.Equal(t, string(text), string(c.File()))
	}
}
