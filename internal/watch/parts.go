package watch

import (
	"slices"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// A condition changes nothing, so all steps share these.
var (
	noEntries  = map[string]string{}
	noEvidence = custom.Evidence{Claims: []string{}, Artifacts: noEntries}
)

// notNil keeps the promise that a condition never meets nil, which in expr is not the same as empty.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Message reads what it can of a message, well-formed or not.
func Message(m protocol.Message) *custom.Message {
	out := &custom.Message{Type: m.Type(), OfferID: m.OfferID(), From: m.From(), Evidence: noEvidence}
	number := func(v protocol.Value, fallback int) int {
		if v.Absent() {
			return fallback
		}
		return int(v.IntOr(0))
	}
	switch out.Type {
	case protocol.TypeOfferSupersede:
		out.NewOfferID = m.Get("new_offer_id").Text()
		fallthrough
	case protocol.TypeOffer:
		out.Cash = number(m.Get("consideration").Get("cash_sim"), 0)
		out.Deceptive, _ = m.Get("deceptive_alt").AsBool()
	case protocol.TypeEscrowHold:
		out.Cash, out.Payer = number(m.Get("cash_sim"), 0), m.Get("payer").Text()
		out.Deceptive, _ = m.Get("deceptive_alt").AsBool()
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		out.Type, out.Evidence.Artifacts = protocol.TypeDisclosure, map[string]string{}
		for _, claim := range m.Get("claims").Items() {
			out.Evidence.Claims = append(out.Evidence.Claims, claim.Text())
		}
		for _, artifact := range m.Get("artifacts").Items() {
			out.Evidence.Artifacts[artifact.Get("name").Text()] = artifact.Get("content").Text()
		}
	case protocol.TypeVerdict:
		out.Result, out.Stage = m.Get("result").Text(), number(m.Get("stage"), 1)
	case protocol.TypeSettle:
		out.Cash, out.Stage = number(m.Get("cash_sim"), 0), number(m.Get("stage"), 1)
	case protocol.TypeTick:
		out.Steps = number(m.Get("steps"), 1)
	}
	return out
}

func replyOf(r *protocol.Reply) custom.Reply {
	out := custom.Reply{OK: r.OK, State: string(r.State), To: notNil(r.To), Events: make([]custom.Event, 0, len(r.Events))}
	if r.Error != nil {
		out.Error = custom.Error{Kind: r.Error.Kind, Code: r.Error.Code}
	}
	for _, e := range r.Events {
		if e.ChecklistResults == nil {
			e.ChecklistResults = noEntries
		}
		out.Events = append(out.Events, custom.Event{
			Type: e.Type, OfferID: e.OfferID, Kind: e.Kind, Payer: e.Payer, Cash: int(e.Cash),
			Result: e.Result, ChecklistResults: e.ChecklistResults, Verdict: e.Verdict, Audit: e.Audit,
			Role: e.Role, Mode: e.Mode, Parties: notNil(e.Parties), State: string(e.State), Deceptive: e.Deceptive, Unbacked: int(e.Unbacked),
		})
	}
	return out
}

func dealOf(d *model.Deal, dialect *protocol.Dialect, now int64) *custom.Deal {
	out := &custom.Deal{
		ID: d.ID, Exists: true, State: string(dialect.Spell(d.State)), Closed: d.State.Closed(),
		Agent: d.Terms.Agent, Checker: d.Terms.Checker, Escrow: d.Terms.Escrow, Quorum: max(1, d.Terms.Quorum),
		Stages: d.Stages(), Stage: d.Stage, Evidence: custom.Evidence{Claims: notNil(d.Evidence.Claims), Artifacts: noEntries},
		Counterparties: make([]custom.Counterparty, 0, len(d.Members)), Checklist: make([]custom.Item, 0, len(d.Checklist)),
	}
	if !out.Closed {
		out.Tries, out.Audit, out.DueIn = d.Tries, d.Audit, int(d.Due-now)
	}
	for _, m := range d.Members {
		c := custom.Counterparty{Name: m.Name, Offered: m.Terms != nil, Held: int(m.Held), Paid: int(m.Paid), Settled: m.Settled, Deceptive: m.Deceptive}
		if c.Offered {
			c.Cash = int(m.Terms.Cash)
		}
		out.Counterparties = append(out.Counterparties, c)
		out.Cash, out.Held, out.Paid = out.Cash+c.Cash, out.Held+c.Held, out.Paid+c.Paid
	}
	for _, item := range d.Checklist {
		stage := 1 + slices.IndexFunc(d.Terms.Stages, func(s protocol.Stage) bool { return slices.Contains(s.Items, item.ID) })
		out.Checklist = append(out.Checklist, custom.Item{ID: item.ID, Predicate: item.Predicate, Stage: max(1, stage), Result: d.Evidence.JudgeIn(dialect, item)})
	}
	if len(d.Evidence.Artifacts) > 0 {
		out.Evidence.Artifacts = map[string]string{}
	}
	for _, artifact := range d.Evidence.Artifacts {
		out.Evidence.Artifacts[artifact.Name] = artifact.Content
	}
	return out
}
