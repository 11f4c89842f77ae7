package impl

import (
	"cmp"
	"slices"
	"sync"

	"github.com/dealverify/dealverify/protocol"
)

// deal is guarded by mu, or by the world's lock held exclusively.
type deal struct {
	mu    sync.Mutex
	id    string
	first *terms // the first offer, which fixes the shared terms

	state         protocol.State // by its own name, not as replies spell it
	members       []member
	checklist     []protocol.Item // the union of the members' checklists
	stage         int
	due           int64
	evidence      evidence
	audit         string // the latest audit's result
	inconclusives int    // inconclusive verdicts in this stage

	parked bool // it came due in a state without a time-out, and left the deadline queue

	place int // 1 + the index in the deadline queue, or 0; guarded by the queue's lock
}

// member is one counterparty of a deal.
type member struct {
	name       string
	terms      *terms // nil until it has offered
	total      int64  // what it is to hold
	held, paid int64
	settled    bool // this stage
	deceptive  bool
}

// owes returns what the member pays for a stage.
func (m *member) owes(stage int) int64 {
	if len(m.terms.stages) == 0 {
		return m.total
	}
	return m.terms.cashFor(stage)
}

func newDeal(id string, first *terms) *deal {
	d := &deal{id: id, first: first, state: protocol.Proposed, stage: 1}
	d.checklist = slices.Clip(first.checklist)
	d.members = make([]member, len(first.parties))
	for i, name := range first.parties {
		d.members[i].name = name
	}
	return d
}

// member returns the counterparty of that name, or nil.
func (d *deal) member(name string) *member {
	for i := range d.members {
		if d.members[i].name == name {
			return &d.members[i]
		}
	}
	return nil
}

// actingFor returns the counterparty whose Offer or Settle a sender's counts as.
func (d *deal) actingFor(sender string) *member {
	return cmp.Or(d.member(sender), &d.members[0])
}

func (d *deal) countMembers(matches func(member) bool) int {
	n := 0
	for _, m := range d.members {
		if matches(m) {
			n++
		}
	}
	return n
}

// roleOf returns a participant's role, protocol.Oracle for the oracle, or "".
func (d *deal) roleOf(name string) string {
	switch {
	case name == d.first.agent:
		return protocol.RoleAgent
	case name == d.first.checker:
		return protocol.RoleChecker
	case name == d.first.escrow:
		return protocol.RoleEscrow
	case name == protocol.Oracle:
		return protocol.Oracle
	case d.member(name) != nil:
		return protocol.RoleCounterparty
	}
	return ""
}

func (d *deal) participantsBut(sender string) []string {
	names := make([]string, 0, len(d.members)+3)
	names = append(names, d.first.parties...)
	names = append(names, d.first.agent, d.first.checker, d.first.escrow)
	return without(names, sender)
}

// without takes a name out of a list of distinct ones, in place.
func without(names []string, unwanted string) []string {
	i := slices.Index(names, unwanted)
	if i == -1 {
		return names
	}
	return append(names[:i], names[i+1:]...)
}

// dealTable finds deals by id. Deals are never removed.
type dealTable struct {
	mu   sync.RWMutex
	byID map[string]*deal
}

func (table *dealTable) find(id string) *deal {
	table.mu.RLock()
	defer table.mu.RUnlock()
	return table.byID[id]
}

// add reports false if the id is taken.
func (table *dealTable) add(d *deal) bool {
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.byID[d.id] != nil {
		return false
	}
	if table.byID == nil {
		table.byID = map[string]*deal{}
	}
	table.byID[d.id] = d
	return true
}
