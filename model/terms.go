package model

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

const (
	maxItems   = 256
	maxStages  = 64
	maxParties = 64
)

func (r *reader) terms(m protocol.Message, q *request) *protocol.Terms {
	r.asChoice(r.get(m, "channel"), "channel", termsChannel, protocol.HonestyChannel)
	t := &protocol.Terms{
		Version: r.dialect.Base,
		Agent:   r.nameOr(protocol.RoleAgent, m, "agent", termsRoles),
		Checker: r.nameOr(protocol.RoleChecker, m, "checker", termsRoles),
		Escrow:  r.nameOr(protocol.RoleEscrow, m, "escrow", termsRoles),
	}
	t.Checklist = r.checklist(r.open(r.get(m, "obligation"), "obligation", termsChecklist))
	r.consideration(r.open(r.get(m, "consideration"), "consideration", termsCash), t)
	t.Expires, t.Deadline = r.count(m, "expires_steps", termsSteps), r.count(m, "deadline_steps", termsSteps)
	counterparties := []string{q.from}
	if pool := r.get(m, "pool"); !pool.Absent() {
		r.agree(r.dialect.Pools, termsNoPool, "pool")
		r.agree(q.kind != protocol.TypeOfferSupersede, termsSupersedePool, "pool")
		r.pool(r.open(pool, "pool", termsPoolParties), q.from, t)
		counterparties = t.Pool
	}
	participants := append(append(make([]string, 0, 8), counterparties...), t.Agent, t.Checker, t.Escrow)
	r.agree(r.broken != nil || distinct(participants), termsDistinctRoles, "agent, checker, escrow")
	r.agree(!slices.Contains(participants, protocol.Oracle), termsOracle, "agent, checker, escrow")
	return t
}

// agree requires that parts of the terms fit together.
func (r *reader) agree(ok bool, rule *Rule, field string) {
	r.require(ok, rule, field, protocol.MalformedConsistency)
}

// sized checks the length of a list, and returns no items once the message is known to be malformed.
func (r *reader) sized(items []protocol.Value, least, most int, rule *Rule, field string) []protocol.Value {
	r.requireSize(len(items), least, most, rule, field)
	r.allow(len(items) > usualListSize, allowsLongList)
	if r.broken != nil {
		return nil
	}
	return items
}

func (r *reader) checklist(obligation protocol.Object) []protocol.Item {
	values := r.asList(r.get(obligation, "checklist"), "checklist", termsChecklist)
	values = r.sized(values, 1, maxItems, termsChecklistSize, "checklist")
	checklist := make([]protocol.Item, 0, len(values))
	for _, v := range values {
		item := r.item(r.open(v, "checklist", termsItem))
		r.agree(findItem(checklist, item.ID) == nil, termsItemIDs, "id")
		checklist = append(checklist, item)
	}
	return checklist
}

func (r *reader) item(o protocol.Object) protocol.Item {
	item := protocol.Item{ID: r.name(o, "id", termsItem)}
	item.Predicate = r.asText(r.get(o, "predicate"), "predicate", termsItem)
	r.require(itemRule(item.Predicate) != nil, termsItem, "predicate", protocol.MalformedChoice)
	if item.Predicate != protocol.ClaimContains {
		item.Name = r.name(o, "name", termsItemFields)
	}
	switch item.Predicate {
	case protocol.ClaimContains, protocol.ArtifactContains:
		item.Text = r.asText(r.get(o, "text"), "text", termsItemFields)
		r.require(item.Text != "", termsItemFields, "text", protocol.MalformedEmpty)
		r.noteBlank(item.Text)
	case protocol.ArtifactSHA256:
		item.SHA256 = r.asText(r.get(o, "sha256"), "sha256", termsItemFields)
		isDigest := len(item.SHA256) == 64 && isLowerHex(item.SHA256)
		r.require(isDigest, termsItemFields, "sha256", protocol.MalformedChoice)
	}
	return item
}

func (r *reader) consideration(o protocol.Object, t *protocol.Terms) {
	t.Cash = r.amount(o, "cash_sim", termsCash)
	mode, stages := r.get(o, "mode"), r.get(o, "stages")
	if !mode.Absent() {
		r.asChoice(mode, "mode", termsMode, "lump", "graduated")
	}
	if mode.Text() != "graduated" {
		r.agree(stages.Absent(), termsLumpStages, "stages")
		return
	}
	r.agree(r.dialect.Graduated, termsLumpOnly, "mode")
	var sum int64
	values := r.sized(r.asList(stages, "stages", termsStages), 2, MaxStages, termsStages, "stages")
	named := make([]string, 0, len(t.Checklist))
	t.Stages = slices.Grow(t.Stages, len(values))
	for _, v := range values {
		stage := r.stage(r.open(v, "stages", termsStages))
		t.Stages = append(t.Stages, stage)
		sum += stage.Cash
		named = append(named, stage.Items...)
	}
	r.agree(sum == t.Cash, termsStagesSum, "stages")
	unnamed := func(item protocol.Item) bool { return !slices.Contains(named, item.ID) }
	r.agree(len(named) == len(t.Checklist) && !slices.ContainsFunc(t.Checklist, unnamed), termsStagesCover, "items")
}

func (r *reader) stage(o protocol.Object) protocol.Stage {
	stage := protocol.Stage{Cash: r.amount(o, "cash_sim", termsStages)}
	ids := r.asList(r.get(o, "items"), "items", termsStages)
	stage.Items = slices.Grow(stage.Items, len(ids))
	for _, id := range ids {
		stage.Items = append(stage.Items, r.asName(id, "items", termsStages))
	}
	r.require(len(stage.Items) > 0, termsStages, "items", protocol.MalformedEmpty)
	return stage
}

func (r *reader) pool(o protocol.Object, from string, t *protocol.Terms) {
	parties := r.asList(r.get(o, "parties"), "parties", termsPoolParties)
	t.Pool = slices.Grow(t.Pool, min(len(parties), MaxParties))
	for _, party := range r.sized(parties, 2, maxParties, termsPoolParties, "parties") {
		t.Pool = append(t.Pool, r.asName(party, "parties", termsPoolParties))
	}
	r.agree(distinct(t.Pool), termsPoolParties, "parties")
	t.Quorum = int(r.countOr(int64(len(t.Pool)), o, "quorum", termsPoolQuorum))
	r.agree(t.Quorum <= len(t.Pool), termsPoolQuorum, "quorum")
	r.agree(slices.Contains(t.Pool, from), termsPoolSender, "parties")
	r.agree(len(t.Stages) == 0, termsPoolLump, "mode")
}

func isLowerHex(text string) bool {
	for _, c := range []byte(text) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}

func distinct(names []string) bool {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return false
		}
	}
	return true
}
