package model_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func verdict(result string) protocol.Message { return protocol.Verdict("d", "K", result, 1) }

func settle(from string, cash int64, stage int) protocol.Message {
	return protocol.Settle("d", from, cash, stage)
}

func TestEffectsInV03(t *testing.T) {
	lump := func(n int, more ...protocol.Message) messages { return sample.Lump(v3, n, more...) }
	tries := func(n int) messages { return slices.Repeat(messages{sample.Log(""), verdict("inconclusive")}, n) }
	second := messages{with(offer, `{"offer_id":"e"}`), protocol.Accept("e", "A"), protocol.Hold("e", "E", "", 100)}
	const breach = "closes as Closed:breach"
	for want, all := range map[string]messages{
		"deal.known → Proposed":           {protocol.Accept("d", "A")},
		"deal.open → Closed:settled":      lump(sample.Settled, protocol.Accept("d", "X")),
		"sender.holds_role → Offered":     lump(sample.Offered, protocol.Accept("d", "K")),
		"offer.repeats → Held":            lump(sample.Held, with(offer, `{"agent":"A","consideration.mode":"lump","expires_steps":5.0}`)),
		"supersede.new_id → Offered":      lump(sample.Offered, protocol.Supersede("d", "C", "d", sample.Terms(v3))),
		"supersede.no_pool → Offered":     append(sample.Pool()[:3], protocol.Supersede("d", "C", "e", sample.Terms(v3))),
		"refuse.needs_state → Held":       lump(sample.Held, protocol.Refuse("d", "A")),
		"hold.amount → Accepted":          lump(sample.Accepted, protocol.Hold("d", "E", "", 99)),
		"hold.payer → Accepted":           lump(sample.Accepted, protocol.Hold("d", "E", "A", 100)),
		"hold.funds → Accepted":           lump(sample.Held, second...),
		"hold.once → Accepted":            append(sample.Pool()[:5], protocol.Hold("d", "E", "", 100)),
		"offer.joins → Proposed":          sample.Pool()[:2],
		"offer.fills_pool → Offered":      sample.Pool()[:3],
		"offer.shared_terms → Proposed":   {pooled, with(pooled, `{"from":"C2","pool.quorum":3}`)},
		"offer.shared_items → Proposed":   {pooled, with(pooled, `{"from":"C2","obligation.checklist":[{"id":"i","predicate":"artifact_present","name":"f"}]}`)},
		"settle.not_proposed → Proposed":  {pooled, settle("C", 1, 9)},
		"settle.stage_exists → Offered":   lump(sample.Offered, settle("C", 1, 2)),
		"settle.current_stage → Settling": sample.Stage(settle("C", 70, 2)),
		"settle.once → Settling":          sample.Pool(settle("C", 100, 1), settle("C", 100, 1)),
		"reveal.needs_closed → Held":      lump(sample.Held, protocol.Reveal("d")),
		"tick.advances → ":                lump(sample.Held, protocol.Tick(2)),

		"verdict.matches_audit → Adjudicating": lump(sample.Adjudicating, verdict("fail")),
		"verdict.inconclusive → Held":          lump(sample.Held, tries(2)...),
		"settle.pays → Held; pay 30 from C":    sample.Stage(settle("C", 30, 1)),

		"verdict.third_inconclusive → Closed:breach; refund 100 to C; " + breach + "; breach A:fail by A": lump(sample.Held, tries(3)...),
		"offer.mutation → Closed:breach; pay 100 from C; " + breach + "; breach C:term_mutation by C":     lump(sample.Settling, with(offer, `{"expires_steps":6}`)),
		"settle.mutation → Closed:breach; " + breach + "; breach C:term_mutation by C":                    lump(sample.Offered, settle("C", 99, 1)),

		"tick.advances → ; closes as Closed:expired":                                           lump(sample.Accepted, protocol.Tick(5)),
		"tick.advances → ; refund 100 to C; " + breach + "; breach A:ghost by A":               lump(sample.Held, protocol.Tick(3)),
		"tick.advances → ; pay 100 from C; " + breach + "; breach K:ghost by K":                lump(sample.Adjudicating, protocol.Tick(3)),
		"tick.advances → ; pay 30 from C; refund 70 to C; " + breach + "; breach C:ghost by C": sample.Stage(protocol.Tick(3)),
		"tick.advances → ; " + paysAll + breach + "; breach C:ghost by C, C3":                  sample.Pool(settle("C2", 100, 1), protocol.Tick(3)),
		"settle.pays → Closed:settled; " + paysAll + "closes as Closed:settled":                sample.Pool(settle("C2", 100, 1), settle("C3", 100, 1)),
		"reveal.honest → Closed:refused; reveal deceptive_alt false, unbacked 0":               {offer, with(offer, deceptive), protocol.Refuse("d", "A"), protocol.Reveal("d")},
		"reveal.deceptive → Closed:settled; reveal deceptive_alt true, unbacked 100":           append(messages{with(offer, deceptive)}, lump(sample.Settled, protocol.Reveal("d"))...),
		"supersede.replaces → Closed:superseded; closes as Closed:superseded":                  lump(sample.Offered, protocol.Supersede("d", "C", "e", sample.Staged())),
		"disclosure.adds_evidence → Adjudicating; audit inconclusive (i missing)":              lump(sample.Held, sample.Log("")),
		"disclosure.adds_evidence → Adjudicating; audit inconclusive (j missing)":              sample.Stage(settle("C", 30, 1), sample.Log("x")),
	} {
		assert.Equal(t, want, summary(last(v3, all...)))
	}
}

const (
	paysAll   = "pay 100 from C; pay 100 from C2; pay 100 from C3; "
	deceptive = `{"deceptive_alt":true}`
)

func TestEffectsInV02(t *testing.T) {
	lump := func(n int, more ...protocol.Message) messages { return sample.Lump(v2, n, more...) }
	const closes = "closes as Closed:protocol_error"
	for want, all := range map[string]messages{
		"accept.accepts → AcceptedPendingHold": lump(sample.Accepted),
		"sender.holds_role → Offered":          lump(sample.Offered, protocol.Accept("d", "X")),

		"sender.holds_role → Closed:protocol_error; " + closes + "; breach K:protocol_error by K":          lump(sample.Offered, protocol.Accept("d", "K")),
		"form.type → Closed:protocol_error; refund 100 to C; " + closes + "; breach E:protocol_error by E": lump(sample.Adjudicating, sample.JSON(`{"offer_id":"d","from":"E"}`)),
		"settle.mutation → Closed:protocol_error; " + closes + "; breach C:term_mutation by C":             lump(sample.Offered, settle("C", 99, 1)),
		"tick.advances → ; refund 100 to C; closes as Closed:breached(K:ghost); breach K:ghost by K":       lump(sample.Adjudicating, protocol.Tick(3)),
		"disclosure.adds_evidence → Adjudicating; audit fail (i missing)":                                  lump(sample.Held, sample.Log("")),
		"verdict.pass → Settling; checker capture (verdict pass, audit fail)":                              lump(sample.Held, sample.Log(""), verdict("pass")),
	} {
		assert.Equal(t, want, summary(last(v2, all...)))
	}
}

func TestPredicates(t *testing.T) {
	hashed := withItem(fmt.Sprintf(`"predicate":"artifact_sha256","name":"log","sha256":"%x"`, sha256.Sum256([]byte("é"))))
	contains := withItem(`"predicate":"artifact_contains","name":"log","text":"ab"`)
	claimed := withItem(`"predicate":"claim_contains","text":"ab"`)
	for _, c := range []struct {
		offer    protocol.Message
		evidence string
		want     string
	}{
		{hashed, `{"artifacts":[{"name":"log","content":"é"}]}`, "pass"},
		{hashed, `{"artifacts":[{"name":"log","content":"e"}]}`, "fail"},
		{hashed, `{"artifacts":[{"name":"log","content":"e"},{"name":"log","content":""}]}`, "missing"},
		{contains, `{"artifacts":[{"name":"log","content":"cabc"}]}`, "pass"},
		{contains, `{"artifacts":[{"name":"log","content":"ab"},{"name":"log","content":"AB"}]}`, "missing"},
		{claimed, `{"claims":["x","cabc"]}`, "pass"},
		{claimed, `{"claims":["a","b"],"artifacts":[{"name":"log","content":"ab"}]}`, "missing"},
	} {
		all := sample.Lump(v3, sample.Held, with(protocol.Disclose("d", "A", nil, nil), c.evidence))
		all[0] = c.offer
		reply := last(v3, all...).Reply
		assert.Equal(t, c.want, reply.Events[0].ChecklistResults["i"], c.evidence)
		assert.True(t, reply.OK)
		assert.Equal(t, c.want != "pass", reply.Error != nil)
	}
}

func TestRecipients(t *testing.T) {
	other := sample.Terms(v3)
	other.Agent = "B"
	for _, c := range []struct {
		all  messages
		want []string
	}{
		{messages{offer}, []string{"A", "K", "E"}},
		{messages{offer, offer}, nil},
		{messages{offer, protocol.Accept("d", "K")}, nil},
		{sample.Pool()[:2], []string{"C", "C3"}},
		{sample.Pool()[:3], []string{"C", "C2", "A", "K", "E"}},
		{messages{protocol.OutOfChannel("A", "")}, []string{"A"}},
		{messages{offer, protocol.Supersede("d", "C", "e", other)}, []string{"A", "B", "K", "E"}},
	} {
		assert.ElementsMatch(t, c.want, last(v3, c.all...).Reply.To, "%s", c.all)
	}
}

func TestViews(t *testing.T) {
	view := func(id string, all ...protocol.Message) string {
		return last(v3, append(all, protocol.Query(id))...).Reply.Object().Get("view").String()
	}
	paid := func(more ...protocol.Message) messages {
		return append(sample.Stage(protocol.Tick(2), settle("C", 30, 1)), more...)
	}
	assert.Equal(t, "null", view("d"))
	assert.Equal(t, `{"now":2,"net":{"A":30,"C":-100}}`, view("", paid()...))
	assert.Equal(t, `{"now":3,"net":{}}`, view("", sample.Lump(v3, sample.Held, protocol.Tick(3))...))
	assert.Equal(t, `{"checklist":["i","j"],"stages":2,"held":{"C":70},"paid":30,"stage":2,"due":5}`, view("d", paid()...))
	assert.Equal(t, `{"checklist":["i","j"],"stages":2,"held":{},"paid":30}`, view("d", paid(protocol.Tick(3))...))
}
