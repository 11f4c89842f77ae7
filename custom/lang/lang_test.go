package lang

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/watch"
	"github.com/dealverify/dealverify/protocol"
)

func load(t *testing.T, text string) ([]custom.Property, error) {
	path := filepath.Join(t.TempDir(), "p.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Load(path)
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[]":                          "lists no property",
		"name: a":                     "must be a list",
		"- {always: reply.ok}":        "needs a name",
		"- {name: a}":                 "needs exactly one of always and sometimes",
		"- {name: a, never: x}":       "unknown key; the keys are name, description, always, sometimes",
		"- {name: a, always: true}":   "put it in quotes",
		"- {name: a, always: ' '}":    "always: is empty",
		"- {name: quorum, always: x}": "a built-in property or rule has that name",

		"- {name: a, always: x, sometimes: x}":                         "needs exactly one",
		"- {name: a, always: reply.ok}\n- {name: a, always: reply.ok}": `property 2 ("a"): an earlier property has the same name`,
		"- name: a\n  always: ! reply.ok":                              "line 2: YAML would drop a leading !",
		"- name: a\n  sometimes:\n    !reply.ok":                       "line 3: YAML would drop a leading !",
		"- name: a\n  always: |\n    reply.ok or\n    replay.ok":       "line 2, column 1: unknown name replay; a condition reads message, reply, before, after",
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestANotInQuotesOrABlockIsKept(t *testing.T) {
	properties, err := load(t, "- name: a\n  always: '!reply.ok'\n- name: b\n  sometimes: |\n    !reply.ok\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"always: !reply.ok", "sometimes: !reply.ok"}, []string{properties[0].Text, properties[1].Text})
}

func TestTyposGetTheirPositionAndWhatExists(t *testing.T) {
	for source, want := range map[string]string{
		`after.now > 3`:                                      `column 7: world has no field "now"; its fields are protocol_version, deal, deals, net, funds`,
		`all(after.deals, .due > 3)`:                         `deal has no field "due"; its fields are id, exists`,
		`let d = lookup(before, "d1"); d.pade > 0`:           `deal has no field "pade"`,
		`any(reply.events, .type == "Transfer" && .cash>0)`:  `event has no field "cash"`,
		`message.type == "Setle"`:                            `column 17: message.type is never "Setle"; its values are Offer, `,
		`"Closed" != after.deal.state`:                       `after.deal.state is never "Closed"`,
		`reply.error.code not in ["duplicate", "duplicat"]`:  `is never "duplicat"`,
		`any(after.deal.checklist, .result=="inconclusive")`: `its values are pass, missing, fail`,
		`reply.events != []`:                                 "use len, all or any",
		`now().Year() > 0`:                                   "unknown name now",
		`after.deal.paid == "1"`:                             "mismatched types",
		`after.deal.paid`:                                    "a condition is true or false",
		`reply.ok and`:                                       "line 1, column 12: unexpected token EOF",
	} {
		_, err := Compile(source)
		assert.ErrorContains(t, err, want, source)
	}
}

func TestConditionsReadTheStep(t *testing.T) {
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 7, Expires: 9, Deadline: 4, Stages: []protocol.Stage{{Cash: 3, Items: []string{"a"}}, {Cash: 4, Items: []string{"b"}}},
		Checklist: []protocol.Item{{ID: "a", Predicate: protocol.ClaimContains, Text: "yes"}, {ID: "b", Predicate: protocol.ArtifactPresent, Name: "log"}},
	}
	run := watch.Start(protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C1": 8}})
	for _, c := range []struct {
		protocol.Message
		holds string
	}{
		{protocol.Tick(100), `message.steps == 100; len(after.deals) == 0; reply.to == []; !after.deal.exists; after.funds.C1 == 8`},
		{protocol.Offer("d2", "C1", terms), `before.deal.state == "Proposed"; after.deal.due_in == 9; message.cash_sim == 7; "A" in reply.to`},
		{protocol.Offer("d1", "C2", terms), `map(after.deals, .id) == ["d1", "d2"]; len(before.deals) == 1; after.deal.counterparties[0].name == "C2"`},
		{protocol.Accept("d2", "X"), `!reply.ok; reply.error.code == "unauthorized"; after.deal == before.deal`},
		{protocol.Accept("d2", "A"), `reply.state == "Accepted"; reply.error.kind == ""`},
		{protocol.Hold("d2", "E", "", 7), `after.net["C1"] == -7; before.net["C1"] == 0; after.deal.held == 7; reply.events[0].kind == "hold"`},
		{protocol.Tick(1), `all(after.deals, .due_in == lookup(before, .id).due_in - 1); lookup(after, "d2").due_in == 3`},
		{
			protocol.Disclose("d2", "A", []string{"yes"}, []protocol.Artifact{{Name: "x", Content: "y"}}).With("type", protocol.String("Disclose")),
			`message.type == "Disclosure"; message.evidence == after.deal.evidence; after.deal.evidence.artifacts.x == "y"; before.deal.evidence.claims == [];
			map(after.deal.checklist, [.stage, .result]) == [[1, "pass"], [2, "missing"]]; after.deal.audit == "pass"`,
		},
		{protocol.Verdict("d2", "K", "pass", 1), `message.stage == 1; message.result == "pass"`},
		{protocol.Settle("d2", "C1", 3, 1), `after.deal.paid == 3; after.net.A == 3; after.deal.stage == 2; before.deal.stage == 1`},
		{protocol.Tick(4), `lookup(after, "d2").closed; lookup(after, "d2").due_in == 0; after.net.C1 == -3`},
		{protocol.Message{{Key: "type", Value: protocol.Int(5)}}, `message.type == ""; reply.error.code == "malformed"`},
	} {
		step := run.Step(c.Message, nil)
		for source := range strings.SplitSeq(c.holds, ";") {
			condition, err := Compile(source)
			require.NoError(t, err)
			met, err := condition(step)
			assert.True(t, met, "%s: %v", source, err)
		}
	}
}

func TestAConditionThatCannotBeEvaluatedBreaksItsProperty(t *testing.T) {
	properties, err := load(t, "- {name: a, sometimes: 'reply.events[0].cash_sim > 1'}")
	require.NoError(t, err)
	example, broken := properties[0].Judge(watch.Start(protocol.Init{Version: protocol.V03}).Step(protocol.Tick(1), nil))
	assert.False(t, example)
	assert.Contains(t, broken, "could not be evaluated: line 1, column 13: index out of range")
}

func TestTheManualListsEveryField(t *testing.T) {
	page, err := os.ReadFile("../../docs/properties.md")
	require.NoError(t, err)
	for _, value := range []any{custom.Message{}, custom.Evidence{}, custom.Reply{}, custom.Event{}, custom.World{}, custom.Deal{}, custom.Counterparty{}, custom.Item{}} {
		for _, name := range fields(reflect.TypeOf(value)) {
			assert.True(t, strings.Contains(string(page), "`"+name+"`"), "%T has %s", value, name)
		}
	}
}
