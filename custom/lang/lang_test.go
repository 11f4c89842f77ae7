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
		`after.net == {}`:                                    "use len, keys or values",
		`first(after.deals)?.pade == nil`:                    `deal has no field "pade"`,
		`get(after.deal, "pade") == nil`:                     `deal has no field "pade"`,
		`"pas" in values(reply.events[0].checklist_results)`: `its values are pass, missing, fail`,
		`keys(1) == []`:                                      "cannot get keys",
		`now().Year() > 0`:                                   "unknown name now",
		`after.deal.paid == "1"`:                             "mismatched types",
		`after.deal.paid`:                                    "a condition is true or false",
		`reply.ok and`:                                       "line 1, column 12: unexpected token EOF",
	} {
		_, err := Compile(source)
		assert.ErrorContains(t, err, want, source)
	}
}

// Each condition compiles with the right value for %, and not with the wrong one.
func TestAValueIsFollowedToWhereItIsCompared(t *testing.T) {
	for _, source := range []string{
		`reply?.events[0]?.kind == "%"`,
		`first(reply.events)?.kind != "%"`,
		`(find(reply.events, .payer == "C1")?.kind ?? "none") in ["none", "%"]`,
		`let k = reply.events[0].kind; k == "%"`,
		`let k = "%"; any(reply.events, .kind == k)`,
		`let kinds = ["hold", "%"]; all(reply.events, .kind in kinds)`,
		`"%" in map(reply.events, .kind)`,
		`"%" not in (reply.events | filter(.cash_sim > 0) | map(.kind) | uniq() | sort())`,
		`any(map(reply.events, .kind), # == "%")`,
		`map(reply.events[1:], .kind) == ["hold", "%"]`,
		`any(["hold", "%"], let k = #; any(reply.events, .kind == k))`,
		`any(reply.events, [.payer, .kind] in [["C1", "hold"], ["C2", "%"]])`,
		`any(map(reply.events, ({who: .payer, how: .kind})), .who == "C1" and .how == "%")`,
		`(reply.ok ? reply.events[0].kind : "none") == "%"`,
		`reply.events[0].kind == (reply.ok ? "hold" : "%")`,
		`len(groupBy(reply.events, .kind)["%"]) > 0`,
		`"%" in groupBy(reply.events, .kind)`,
		`"%" in keys(groupBy(reply.events, .kind))`,
		`{"hold": 1, "%": 2}[reply.events[0].kind] == 2`,
		`"%" in flatten(concat([map(reply.events, .kind)], [["other"]]))`,
		`get(reply.events, 0)?.kind == "%"`,
		`lower($env.reply["events"][0].kind) == "%"`,
		`reply.events[0].kind startsWith "%"`,
		`reply.events[0].kind endsWith "%"`,
		`reply.events[0].kind contains "%"`,
		`reply.events[0].kind matches "^%$"`,
		`hasPrefix(reply.events[0].kind, "%")`,
	} {
		_, err := Compile(strings.ReplaceAll(source, "%", "refund"))
		assert.NoError(t, err, source)
		_, err = Compile(strings.ReplaceAll(source, "%", "refnud"))
		assert.ErrorContains(t, err, "its values are hold, pay, refund", source)
	}
}

func TestWhatMayHoldIsNoTypo(t *testing.T) {
	for _, source := range []string{
		`(reply.ok ? message.type : message.from) == "C1"`,
		`(first(reply.events)?.kind ?? "none") != (last(reply.events)?.kind ?? "nothing")`,
		`message.type[0:3] == "Off" and message.type + "!" == "Offer!" and upper(message.type) == "OFFER"`,
		`split(reply.state, ":")[0] == "Closed" and reply.state startsWith "Closed" and reply.state != ""`,
		`"item-1" in reply.events[0].checklist_results and "anyone" in after.net`,
		`let pair = ["Offer", "C1"]; message.type == pair[0] and message.from == pair[1]`,
		`filter(reply.events, .cash_sim > 0) == []`,
		`reduce(map(reply.events, .kind), #acc + #, "") == "holdpay"`,
		`message.type in []`,
	} {
		_, err := Compile(source)
		assert.NoError(t, err, source)
	}
}

func TestMapsAreListedByKey(t *testing.T) {
	funds := map[string]int64{"f": 1, "e": 2, "d": 3, "c": 10, "b": 20, "a": 30, "g": 0, "h": 0, "i": 0}
	step := watch.Start(protocol.Init{Version: protocol.V03, Funds: funds}).Step(protocol.Tick(1), nil)
	condition, err := Compile(`join(keys(after.funds)) == "abcdefghi" and values(after.funds) == [30, 20, 10, 3, 2, 1, 0, 0, 0]
		and join(map(toPairs(after.funds), #[0])) == "abcdefghi" and (values(after.funds) | groupBy(#) | keys()) == [0, 1, 2, 3, 10, 20, 30]`)
	require.NoError(t, err)
	for range 20 {
		met, err := condition(step)
		require.NoError(t, err)
		require.True(t, met)
	}
}

func TestOnlyAConditionThatCannotSeeOtherDealsGoesWithoutThem(t *testing.T) {
	for source, want := range map[string]bool{
		`reply.ok`: true, `after.deal.paid >= before?.deal.paid and after.net.A > before["funds"].A`: true,
		`len(after.deals) > 0`: false, `lookup(after, "d").closed`: false, `before == after`: false, `let w = after; len(w.deals) > 0`: false,
		`len($env.after.deals) > 0`: false, `len(after["dea" + "ls"]) > 0`: false, `len(get(after, "deals")) > 0`: false,
	} {
		assert.Equal(t, want, usesOf(source).worlds == usesOf(source).narrow, source)
	}
}

func TestConditionsReadTheStep(t *testing.T) {
	terms := protocol.Terms{
		Version: protocol.V03, Cash: 7, Expires: 9, Deadline: 4, Stages: []protocol.Stage{{Cash: 3, Items: []string{"a"}}, {Cash: 4, Items: []string{"b"}}},
		Checklist: []protocol.Item{{ID: "a", Predicate: protocol.ClaimContains, Text: "yes"}, {ID: "b", Predicate: protocol.ArtifactPresent, Name: "log"}},
	}
	run := watch.Start(protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C1": 8}}, custom.Property{})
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
	page, err := os.ReadFile("../../docs/explore.md")
	require.NoError(t, err)
	for _, value := range []any{custom.Message{}, custom.Evidence{}, custom.Reply{}, custom.Event{}, custom.World{}, custom.Deal{}, custom.Counterparty{}, custom.Item{}} {
		for _, name := range fields(reflect.TypeOf(value)) {
			assert.True(t, strings.Contains(string(page), "`"+name+"`"), "%T has %s", value, name)
		}
	}
}
