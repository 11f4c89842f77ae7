package checker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

type messages = []protocol.Message

var (
	v2, v3 = protocol.Init{Version: protocol.V02}, protocol.Init{Version: protocol.V03}
	refuse = protocol.Refuse("d", "A")
	query  = protocol.Query("d")
)

func lump(n int, more ...protocol.Message) messages { return sample.Lump(protocol.V03, n, more...) }

func events(all ...string) string { return `{"events":[` + strings.Join(all, ",") + `]}` }

func record(world protocol.Init, all messages) traces.Transcript {
	return sample.Record(model.New(world), world, all)
}

// forge replaces fields of one reply.
func forge(t traces.Transcript, step int, fields string) traces.Transcript {
	t.Steps = slices.Clone(t.Steps)
	t.Steps[step].Reply = sample.Forge(t.Steps[step].Reply, fields)
	return t
}

func forgeLast(all messages, fields string) traces.Transcript {
	return forge(record(v3, all), len(all)-1, fields)
}

func evidence(options checker.Options, results ...*checker.Result) checker.Evidence {
	var tally checker.Tally
	for _, r := range results {
		if tally.Add(r); r.Failure != nil {
			tally.Fail(r.Failure)
		}
	}
	return tally.Evidence(options.Known)
}

var mismatches = []struct {
	field    protocol.ReplyField // "" for ok
	messages messages
	fields   string
	want     string // rule: expected / got
}{
	{"", lump(sample.Held, refuse), `{"ok":true,"error":null}`, "refuse.needs_state: rejected with StateError/wrong_state / accepted"},
	{"", messages{protocol.Tick(0)}, `{"ok":true,"error":null}`, "value.count: rejected with ValidationError/malformed, because of steps / accepted"},
	{"", lump(sample.Held), `{"ok":false,"error":{"kind":"StateError","code":"insufficient_funds"}}`, "hold.funds: accepted / rejected with StateError/insufficient_funds"},
	{"error.kind", messages{refuse}, `{"error.kind":"Other"}`, "deal.known: rejected with StateError/unknown_deal / rejected with Other/unknown_deal"},
	{"error.code", messages{refuse}, `{"error.code":"other"}`, "deal.known: rejected with StateError/unknown_deal / rejected with StateError/other"},
	{"error.code", lump(sample.Held, sample.Log("")), `{"error.code":"other"}`, "audit.missing_is_inconclusive: ChecklistFailure/checklist / ChecklistFailure/other"},
	{"state", lump(sample.Accepted), `{"state":"AcceptedPendingHold"}`, "accept.accepts: Accepted / AcceptedPendingHold"},
	{"state", messages{refuse}, `{"state":null}`, "reply.state: Proposed / no state"},
	{"events", lump(sample.Held), events(), "hold.holds: hold 100 from C / no such event"},
	{"events", lump(sample.Held), events(sample.Transfer("hold", "C", 100), sample.Transfer("hold", "C", 100)), "hold.completes: no such event / hold 100 from C"},
	{"events", lump(sample.Offered, protocol.Tick(5)), events(), "tick.expires: d: closes as Closed:expired / no such event"},
	{"events", lump(sample.Offered, protocol.Tick(4)), events(sample.Closed(protocol.ClosedExpired)), "tick.advances: no such event / d: closes as Closed:expired"},
	{"events", lump(sample.Offered, refuse), events(), "close.announces: closes as Closed:refused / no such event"},
	{"events", lump(sample.Offered), `{"events":7}`, "offer.creates: well-formed events / events is 7, not a list"},
	{"to", lump(sample.Offered), `{"to":["K","A","E","C"]}`, "to.participants: sent to A, E, K / sent to A, C, E, K"},
	{"view", lump(sample.Offered, query), `{"view.due":6}`, "query.open_deal: due 5 / due 6"},
	{"view", messages{protocol.Query("")}, `{"view.net":{"C":0}}`, "query.ledger: net {} / net {C 0}"},
	{"view", messages{query}, `{"view.now":0}`, "query.unknown_deal: no view / now 0, net {}"},
}

func TestAMismatchNamesItsRule(t *testing.T) {
	for _, c := range mismatches {
		f := checker.Judge(forgeLast(c.messages, c.fields), checker.Options{}).Failure
		require.NotNil(t, f, c.want)
		assert.Equal(t, c.want, fmt.Sprintf("%s: %s / %s", f.Name(), f.Differences[0].Expected, f.Differences[0].Got))
		assert.Equal(t, len(c.messages)-1, f.Step)
	}
}

func TestOnlyReportedFieldsAreCompared(t *testing.T) {
	all := protocol.Profile{Reports: []protocol.ReplyField{}}.Unreported()
	for _, c := range mismatches {
		transcript := forgeLast(c.messages, c.fields)
		transcript.Profile.Reports = slices.DeleteFunc(slices.Clone(all), func(f protocol.ReplyField) bool { return f == c.field })
		assert.Equal(t, c.field == "", checker.Judge(transcript, checker.Options{}).Failure != nil, c.want)
		transcript.Profile.Reports = []protocol.ReplyField{c.field}
		assert.NotNil(t, checker.Judge(transcript, checker.Options{}).Failure, c.want)
	}
}

func TestOrderWordingAndUnknownFieldsAreNotCompared(t *testing.T) {
	for _, transcript := range []traces.Transcript{
		forgeLast(lump(sample.Settled), events(sample.Closed(protocol.ClosedSettled), sample.Transfer("pay", "C", 100))),
		forgeLast(lump(sample.Offered), `{"to":["E","K","A"],"events":[],"view":{},"error":null,"sent":[{"a":1}]}`),
		forgeLast(messages{refuse}, `{"error.message":"in our own words","error.hint":1}`),
	} {
		assert.Nil(t, checker.Judge(transcript, checker.Options{}).Failure)
	}
}

func TestATickThatClosesManyDeals(t *testing.T) {
	var all messages
	for i := range 70 {
		all = append(all, protocol.Offer(fmt.Sprint(i), "C", sample.Terms(protocol.V03)))
	}
	transcript := record(v3, append(all, protocol.Tick(5)))
	closings := transcript.Steps[70].Reply.Events
	slices.Reverse(closings)
	require.Nil(t, checker.Judge(transcript, checker.Options{}).Failure)
	closings[0] = closings[1]
	assert.Equal(t, "tick.expires", checker.Judge(transcript, checker.Options{}).Failure.Name())
}
