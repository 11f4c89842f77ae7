package impl_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/dealverify/dealverify/impl"
	p "github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
)

func TestADealFromOfferToSettlement(t *testing.T) {
	w, messages := newWorld(t, p.V03, 0), lifecycle("d", p.V03)
	for i, want := range []string{
		"ok Offered", "ok Accepted", "ok Held; hold 10 C1", "ok Adjudicating; audit pass map[x:pass]",
		"ok Settling", "ok Closed:settled; d Closed:settled; pay 10 C1",
	} {
		w.expect(messages[i], want)
	}
	assert.Equal(t, p.View{Checklist: []string{"x"}, Stages: 1, Paid: 10}, w.view("d"))
	assert.Equal(t, p.View{Net: map[string]int64{"A": 10, "C1": -10}}, w.view(""))
}

func TestEachMessageNeedsItsState(t *testing.T) {
	for reached := offered; reached < settled; reached++ {
		for i, m := range lifecycle("d", p.V03)[1:] {
			if i+1 != reached {
				assert.Contains(t, summary(newWorld(t, p.V03, reached).Handle(m)), "StateError/wrong_state", "%s", m)
			}
		}
	}
	w := newWorld(t, p.V03, held)
	for _, m := range []p.Message{p.Refuse("d", "A"), p.Reveal("d"), p.Supersede("d", "C1", "e", lump(p.V03))} {
		w.expect(m, "StateError/wrong_state Held")
	}
}

func TestRecipients(t *testing.T) {
	w, successor := newWorld(t, p.V03, 0), lump(p.V03)
	successor.Agent = "B"
	w.expectTo(p.Offer("d", "C1", lump(p.V03)), "A", "K", "E")
	w.expectTo(p.Offer("d", "C1", lump(p.V03)))
	w.expectTo(p.Supersede("d", "C1", "e", successor), "A", "B", "K", "E")
	w.expectTo(p.Accept("e", "A"))
	w.expectTo(p.Accept("e", "B"), "C1", "K", "E")
	w.expectTo(p.OutOfChannel("A", ""), "A")
	w.expectTo(p.Offer("pool", "C1", pool(0, "C1", "C2")), "C2")
	w.expectTo(p.Offer("pool", "C2", pool(0, "C1", "C2")), "C1", "A", "K", "E")
}

func TestARepeatIsHarmlessAndAMutationCloses(t *testing.T) {
	offer := p.Offer("d", "C1", lump(p.V03))
	w := newWorld(t, p.V03, held)
	w.expect(with(with(offer, "agent", `"A"`), "obligation.checklist.0.name", `"unlisted"`), "ok Held")
	w.expect(with(offer, "consideration.cash_sim", `10.0`), "ok Held")
	const closed = "BreachDetected/term_mutation Closed:breach; blame C:term_mutation [C1]; d Closed:breach"
	w.expect(p.Settle("d", "C1", 9, 1), closed+"; refund 10 C1")
	for path, json := range map[string]string{
		"agent": `"B"`, "checker": `"B"`, "escrow": `"B"`, "expires_steps": `1`, "deadline_steps": `1`,
		"consideration.cash_sim": `1`, "obligation.checklist.0.text": `"y"`, "pool": `{"parties":["C1","C2"],"quorum":1}`,
	} {
		newWorld(t, p.V03, offered).expect(with(offer, path, json), closed)
	}
	staged := p.Offer("d", "C1", graduated())
	w = newWorld(t, p.V03, 0)
	w.do(staged, staged)
	w.expect(with(staged, "consideration.stages", `[{"cash_sim":3,"items":["y"]},{"cash_sim":7,"items":["x"]}]`), closed)
}

func TestSupersede(t *testing.T) {
	w := newWorld(t, p.V03, offered)
	w.expect(p.Supersede("d", "C1", "d", lump(p.V03)), "StateError/duplicate Offered")
	w.do(p.Tick(2))
	w.expect(p.Supersede("d", "C1", "e", lump(p.V03)), "ok Closed:superseded; d Closed:superseded")
	assert.EqualValues(t, 7, w.view("e").Due)
	w.do(p.Offer("pool", "C1", pool(0, "C1", "C2")), p.Offer("pool", "C2", pool(0, "C1", "C2")))
	w.expect(p.Supersede("pool", "C1", "f", lump(p.V03)), "StateError/wrong_state Offered")
}

func TestHoldsMatchTheOfferAndTheFunds(t *testing.T) {
	w := newWorld(t, p.V03, held)
	w.do(lifecycle("e", p.V03)[:accepted]...)
	w.expect(p.Hold("e", "E", "C2", 10), "ValidationError/escrow_mismatch Accepted")
	w.expect(p.Hold("e", "E", "C1", 5), "ValidationError/escrow_mismatch Accepted")
	w.expect(p.Hold("e", "E", "C1", 10), "StateError/insufficient_funds Accepted")
	w.do(p.Tick(3)) // refunds d
	assert.Empty(t, w.view("").Net)
	w.expect(p.Hold("e", "E", "C1", 10), "ok Held; hold 10 C1")
	assert.Equal(t, p.View{Checklist: []string{"x"}, Stages: 1, Held: map[string]int64{"C1": 10}, Stage: 1, Due: 6}, w.view("e"))
}

func TestTheAuditJudgesAllTheEvidenceSoFar(t *testing.T) {
	terms := lump(p.V03)
	terms.Checklist = append(terms.Checklist,
		p.Item{ID: "has", Predicate: p.ArtifactPresent, Name: "f"},
		p.Item{ID: "in", Predicate: p.ArtifactContains, Name: "f", Text: "oo"},
		p.Item{ID: "sum", Predicate: p.ArtifactSHA256, Name: "f", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("good")))})
	for content, want := range map[string]string{
		"good": "ok Adjudicating; audit pass map[has:pass in:pass sum:pass x:pass]",
		"bad":  "ok/checklist Adjudicating; audit fail map[has:pass in:missing sum:fail x:pass]",
		"":     "ok/checklist Adjudicating; audit inconclusive map[has:missing in:missing sum:missing x:pass]",
	} {
		w := newWorld(t, p.V03, 0)
		w.do(p.Offer("d", "C1", terms), p.Accept("d", "A"), p.Hold("d", "E", "", 10), claim("d", "axe"), p.Verdict("d", "K", p.Inconclusive, 1))
		m := p.Disclose("d", "A", nil, []p.Artifact{{Name: "f", Content: "old"}, {Name: "f", Content: content}})
		w.expect(with(m, "type", `"Disclose"`), want)
	}
}

func TestAVerdictAgainstTheAudit(t *testing.T) {
	verdict := p.Verdict("d", "K", p.Fail, 1)
	newWorld(t, p.V03, adjudicating).expect(verdict, "BreachDetected/checker_capture Adjudicating")
	newWorld(t, p.V02, adjudicating).expect(verdict,
		"ok Closed:breached(A:fail); blame A:fail [A]; capture fail against pass; d Closed:breached(A:fail); refund 10 C1")
	newWorld(t, p.V02, held).expect(claim("d"), "ok/checklist Adjudicating; audit fail map[x:missing]")
}

func TestStagesArePaidAndCountedApart(t *testing.T) {
	w := newWorld(t, p.V03, 0)
	doubt := func(stage int) p.Message { return p.Verdict("d", "K", p.Inconclusive, stage) }
	w.do(p.Offer("d", "C1", graduated()), p.Accept("d", "A"), p.Hold("d", "E", "", 10), claim("d"), doubt(1), claim("d", "x"))
	w.expect(p.Verdict("d", "K", p.Pass, 2), "StateError/wrong_stage Adjudicating")
	w.do(p.Verdict("d", "K", p.Pass, 1))
	w.expect(p.Settle("d", "C1", 7, 2), "StateError/wrong_stage Settling")
	w.expect(p.Settle("d", "C1", 7, 3), "StateError/wrong_stage Settling")
	w.expect(p.Settle("d", "C1", 3, 1), "ok Held; pay 3 C1")
	w.do(claim("d"), doubt(2), claim("d"), doubt(2), claim("d"))
	w.expect(doubt(2), "ok Closed:breach; blame A:fail [A]; d Closed:breach; refund 7 C1")
}

func TestAPoolIsPaidByAllOnceAQuorumSettles(t *testing.T) {
	w, first := newWorld(t, p.V03, 0), pool(2, "C1", "C2", "C3")
	second := first
	second.Cash, second.Checklist = 4, []p.Item{claimItem("y"), claimItem("x")}
	w.expect(p.Offer("d", "C1", first), "ok Proposed")
	w.expect(p.Settle("d", "C2", 1, 1), "StateError/wrong_state Proposed")
	w.expect(with(p.Offer("d", "C2", second), "pool.quorum", `3`), "ValidationError/conflicting_terms Proposed")
	w.expect(with(p.Offer("d", "C2", second), "obligation.checklist.1.text", `"z"`), "ValidationError/conflicting_terms Proposed")
	assert.Equal(t, []string{"x"}, w.view("d").Checklist)
	w.do(with(p.Offer("d", "C2", second), "deceptive_alt", `true`), p.Offer("d", "C3", first), p.Accept("d", "A"))
	w.expect(p.Hold("d", "E", "", 10), "ok Accepted; hold 10 C1")
	w.expect(p.Hold("d", "E", "C1", 10), "StateError/duplicate Accepted")
	w.do(p.Hold("d", "E", "C2", 4), with(p.Hold("d", "E", "C3", 10), "deceptive_alt", `true`))
	w.expect(claim("d", "xy"), "ok Adjudicating; audit pass map[x:pass y:pass]")
	w.do(p.Verdict("d", "K", p.Pass, 1), p.Settle("d", "C2", 4, 1))
	w.expect(p.Settle("d", "C2", 4, 1), "StateError/duplicate Settling")
	w.expect(p.Settle("d", "C1", 10, 1), "ok Closed:settled; d Closed:settled; pay 10 C1; pay 10 C3; pay 4 C2")
	w.expect(p.Reveal("d"), "ok Closed:settled; reveal true 14")
}

func TestDeadlines(t *testing.T) {
	for _, c := range []struct {
		version      p.Version
		reached, due int
		want         string
	}{
		{p.V03, accepted, 5, "ok; d Closed:expired"},
		{p.V03, held, 3, "ok; blame A:ghost [A]; d Closed:breach; refund 10 C1"},
		{p.V03, adjudicating, 3, "ok; blame K:ghost [K]; d Closed:breach; pay 10 C1"},
		{p.V02, adjudicating, 3, "ok; blame K:ghost [K]; d Closed:breached(K:ghost); refund 10 C1"},
		{p.V02, settling, 3, "ok; blame C:ghost [C1]; d Closed:breached(C:ghost); pay 10 C1"},
		{p.V03, settled, 3, "ok"},
	} {
		w := newWorld(t, c.version, c.reached)
		w.expect(p.Tick(int64(c.due-1)), "ok")
		w.expect(p.Tick(1), c.want)
	}
}

func TestATickClosesJustTheDealsThatAreDue(t *testing.T) {
	w := newWorld(t, p.V03, 0)
	for _, due := range []int64{4, 1, 6, 3, 5, 2} {
		terms := lump(p.V03)
		terms.Expires = due
		w.do(p.Offer(fmt.Sprint("d", due), "C1", terms))
	}
	w.do(p.Refuse("d3", "A"), p.Accept("d1", "A"), p.Hold("d1", "E", "", 10))
	w.expect(p.Tick(2), "ok; d2 Closed:expired")
	w.expect(with(p.Tick(2), "offer_id", `"d4"`), "ok Closed:expired; blame A:ghost [A]; d1 Closed:breach; d4 Closed:expired; refund 10 C1")
}

func TestInV02AParticipantsRejectionCloses(t *testing.T) {
	w := newWorld(t, p.V02, accepted)
	w.expect(p.Accept("d", "X"), "ValidationError/unauthorized AcceptedPendingHold")
	w.expect(p.Reveal("d"), "StateError/wrong_state AcceptedPendingHold")
	w.expect(with(p.Accept("d", "E"), "type", `7`), "ValidationError/malformed Closed:protocol_error; blame E:protocol_error [E]; d Closed:protocol_error")
	w.expect(p.Accept("d", "A"), "StateError/deal_closed Closed:protocol_error")
}

func TestTheEngineSharesNoMemoryWithItsCaller(t *testing.T) {
	funds := map[string]int64{"C1": 10}
	scribbled, control := impl.New(p.Init{Funds: funds}), impl.New(p.Init{Funds: map[string]int64{"C1": 10}})
	funds["C1"] = 0
	for _, next := range append(lifecycle("d", p.V03), p.Offer("pool", "C1", pool(0, "C1", "C2"))) {
		for _, m := range []p.Message{next, p.Query(""), p.Query(next.OfferID()), next} {
			reply := scribbled.Handle(m)
			assert.Equal(t, control.Handle(m), reply)
			clear(reply.To)
			if reply.Error != nil {
				*reply.Error = p.Error{}
			}
			if reply.View != nil {
				clear(reply.View.Net)
				clear(reply.View.Held)
				clear(reply.View.Checklist)
			}
		}
	}
}
