package simulation

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

const minimal = `terms:
  obligation: {checklist: [{id: log, predicate: artifact_present, name: run.log}]}
  consideration: {cash_sim: 100}
  expires_steps: 5
  deadline_steps: 3
`

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestOnlyTheTermsAreRequired(t *testing.T) {
	s, err := Load(write(t, "\uFEFF"+strings.ReplaceAll(minimal, "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, "mine", s.Name)
	assert.Equal(t, Strategies{"cooperative", "honest", "honest", "honest"}, s.Strategies)
	assert.Equal(t, protocol.Versions(), s.Versions())
	assert.Equal(t, "Closed:breach, A:fail, paid 0", run(t, s, builtIn()).Observed(), "it has nothing to disclose")
}

func TestBadScenariosNameTheFileTheFieldAndTheChoices(t *testing.T) {
	changed := func(from, to string) string { return strings.Replace(minimal, from, to, 1) }
	for text, want := range map[string]string{
		minimal + "sead: 1":                                             "sead: unknown key; the keys are format, name,",
		minimal + "format: 3\nnovelty: 1":                               "format: is 3, and this build reads only formats 1 and 2",
		minimal + "protocol_version: v1":                                `protocol_version: "v1" is unknown; the choices are v0.3, v0.2`,
		minimal + "format: '1'":                                         "format: must be a",
		minimal + "max_steps: 0":                                        "max_steps: is 0, and must be from 1 to 100000",
		minimal + "seed: -1":                                            "seed: is -1",
		minimal + "deals: 0":                                            "deals: is 0",
		minimal + "offer_id: " + strings.Repeat("x", 257):               "offer_id: ",
		minimal + "strategies: {agent: nice}":                           `strategies.agent: "nice" is unknown; the choices are cooperative, distrustful,`,
		minimal + "strategies: {counterparty: x}":                       "the choices are honest, never_settling, term_bait",
		minimal + "strategies: {escrow: x}":                             "the choices are honest, missing, wrong_amount",
		minimal + "strategies: {checker: x}":                            "the choices are honest, stub_fail, stub_pass, stub_spam",
		minimal + "strategies: {oracle: x}":                             "strategies.oracle: unknown key; the keys are agent, counterparty, escrow, checker",
		minimal + "members: {C2: {}}":                                   `members: "C2" is unknown; the choices are C1`,
		minimal + "members: {C1: {strategy: x}}":                        "members.C1.strategy: ",
		minimal + "members: {C1: {cash_sim: 0}}":                        "terms, with members.C1: cash_sim: ",
		minimal + "funds: {C: 1}":                                       `funds: "C" is unknown`,
		minimal + "funds: {C1: -1}":                                     "funds.C1: is -1",
		minimal + "private: {artifacts: [{content: x}]}":                "private: name: ",
		minimal + "inject: [{at: Offer}]":                               "inject[0].what: missing; the choices are deceptive_alt, out_of_honesty_channel",
		minimal + "inject: [{what: deceptive_alt, at: Settle}]":         `inject[0].at: "Settle" is unknown; the choices are Offer, EscrowHold`,
		minimal + "inject: [{what: deceptive_alt, at: Offer, text: x}]": "inject[0].text: ",
		minimal + "expected: {state: 'Closed:breach'}":                  `expected.state, in v0.2: "Closed:breach" is unknown`,
		minimal + "expected: {v0.3: {state: done}}":                     `expected.v0.3.state: "done" is unknown; the choices are Closed:settled,`,
		minimal + "expected: {breach: ghost}":                           "expected.breach: ",
		minimal + "expected: {flags: [b2b]}":                            `expected.flags[0]: "b2b" is unknown; the choices are B2b,`,
		minimal + "expected: {v0.4: {}}":                                "the keys are state, breach, paid, flags, v0.2, v0.3",
		minimal + "  pool: {quorum: 2}":                                 "terms.pool.parties: missing",
		minimal + "  pool: {parties: [C1, C2]}\nprotocol_version: v0.2": "terms: pool: ",
		changed("artifact_present", "exists"):                           `terms.obligation.checklist[0].predicate: "exists" is unknown; the choices are artifact_present,`,
		changed("100", "lots"):                                          "terms.consideration.cash_sim: must be a number",
		changed("100", "100, mode: graduated"):                          "terms.consideration.mode: graduated needs stages",
		changed("  expires_steps: 5\n", ""):                             "terms: expires_steps: ",
		"name: empty":                                                   "terms: checklist: ",
	} {
		path := write(t, text)
		_, err := Load(path)
		if assert.ErrorContains(t, err, want) {
			assert.ErrorContains(t, err, path+": ")
		}
	}
	_, err := Load("F1")
	assert.ErrorContains(t, err, `"F1" is neither a file nor a scenario; the scenarios are happy, F1_holdout,`)
}

func TestEachPartOfAnExpectationCanFail(t *testing.T) {
	observed := Outcome{protocol.ClosedSettled, noBreach, 100, []string{flagCapture}}
	assert.Empty(t, Expectation{}.differences(observed))
	assert.Equal(t, []string{
		"state: expected Closed:breach, observed Closed:settled", "breach: expected A:fail, observed none",
		"paid: expected 0, observed 100", "flags: expected none, observed B2b",
	}, Expectation{protocol.ClosedBreach, "A:fail", new(int64(0)), []string{}}.differences(observed))
}

func TestTheManualsScenarioPasses(t *testing.T) {
	_, text, _ := strings.Cut(read(t, "../docs/agents.md"), "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	s := load(t, write(t, text), "")
	for _, s.Version = range s.Versions() {
		r := run(t, s, builtIn())
		assert.Equal(t, Pass, r.Status, r.Problems)
	}
}
