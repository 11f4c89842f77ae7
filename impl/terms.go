package impl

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

// terms are one counterparty's offer with defaults filled in. They never change once a deal has them.
type terms struct {
	agent, checker, escrow string
	parties                []string // the pool, or the sender alone
	quorum                 int
	expires, deadline      int64

	checklist []protocol.Item
	cash      int64
	stages    []protocol.Stage // none for a lump deal
}

func (t *terms) pooled() bool { return len(t.parties) > 1 }

func (t *terms) stageCount() int { return max(1, len(t.stages)) }

func (t *terms) cashFor(stage int) int64 {
	if len(t.stages) == 0 {
		return t.cash
	}
	return t.stages[stage-1].Cash
}

func (t *terms) inStage(item protocol.Item, stage int) bool {
	return len(t.stages) == 0 || slices.Contains(t.stages[stage-1].Items, item.ID)
}

func (t *terms) sharedEqual(u *terms) bool {
	return t.agent == u.agent &&
		t.checker == u.checker &&
		t.escrow == u.escrow &&
		slices.Equal(t.parties, u.parties) &&
		t.quorum == u.quorum &&
		t.expires == u.expires &&
		t.deadline == u.deadline
}

func (t *terms) equal(u *terms) bool {
	return t.sharedEqual(u) &&
		slices.Equal(t.checklist, u.checklist) &&
		t.cash == u.cash &&
		slices.EqualFunc(t.stages, u.stages, stagesEqual)
}

func stagesEqual(a, b protocol.Stage) bool { return a.Cash == b.Cash && slices.Equal(a.Items, b.Items) }

func indexOfItem(checklist []protocol.Item, id string) int {
	for i := range checklist {
		if checklist[i].ID == id {
			return i
		}
	}
	return -1
}

func (r *fieldReader) readTerms(m protocol.Message, from string, rules *protocol.Dialect) *terms {
	r.require(!m.Get("protocol_version").Absent(), "form.protocol_version", "protocol_version", "is required in an offer")
	r.require(m.Get("channel").Text() == protocol.HonestyChannel, "terms.channel", "channel", "must be "+protocol.HonestyChannel)
	t := &terms{
		agent:     r.nameOr(m.Get("agent"), "terms.roles", "agent", protocol.RoleAgent),
		checker:   r.nameOr(m.Get("checker"), "terms.roles", "checker", protocol.RoleChecker),
		escrow:    r.nameOr(m.Get("escrow"), "terms.roles", "escrow", protocol.RoleEscrow),
		checklist: r.readChecklist(m.Get("obligation").Get("checklist")),
		expires:   r.count(m.Get("expires_steps"), "terms.steps", "expires_steps"),
		deadline:  r.count(m.Get("deadline_steps"), "terms.steps", "deadline_steps"),
	}
	r.readConsideration(t, m.Get("consideration"), rules)
	if pool := m.Get("pool"); pool.Absent() {
		t.parties, t.quorum = []string{from}, 1
	} else {
		r.require(rules.Pools, "terms.no_pool", "pool", "is not part of this engine's rules")
		r.readPool(t, pool, from)
	}
	r.checkRoles(t)
	return t
}

func (r *fieldReader) readChecklist(v protocol.Value) []protocol.Item {
	_, isList := v.AsList()
	r.require(isList, "terms.checklist", "obligation.checklist", "must be a list")
	entries := r.list(v, "terms.checklist_size", "obligation.checklist", 1, maxItems)
	checklist := make([]protocol.Item, 0, len(entries))
	for _, entry := range entries {
		item := r.readItem(entry)
		r.require(indexOfItem(checklist, item.ID) < 0, "terms.item_ids", "obligation.checklist[].id", "must be distinct")
		checklist = append(checklist, item)
	}
	return checklist
}

// readItem keeps only the fields that the predicate lists, so that no others count as terms.
func (r *fieldReader) readItem(v protocol.Value) protocol.Item {
	item := protocol.Item{ID: r.name(v.Get("id"), "terms.item", "obligation.checklist[].id"), Predicate: v.Get("predicate").Text()}
	switch item.Predicate {
	case protocol.ArtifactPresent:
		item.Name = r.itemName(v)
	case protocol.ClaimContains:
		item.Text = r.itemText(v)
	case protocol.ArtifactContains:
		item.Name, item.Text = r.itemName(v), r.itemText(v)
	case protocol.ArtifactSHA256:
		item.Name, item.SHA256 = r.itemName(v), r.itemDigest(v)
	default:
		r.require(false, "terms.item", "obligation.checklist[].predicate", "must be artifact_present, claim_contains, artifact_contains or artifact_sha256")
	}
	return item
}

func (r *fieldReader) itemName(item protocol.Value) string {
	return r.name(item.Get("name"), "terms.item_fields", "obligation.checklist[].name")
}

func (r *fieldReader) itemText(item protocol.Value) string {
	text := item.Get("text").Text()
	r.require(text != "", "terms.item_fields", "obligation.checklist[].text", "must be a non-empty string")
	return text
}

func (r *fieldReader) itemDigest(item protocol.Value) string {
	digest := item.Get("sha256").Text()
	isHex := strings.TrimLeft(digest, "0123456789abcdef") == ""
	r.require(isHex && len(digest) == 64, "terms.item_fields", "obligation.checklist[].sha256", "must be 64 lower-case hex digits")
	return digest
}

func (r *fieldReader) readConsideration(t *terms, v protocol.Value, rules *protocol.Dialect) {
	t.cash = r.amount(v.Get("cash_sim"), "terms.cash_sim", "consideration.cash_sim")
	switch v.Get("mode").TextOr("lump") {
	case "lump":
		r.require(v.Get("stages").Absent(), "terms.lump_has_no_stages", "consideration.stages", "needs the mode graduated")
	case "graduated":
		r.require(rules.Graduated, "terms.lump_only", "consideration.mode", "must be lump under this engine's rules")
		t.stages = r.readStages(v.Get("stages"))
		r.checkStageAmounts(t)
		r.checkStageItems(t)
	default:
		r.require(false, "terms.mode", "consideration.mode", "must be lump or graduated")
	}
}

func (r *fieldReader) readStages(v protocol.Value) []protocol.Stage {
	entries := r.list(v, "terms.stages", "consideration.stages", 2, maxStages)
	stages := make([]protocol.Stage, len(entries))
	for i, entry := range entries {
		stages[i].Cash = r.amount(entry.Get("cash_sim"), "terms.stages", "consideration.stages[].cash_sim")
		ids := r.list(entry.Get("items"), "terms.stages", "consideration.stages[].items", 1, maxItems)
		stages[i].Items = r.names(ids, "terms.stages", "consideration.stages[].items[]")
	}
	return stages
}

func (r *fieldReader) names(values []protocol.Value, rule, field string) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = r.name(v, rule, field)
	}
	return names
}

func (r *fieldReader) checkStageAmounts(t *terms) {
	var sum int64
	for _, stage := range t.stages {
		sum += stage.Cash
	}
	r.require(sum == t.cash, "terms.stages_sum", "consideration.stages", "must have amounts that sum to consideration.cash_sim")
}

func (r *fieldReader) checkStageItems(t *terms) {
	var staged [maxItems]bool
	for _, stage := range t.stages {
		for _, id := range stage.Items {
			i := indexOfItem(t.checklist, id)
			if i < 0 {
				r.require(false, "terms.stages_cover", "consideration.stages[].items", "must name only checklist items")
				return
			}
			r.require(!staged[i], "terms.stages_cover", "consideration.stages", "must not name a checklist item twice")
			staged[i] = true
		}
	}
	r.require(!slices.Contains(staged[:len(t.checklist)], false), "terms.stages_cover", "consideration.stages", "must name every checklist item")
}

func (r *fieldReader) readPool(t *terms, pool protocol.Value, from string) {
	t.parties = r.names(r.list(pool.Get("parties"), "terms.pool_parties", "pool.parties", 2, maxParties), "terms.pool_parties", "pool.parties[]")
	for i, party := range t.parties {
		r.require(!slices.Contains(t.parties[:i], party), "terms.pool_parties", "pool.parties", "must all differ")
	}
	t.quorum = int(r.countOr(pool.Get("quorum"), "terms.pool_quorum", "pool.quorum", int64(len(t.parties))))
	r.require(t.quorum <= len(t.parties), "terms.pool_quorum", "pool.quorum", "must be at most the number of parties")
	r.require(slices.Contains(t.parties, from), "terms.pool_includes_sender", "pool.parties", "must include from")
	r.require(len(t.stages) == 0, "terms.pool_is_lump", "pool", "needs the mode lump")
}

func (r *fieldReader) checkRoles(t *terms) {
	const field = "the counterparties (from or pool.parties), agent, checker and escrow"
	names := append(make([]string, 0, 8), t.agent, t.checker, t.escrow)
	names = append(names, t.parties...)
	for i, name := range names {
		r.require(!slices.Contains(names[:i], name), "terms.distinct_roles", field, "must all differ")
		r.require(name != protocol.Oracle, "terms.oracle_reserved", field, "must not be named oracle")
	}
}
