package monitor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type messages = []protocol.Message

var world = protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C": 150}}

func lump(n int, more ...protocol.Message) messages { return sample.Lump(protocol.V03, n, more...) }

func events(all ...string) string { return `{"ok":true,"events":[` + strings.Join(all, ",") + `]}` }

// forgery is a run of the model whose last reply has some fields replaced.
type forgery struct {
	messages messages
	fields   string
	detail   string // of the violation
}

var (
	accepted = `{"ok":true}`
	settle   = protocol.Settle("d", "C", 100, 1)
	hold     = protocol.Hold("d", "E", "", 100)
	query    = protocol.Query("d")
	settled  = sample.Closed(protocol.ClosedSettled)
	breach   = sample.Closed(protocol.ClosedBreach)
	pay      = func(cash int64) string { return sample.Transfer("pay", "C", cash) }
	refund   = func(cash int64) string { return sample.Transfer("refund", "C", cash) }
	other    = func(m protocol.Message) protocol.Message { return sample.With(m, `{"offer_id":"e"}`) }
)

var forgeries = map[string][]forgery{
	"conservation": {
		{lump(sample.Settled), events(pay(100), refund(100), settled), "100 more left C's hold in d than went into it"},
		{lump(sample.Offered, protocol.Tick(5)), events(refund(100), sample.Closed(protocol.ClosedExpired)), "100 more left C's hold"},
		{lump(sample.Held, query), `{"view.held":{"C":99}}`, "d shows 99 held for C, but the transfers leave 100"},
		{lump(sample.Held, query), `{"view.held":{"C":100,"X":1}}`, "d shows 1 held for X, but the transfers leave 0"},
		{lump(sample.Settled, protocol.Query("")), `{"view.net":{"C":-100}}`, "a net of 0 for A, but the transfers come to 100"},
	},
	"no_overdraft": {
		{lump(sample.Held, other(lump(1)[0]), protocol.Accept("e", "A"), other(hold)),
			events(strings.Replace(sample.Transfer("hold", "C", 100), `"d"`, `"e"`, 1)), "C has funds of 150 and a net of -200"},
		{messages{protocol.Query("")}, `{"view.net":{"C":-151}}`, "a net of -151"},
	},
	"ordering": {
		{lump(sample.Offered, hold), accepted, "a hold is accepted in d before any Accept"},
		{messages{sample.Log("x")}, accepted, "before any offer"},
		{append(sample.Pool()[:6], sample.Log("x")), accepted, "before C3's hold"},
	},
	"closed_is_final": {
		{lump(sample.Settled, protocol.Refuse("d", "A")), `{"state":"Closed:refused"}`, "d changes after it closed as Closed:settled"},
		{lump(sample.Settled, protocol.Tick(1)), events(refund(1)), "d changes after it closed"},
		{lump(sample.Settled, query, query), `{"view.paid":0}`, "d changes after it closed"},
	},
	"nothing_stranded": {
		{lump(sample.Held, protocol.Tick(3)), events(refund(60), breach), "d is closed and still holds 40 of C's"},
		{lump(sample.Settled, query), `{"view.held":{"C":1}}`, "still holds 1 of C's"},
	},
	"terms_bind": {
		{lump(sample.Held), events(sample.Transfer("hold", "C", 99)), "99 is held from C, who offered 100"},
		{lump(sample.Held), events(sample.Transfer("hold", "X", 100)), "100 is held from X, who offered nothing"},
		{lump(sample.Held, hold), events(sample.Transfer("hold", "C", 100)), "held a second time"},
		{lump(sample.Held), events(sample.Transfer("hold", "C", 100), sample.Transfer("hold", "C", 100)), "held a second time"},
		{lump(sample.Settled), events(sample.Transfer("pay", "X", 100)), "100 is paid from X, who offered nothing"},
		{sample.Stage(protocol.Settle("d", "C", 30, 1)), events(pay(70)), "C pays 70 for stage 1, and offered 30"},
		{sample.Stage(protocol.Settle("d", "C", 30, 1), protocol.Settle("d", "C", 30, 1)), events(pay(30)), "a second time"},
	},
	"quorum": {
		{sample.Pool(settle), `{"state":"Closed:settled"}`, "d is settled by 1 counterparties, and its quorum is 2"},
		{sample.Pool(settle, settle), events(settled), "its quorum is 2"},
	},
	"outsiders_are_powerless": {
		{lump(sample.Offered, protocol.Accept("d", "X")), `{"ok":true,"state":"Accepted"}`, `"X" is no participant of d, and changes it`},
		{lump(sample.Offered, query, protocol.Accept("d", "X"), query), `{"view.due":4}`, "only non-participants have sent it anything"},
	},
	"oracle_secrecy": {
		{lump(sample.Offered), `{"sent":[{"type":"Offer","deceptive_alt":false}]}`, "outside an OracleReveal event"},
		{lump(sample.Offered), `{"events":[{"type":"Note","offer_id":"d","deceptive_alt":true}]}`, "outside an OracleReveal event"},
	},
	"deals_end": {
		{lump(sample.Offered, protocol.Tick(5)), events(), "d is still open at time 5, and was due by 5"},
		{lump(sample.Held, query, protocol.Tick(3)), events(), "at time 3, and was due by 3"},
	},
	"rejection_is_harmless": {
		{lump(sample.Offered, hold), `{"state":"Held"}`, "a rejected message changes d"},
		{lump(sample.Offered, query, hold, query), `{"view.due":4}`, "every message to it since it was last seen was rejected"},
	},
	"performer_is_paid": {
		{lump(sample.Adjudicating, protocol.Tick(3)), events(refund(100), breach), "stage 1 of d passed its audit, and the deal closed without C paying it"},
	},
	"only_performers_are_paid": {
		{lump(sample.Held, sample.Log(""), protocol.Tick(3)), events(pay(100), breach), "stage 1 of d is paid, and its latest audit did not pass"},
		{sample.Stage(protocol.Settle("d", "C", 30, 1), protocol.Tick(3)), events(pay(70), breach), "stage 2 of d is paid"},
	},
}

// observe returns what the last reply breaks, by property. No earlier reply may break anything.
func (f forgery) observe(t *testing.T, profile protocol.Profile) map[string]string {
	steps := sample.Record(model.New(world), world, f.messages).Steps
	book, last := monitor.New(world, profile), steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		require.Empty(t, book.Observe(step.Message, step.Reply))
	}
	broken := map[string]string{}
	for _, v := range book.Observe(last.Message, sample.Forge(last.Reply, f.fields)) {
		broken[v.Property.Name] = v.Detail
	}
	return broken
}

func TestEachMonitorFires(t *testing.T) {
	require.Len(t, monitor.Properties(), 13)
	for _, p := range monitor.Properties() {
		t.Run(p.Name, func(t *testing.T) {
			require.NotEmpty(t, forgeries[p.Name])
			for _, f := range forgeries[p.Name] {
				assert.Contains(t, f.observe(t, protocol.Profile{})[p.Name], f.detail)
				f.fields = `{}`
				assert.Empty(t, f.observe(t, protocol.Profile{}), "unforged")
			}
		})
	}
}

func TestMonitorsReadOnlyWhatIsReported(t *testing.T) {
	onlyOK, onlyState := protocol.Profile{Reports: []protocol.ReplyField{}}, protocol.Profile{Reports: []protocol.ReplyField{protocol.FieldState}}
	for name, all := range forgeries {
		for _, f := range all {
			if !monitor.Observable(onlyOK).Has(monitor.Lookup(name)) {
				assert.NotContains(t, f.observe(t, onlyOK), name)
			}
		}
	}
	wrongHold := forgery{messages: lump(sample.Accepted, protocol.Hold("d", "E", "", 99)), fields: accepted}
	assert.Contains(t, wrongHold.observe(t, onlyOK), "terms_bind")
	overdue := forgery{messages: lump(sample.Offered, protocol.Tick(5), query), fields: `{"state":"Offered"}`}
	assert.Contains(t, overdue.observe(t, onlyState), "deals_end")
}

func TestTheFlagMayBeANameOrInAReveal(t *testing.T) {
	named := protocol.Offer("d", "deceptive_alt", sample.Terms(protocol.V03))
	for _, all := range []messages{
		lump(sample.Settled, protocol.Reveal("d")),
		{named, protocol.Accept("d", "A"), hold, query},
		{named, protocol.Accept("d", "A"), hold, protocol.Query("")},
	} {
		assert.Empty(t, forgery{messages: all, fields: `{}`}.observe(t, protocol.Profile{}))
	}
	assert.Empty(t, forgery{messages: messages{named}, fields: `{"sent":{"deceptive_alt":[]}}`}.observe(t, protocol.Profile{}))
}

func TestTwinDropsOnlyBooleanFlags(t *testing.T) {
	mistyped := sample.With(hold, `{"deceptive_alt":"yes"}`)
	assert.Nil(t, monitor.Twin(messages{hold, mistyped}))
	assert.Equal(t, messages{hold, mistyped}, monitor.Twin(messages{sample.With(hold, `{"deceptive_alt":false}`), mistyped}))
}

// Whatever a target reports, correct replies break nothing but the three weaknesses of v0.2.
func TestCorrectRepliesBreakNothing(t *testing.T) {
	fields := []protocol.ReplyField{protocol.FieldState, protocol.FieldEvents, protocol.FieldView}
	for _, version := range protocol.Versions() {
		vectors, err := traces.Load("../../testdata/vectors/"+string(version)+".jsonl.gz", "")
		require.NoError(t, err)
		var weaknesses monitor.Set
		for subset := range 1 << len(fields) {
			profile := protocol.Profile{Reports: []protocol.ReplyField{}}
			for i, field := range fields {
				if subset>>i&1 == 1 {
					profile.Reports = append(profile.Reports, field)
				}
			}
			for _, vector := range vectors {
				book := monitor.New(vector.Init, profile)
				for _, step := range vector.Steps {
					for _, v := range book.Observe(step.Message, step.Reply) {
						require.True(t, protocol.Preset(protocol.V02).IsWeakness(v.Property.Name), "%s:%d, reporting %v: %s", version, step.Line, profile.Reports, v.Detail)
						weaknesses.Add(v.Property)
					}
				}
			}
		}
		for _, p := range monitor.Properties() {
			assert.Equal(t, protocol.Preset(version).IsWeakness(p.Name), weaknesses.Has(p), "%s in %s", p.Name, version)
		}
	}
}

func TestAResumedBookRemembersItsDeals(t *testing.T) {
	first := monitor.New(world, protocol.Profile{})
	for _, step := range sample.Record(model.New(world), world, lump(sample.Held)).Steps {
		first.Observe(step.Message, step.Reply)
	}
	resumed := monitor.New(world, protocol.Profile{})
	resumed.Restore(4, map[string]int64{"C": -100}, first.Deal("d"))
	violations := resumed.Observe(protocol.Tick(1), &protocol.Reply{OK: true})
	require.Len(t, violations, 1)
	assert.Equal(t, "deals_end", violations[0].Property.Name)
}
