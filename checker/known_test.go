package checker_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func known(rules ...string) (options checker.Options) {
	for _, rule := range rules {
		options.Known = append(options.Known, checker.Waiver{Rule: rule})
	}
	return options
}

// lateRefusal is a target that takes a Refuse in Held, and so differs in every later reply too.
func lateRefusal() traces.Transcript {
	t := record(v3, lump(sample.Held, refuse, query))
	t = forge(t, 3, `{"ok":true,"error":null,"state":"Closed:refused","to":["C","K","E"]}`)
	t = forge(t, 3, events(sample.Transfer("refund", "C", 100), sample.Closed(protocol.ClosedRefused)))
	return forge(t, 4, `{"state":"Closed:refused"}`)
}

func TestAWaivedMismatchIsCountedAndEndsTheTranscript(t *testing.T) {
	options := known("refuse.needs_state", "hold.funds")
	r := checker.Judge(lateRefusal(), options)
	require.Nil(t, r.Failure)
	assert.Equal(t, 4, r.Judged)
	assert.Equal(t, "refuse.needs_state", r.EndedBy().ID)

	e := evidence(options, r, r)
	assert.Equal(t, map[string]int{"refuse.needs_state": 2, "hold.funds": 0}, e.Waived)
	assert.Subset(t, e.Unreached, []string{"refuse.needs_state", "query.open_deal"}, "the waiver puts these out of reach")
	assert.NotContains(t, e.Unreached, "hold.holds")
}

func TestEveryDifferenceMustBelongToAListedRule(t *testing.T) {
	assert.Equal(t, "refuse.needs_state", checker.Judge(lateRefusal(), known("refuse.closes")).Failure.Name())

	twice := forgeLast(lump(sample.Offered, refuse), `{"events":[],"to":[]}`)
	assert.Equal(t, "to.participants", checker.Judge(twice, known("close.announces")).Failure.Name())
	assert.Equal(t, "close.announces", checker.Judge(twice, known("to.participants")).Failure.Name())
	assert.Nil(t, checker.Judge(twice, known("close.announces", "to.participants")).Failure)
}

func TestTheTranscriptGoesOnIfOnlyRecipientsOrTheErrorDiffer(t *testing.T) {
	transcript := record(v3, lump(sample.Held, refuse, refuse, query))
	transcript = forge(forge(forge(transcript, 0, `{"to":[]}`), 3, `{"error.code":"too_late"}`), 4, `{"error.kind":"Late"}`)
	options := known("to.participants", "refuse.needs_state")
	r := checker.Judge(transcript, options)
	assert.Nil(t, r.Failure)
	assert.Nil(t, r.EndedBy())
	assert.Len(t, r.Excused, 3)
	assert.Equal(t, "query.open_deal", checker.Judge(forge(transcript, 5, `{"view.due":2}`), options).Failure.Name())
}

func TestAWaivedErrorCodeDoesNotHideAChangeOfState(t *testing.T) {
	transcript := forgeLast(lump(sample.Offered, protocol.Accept("d", "K"), query), `{"state":"Accepted"}`)
	transcript = forge(transcript, 1, `{"error.code":"forbidden"}`)
	assert.NotNil(t, checker.Judge(transcript, known("sender.holds_role")).Failure)
}

func TestASilentEntryEndsTheTranscriptWheneverItsRuleApplies(t *testing.T) {
	transcript := forgeLast(lump(sample.Held, query), `{"view.due":5}`)
	options := known("deadline.restarts")
	assert.Equal(t, "query.open_deal", checker.Judge(transcript, options).Failure.Name())

	options.Known[0].Silent = true
	r := checker.Judge(transcript, options)
	assert.Nil(t, r.Failure)
	assert.Equal(t, sample.Held, r.Judged)
	assert.Equal(t, "deadline.restarts", r.EndedBy().ID)
	assert.Equal(t, "to.participants", checker.Judge(forge(transcript, 2, `{"to":[]}`), options).Failure.Name(), "that reply is still compared")
}

func TestWhatAWaivedDifferenceBreaksIsShownAsWaived(t *testing.T) {
	early := forgeLast(lump(sample.Offered, protocol.Hold("d", "E", "", 100)), `{"ok":true,"error":null}`)
	options := known("hold.needs_state")
	r := checker.Judge(early, options)
	require.Nil(t, r.Failure)
	assert.Equal(t, checker.Waived, evidence(options, r).Properties["ordering"])
}

func TestAFailureGivesTheEntryThatWaivesIt(t *testing.T) {
	leak := forgeLast(lump(sample.Offered), `{"deceptive_alt":true}`)
	all := []traces.Transcript{leak}
	for _, c := range mismatches {
		all = append(all, forgeLast(c.messages, c.fields))
	}
	for _, transcript := range all {
		failure := checker.Judge(transcript, checker.Options{}).Failure
		for _, entries := range []checker.Known{{failure.Waiver("deliberate")}, failure.Waivers("deliberate")} {
			require.NoError(t, entries.Validate())
			assert.Nil(t, checker.Judge(transcript, checker.Options{Known: entries}).Failure, "%v", entries)
		}
	}
}

func TestTheEntriesOfAFailureAreTheNarrowest(t *testing.T) {
	entries := func(t traces.Transcript) checker.Known {
		return checker.Judge(t, checker.Options{}).Failure.Waivers("")
	}
	assert.Equal(t, checker.Known{{Rule: "refuse.needs_state", Fields: "ok state events to"}}, entries(lateRefusal()))
	assert.Equal(t, checker.Known{{Rule: "deal.known", Fields: "error.code"}}, entries(forgeLast(messages{refuse}, `{"error.code":"other"}`)))
	assert.Equal(t, checker.Known{{Rule: "close.announces", Fields: "events"}, {Rule: "to.participants", Fields: "to"}},
		entries(forgeLast(lump(sample.Offered, refuse), `{"events":[],"to":[]}`)))
}

func judgeWith(t traces.Transcript, entries ...checker.Waiver) *checker.Result {
	return checker.Judge(t, checker.Options{Known: entries})
}

func TestFieldsLimitWhatMayDiffer(t *testing.T) {
	code := checker.Waiver{Rule: "refuse.needs_state", Fields: "error.code"}
	assert.Nil(t, judgeWith(forgeLast(lump(sample.Held, refuse), `{"error.code":"late"}`), code).Failure)
	assert.NotNil(t, judgeWith(forgeLast(lump(sample.Held, refuse), `{"error.code":"late","error.kind":"Late"}`), code).Failure)
	assert.NotNil(t, judgeWith(lateRefusal(), code).Failure)
	assert.NotNil(t, judgeWith(lateRefusal(), checker.Waiver{Rule: "refuse.needs_state", Fields: "ok state to"}).Failure)
	assert.False(t, checker.Known{code}.Lists("refuse.needs_state"))
}

func TestWhenLimitsWhereAnEntryApplies(t *testing.T) {
	when := func(condition string) *checker.Failure {
		return judgeWith(lateRefusal(), checker.Waiver{Rule: "refuse.needs_state", When: condition}).Failure
	}
	assert.Nil(t, when(`before.deal.state == "Held" && reply.ok && len(before.deals) == 1`))
	assert.NotNil(t, when(`before.deal.state == "Settling"`))
	assert.ErrorContains(t, when(`before.deals[5].closed`).BrokenWaiver, "the when of refuse.needs_state could not be evaluated")

	silent := checker.Waiver{Rule: "deadline.restarts", Silent: true, When: `message.type == "Verdict"`}
	assert.Equal(t, sample.Settling, judgeWith(record(v3, lump(sample.Settled)), silent).Judged)

	leak := forgeLast(lump(sample.Offered), `{"deceptive_alt":true}`)
	assert.Nil(t, judgeWith(leak, checker.Waiver{Property: "oracle_secrecy", When: `message.type == "Offer"`}).Failure)
	assert.NotNil(t, judgeWith(leak, checker.Waiver{Property: "oracle_secrecy", When: `message.type == "Accept"`}).Failure)
}

func TestAWaivedErrorDoesNotCoverWhatElseTheRejectionDid(t *testing.T) {
	closes := forgeLast(lump(sample.Offered, protocol.Accept("d", "K")), `{"error.code":"forbidden","state":"Closed:refused"}`)
	assert.Equal(t, "reject.changes_nothing", judgeWith(closes, checker.Waiver{Rule: "sender.holds_role"}).Failure.Name())
}

func loadKnown(t *testing.T, text string) (checker.Known, error) {
	path := filepath.Join(t.TempDir(), "known")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return checker.LoadKnown(path)
}

func TestKnownDifferencesAreJSONOrYAML(t *testing.T) {
	for _, text := range []string{
		`[{"rule":"hold.funds","reason":"no","silent":true},{"test_id":"MP-02","reason":"2"}]`,
		"\uFEFF# ours\r\n- rule: hold.funds\r\n  reason: no\r\n  silent: true\r\n\r\n- {test_id: MP-02, reason: '2'}",
	} {
		got, err := loadKnown(t, text)
		require.NoError(t, err)
		assert.Equal(t, checker.Known{{Rule: "hold.funds", Reason: "no", Silent: true}, {TestID: "MP-02", Reason: "2"}}, got)
	}
	got, err := loadKnown(t, "- {rule: hold.funds, fields: [ok, error.code], when: reply.ok}")
	require.NoError(t, err)
	assert.True(t, got[0] == checker.Waiver{Rule: "hold.funds", Fields: "ok error.code", When: "reply.ok"}, "a Waiver is comparable")
}

func TestABadEntryIsAnError(t *testing.T) {
	for text, cause := range map[string]string{
		`[{"rule":"hold.funds"},{"rule":"refuse.state"}]`: `known: entry 2: no rule "refuse.state"; there are refuse.needs_state, refuse.closes`,
		`[{"rule":"nothing"}]`:                            "`verify rules` lists them",
		`[{"rule":"target.crash"}]`:                       "no rule",
		`[{"rule":"quorum"}]`:                             "is a property, not a rule",
		`[{"property":"fairness"}]`:                       `no property "fairness"; there are conservation`,
		`[{"reason":"why"}]`:                              "needs exactly one of",
		`[{"rule":"hold.funds","test_id":"X"}]`:           "needs exactly one of",
		`[{"test_id":"X","silent":true}]`:                 "only a rule can be silent",
		`[{"rules":"hold.funds"}]`:                        "[0].rules: unknown key; the keys are rule, property, test_id, reason, silent",
		`[{"rule":"hold.funds","fields":[]}]`:             "[0].fields: must be a list of one or more",
		`[{"rule":"hold.funds","fields":"ok"}]`:           "[0].fields: must be a list",
		`[{"rule":"hold.funds","fields":["error"]}]`:      `fields: no field "error"; there are ok, state, error.kind`,
		`[{"property":"quorum","fields":["ok"]}]`:         "only a rule can have fields",
		`[{"test_id":"X","when":"true"}]`:                 "only a rule or a property can have when",
		`[{"rule":"hold.funds","when":"reply.okay"}]`:     "when: line 1, column",
		`[{"rule":"hold.funds","when":" "}]`:              "when: ",
		`{"rule":"hold.funds"}`:                           "the top level: must be a list",
	} {
		_, err := loadKnown(t, text)
		assert.ErrorContains(t, err, cause)
	}
}
