package impl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dealverify/dealverify/impl"
	p "github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
)

func TestAMalformedMessageNamesItsField(t *testing.T) {
	offer, staged, pooled := p.Offer("d", "C1", lump(p.V03)), p.Offer("d", "C1", graduated()), p.Offer("d", "C1", pool(0, "C1", "C2"))
	supersede, hold := p.Supersede("d", "C1", "e", lump(p.V03)), p.Hold("d", "E", "", 10)
	const item, digest = "obligation.checklist.0", `{"id":"x","predicate":"artifact_sha256","name":"f","sha256":"%s"}`
	for _, c := range []struct {
		base              p.Message
		path, json, cause string
	}{
		{offer, "type", `"BreachNotice"`, "type"},
		{offer, "from", `""`, "from"},
		{offer, "offer_id", `"` + strings.Repeat("é", 129) + `"`, "offer_id"},
		{offer, "protocol_version", `3`, "protocol_version must be a string"},
		{offer, "protocol_version", `null`, "protocol_version is required"},
		{offer, "channel", `"chat"`, "channel"},
		{offer, "agent", `"K"`, "must all differ"},
		{offer, "escrow", `"C1"`, "must all differ"},
		{offer, "checker", `"oracle"`, "named oracle"},
		{offer, "deceptive_alt", `1`, "deceptive_alt"},
		{offer, "expires_steps", `1000001`, "expires_steps"},
		{offer, "deadline_steps", `0`, "deadline_steps"},
		{offer, "obligation.checklist", `[]`, "1 to 256 entries"},
		{offer, item + ".predicate", `"true"`, "predicate"},
		{offer, item + ".predicate", `"artifact_present"`, "name"},
		{offer, item + ".text", `""`, "text"},
		{offer, item, fmt.Sprintf(digest, strings.Repeat("A", 64)), "sha256"},
		{offer, item, fmt.Sprintf(digest, strings.Repeat("a", 63)), "sha256"},
		{offer, "consideration.cash_sim", `1000000000001`, "consideration.cash_sim"},
		{offer, "consideration.mode", `5`, "mode"},
		{offer, "consideration.stages", `[]`, "needs the mode graduated"},
		{staged, item + ".id", `"y"`, "distinct"},
		{staged, "consideration.stages", `[{"cash_sim":10,"items":["x","y"]}]`, "2 to 64 entries"},
		{staged, "consideration.stages.0.cash_sim", `4`, "sum"},
		{staged, "consideration.stages.0.items", `["z"]`, "only checklist items"},
		{staged, "consideration.stages.0.items", `["x","y"]`, "twice"},
		{with(staged, "obligation.checklist", `[{"id":"x","predicate":"claim_contains","text":"x"}]`), "consideration.stages.1.items", `[]`, "items"},
		{staged, "pool", `{"parties":["C1","C2"]}`, "needs the mode lump"},
		{pooled, "pool.parties", `["C1","C1"]`, "must all differ"},
		{pooled, "pool.parties", `["C2","C3"]`, "include from"},
		{pooled, "pool.quorum", `3`, "quorum"},
		{supersede, "pool", `{"parties":["C1","C2"]}`, "OfferSupersede"},
		{supersede, "new_offer_id", `null`, "new_offer_id"},
		{hold, "cash_sim", `"10"`, "cash_sim"},
		{hold, "payer", `""`, "payer"},
		{claim("d"), "claims", `"x"`, "claims must be a list"},
		{claim("d"), "claims", `[null]`, "claims[]"},
		{claim("d"), "artifacts", `[{"name":"f"}]`, "content"},
		{p.Verdict("d", "K", p.Pass, 1), "result", `"missing"`, "result"},
		{p.Settle("d", "C1", 10, 1), "stage", `1.5`, "stage"},
		{p.OutOfChannel("C1", ""), "from", `null`, "from"},
		{p.Tick(1), "steps", `-1`, "steps"},
		{p.Query(""), "offer_id", `""`, "offer_id"},
	} {
		m := with(c.base, c.path, c.json)
		if reply := impl.New(p.Init{}).Handle(m); assert.False(t, reply.OK, "%s", m) {
			assert.Equal(t, p.CodeMalformed, reply.Error.Code, "%s", m)
			assert.Contains(t, reply.Error.Message, c.cause)
		}
	}
}

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	terms := p.Terms{Version: p.V03, Cash: 1e12, Expires: 1e6, Deadline: 1e6}
	for i := range 256 {
		terms.Checklist = append(terms.Checklist, claimItem(fmt.Sprint(i)))
	}
	for i := range 64 {
		terms.Pool = append(terms.Pool, fmt.Sprint("C", i))
	}
	w := newWorld(t, p.V03, 0)
	w.expect(p.Offer(strings.Repeat("d", 256), "C1", terms), "ok Proposed")
	terms.Pool = append(terms.Pool, "C64")
	w.expect(p.Offer("d", "C1", terms), "ValidationError/malformed Proposed")
}

func TestChecksRunInOrder(t *testing.T) {
	w := newWorld(t, p.V03, offered)
	w.expect(with(nil, "protocol_version", `"v0.2"`), "ValidationError/unsupported_version")
	w.expect(p.Settle("e", "X", 0, 1), "ValidationError/malformed Proposed")
	w.expect(p.Settle("e", "X", 1, 1), "StateError/unknown_deal Proposed")
	w.expect(p.Settle("d", "X", 1, 1), "ValidationError/unauthorized Offered")
	w.do(p.Refuse("d", "A"))
	w.expect(p.Settle("d", "X", 1, 1), "StateError/deal_closed Closed:refused")
}

func TestV02HasNoPoolsOrStages(t *testing.T) {
	for _, terms := range []p.Terms{graduated(), pool(0, "C1", "C2")} {
		terms.Version = p.V02
		newWorld(t, p.V02, 0).expect(p.Offer("d", "C1", terms), "ValidationError/malformed Proposed")
	}
}

func TestNewRefusesAnUnknownVersion(t *testing.T) {
	assert.PanicsWithValue(t, `impl.New: unsupported protocol version "v9"`, func() { impl.New(p.Init{Version: "v9"}) })
}
