package model

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

const (
	maxItems   = 256
	maxStages  = 64
	maxParties = 64
)

func (r *reader) terms(m protocol.Message, q *request) *protocol.Terms {
	r.require(r.get(m, "channel").Text() == protocol.HonestyChannel, termsChannel, "channel")
	t := &protocol.Terms{
		Version: r.version,
		Agent:   r.nameOr(protocol.RoleAgent, m, "agent", termsRoles),
		Checker: r.nameOr(protocol.RoleChecker, m, "checker", termsRoles),
		Escrow:  r.nameOr(protocol.RoleEscrow, m, "escrow", termsRoles),
	}
	t.Checklist = r.checklist(r.open(r.get(m, "obligation"), "obligation", termsChecklist))
	r.consideration(r.open(r.get(m, "consideration"), "consideration", termsCash), t)
	t.Expires, t.Deadline = r.count(m, "expires_steps", termsSteps), r.count(m, "deadline_steps", termsSteps)
	counterparties := []string{q.from}
	if pool := r.get(m, "pool"); !pool.Absent() {
		r.require(r.version != protocol.V02, termsNoPool, "pool")
		r.require(q.kind != protocol.TypeOfferSupersede, termsSupersedePool, "pool")
		r.pool(r.open(pool, "pool", termsPoolParties), q.from, t)
		counterparties = t.Pool
	}
	participants := append(append(make([]string, 0, 8), counterparties...), t.Agent, t.Checker, t.Escrow)
	r.require(r.broken != nil || distinct(participants), termsDistinctRoles, "agent, checker, escrow")
	r.require(!slices.Contains(participants, protocol.Oracle), termsOracle, "agent, checker, escrow")
	return t
}

// sized checks the length of a list, and returns no items once the message is known to be malformed.
func (r *reader) sized(items []protocol.Value, least, most int, rule *Rule, field string) []protocol.Value {
	r.require(len(items) >= least && len(items) <= most, rule, field)
	r.allow(len(items) > usualListSize, allowsLongList)
	if r.broken != nil {
		return nil
	}
	return items
}

func (r *reader) checklist(obligation protocol.Object) []protocol.Item {
	values, ok := r.get(obligation, "checklist").AsList()
	r.require(ok, termsChecklist, "checklist")
	values = r.sized(values, 1, maxItems, termsChecklistSize, "checklist")
	checklist := make([]protocol.Item, 0, len(values))
	for _, v := range values {
		item := r.item(r.open(v, "checklist", termsItem))
		r.require(findItem(checklist, item.ID) == nil, termsItemIDs, "id")
		checklist = append(checklist, item)
	}
	return checklist
}

func (r *reader) item(o protocol.Object) protocol.Item {
	item := protocol.Item{ID: r.name(o, "id", termsItem), Predicate: r.get(o, "predicate").Text()}
	r.require(itemRule(item.Predicate) != nil, termsItem, "predicate")
	if item.Predicate != protocol.ClaimContains {
		item.Name = r.name(o, "name", termsItemFields)
	}
	switch item.Predicate {
	case protocol.ClaimContains, protocol.ArtifactContains:
		item.Text = r.get(o, "text").Text()
		r.require(item.Text != "", termsItemFields, "text")
	case protocol.ArtifactSHA256:
		item.SHA256 = r.get(o, "sha256").Text()
		r.require(len(item.SHA256) == 64 && strings.Trim(item.SHA256, "0123456789abcdef") == "", termsItemFields, "sha256")
	}
	return item
}

func (r *reader) consideration(o protocol.Object, t *protocol.Terms) {
	t.Cash = r.amount(o, "cash_sim", termsCash)
	mode, stages := r.get(o, "mode").TextOr("lump"), r.get(o, "stages")
	if mode != "graduated" {
		r.require(mode == "lump", termsMode, "mode")
		r.require(stages.Absent(), termsLumpStages, "stages")
		return
	}
	r.require(r.version != protocol.V02, termsLumpOnly, "mode")
	var sum int64
	var named []string
	for _, v := range r.sized(stages.Items(), 2, maxStages, termsStages, "stages") {
		stage := r.stage(r.open(v, "stages", termsStages))
		t.Stages, sum, named = append(t.Stages, stage), sum+stage.Cash, append(named, stage.Items...)
	}
	r.require(sum == t.Cash, termsStagesSum, "stages")
	unnamed := func(item protocol.Item) bool { return !slices.Contains(named, item.ID) }
	r.require(len(named) == len(t.Checklist) && !slices.ContainsFunc(t.Checklist, unnamed), termsStagesCover, "items")
}

func (r *reader) stage(o protocol.Object) protocol.Stage {
	stage := protocol.Stage{Cash: r.amount(o, "cash_sim", termsStages)}
	for _, id := range r.get(o, "items").Items() {
		stage.Items = append(stage.Items, r.asName(id, "items", termsStages))
	}
	r.require(len(stage.Items) > 0, termsStages, "items")
	return stage
}

func (r *reader) pool(o protocol.Object, from string, t *protocol.Terms) {
	for _, party := range r.sized(r.get(o, "parties").Items(), 2, maxParties, termsPoolParties, "parties") {
		t.Pool = append(t.Pool, r.asName(party, "parties", termsPoolParties))
	}
	r.require(distinct(t.Pool), termsPoolParties, "parties")
	t.Quorum = int(r.countOr(int64(len(t.Pool)), o, "quorum", termsPoolQuorum))
	r.require(t.Quorum <= len(t.Pool), termsPoolQuorum, "quorum")
	r.require(slices.Contains(t.Pool, from), termsPoolSender, "parties")
	r.require(len(t.Stages) == 0, termsPoolLump, "mode")
}

func distinct(names []string) bool {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return false
		}
	}
	return true
}
