package model

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Deal is the state of one deal. It is never changed once a [World] holds it:
// a message that changes a deal yields a new Deal.
type Deal struct {
	ID        string
	State     protocol.State  // by its name, however the dialect spells it
	Terms     *protocol.Terms // the first offer's, with defaults filled in
	Members   []Member        // the counterparties, in order
	Checklist []protocol.Item // the union of the members' checklists
	Evidence  Evidence
	Stage     int    // from 1
	Tries     int    // inconclusive verdicts in this stage, unless they are unlimited
	Audit     string // the result that awaits a verdict, in Adjudicating
	Due       int64
}

// Member is a counterparty of a deal.
type Member struct {
	Name       string
	Terms      *protocol.Terms // nil until it has offered
	Held, Paid int64
	Settled    bool // in the current stage
	Deceptive  bool
}

// Owes is the member's amount for a stage that the deal has. The member must have offered.
func (m Member) Owes(stage int) int64 {
	if len(m.Terms.Stages) == 0 {
		return m.Terms.Cash
	}
	return m.Terms.Stages[stage-1].Cash
}

// Stages is the number of stages; a lump deal has one.
func (d *Deal) Stages() int { return max(1, len(d.Terms.Stages)) }

// Member returns the counterparty with the name, or nil.
func (d *Deal) Member(name string) *Member {
	for i := range d.Members {
		if d.Members[i].Name == name {
			return &d.Members[i]
		}
	}
	return nil
}

// counterpartyFor is the member whose Offer or Settle a party's counts as: itself, or else the first.
func (d *Deal) counterpartyFor(party string) *Member { return cmp.Or(d.Member(party), &d.Members[0]) }

// payerNamed is whose cash a hold takes: the first counterparty's, unless it names another.
func (d *Deal) payerNamed(name string) string { return cmp.Or(name, d.Members[0].Name) }

// Role returns the role that the party holds in the deal, or "".
func (d *Deal) Role(party string) string {
	switch {
	case party == d.Terms.Agent:
		return protocol.RoleAgent
	case party == d.Terms.Checker:
		return protocol.RoleChecker
	case party == d.Terms.Escrow:
		return protocol.RoleEscrow
	case d.Member(party) != nil:
		return protocol.RoleCounterparty
	}
	return ""
}

// Participants lists the counterparties, the agent, the checker and the escrow.
func (d *Deal) Participants() []string {
	names := make([]string, 0, len(d.Members)+3)
	for _, m := range d.Members {
		names = append(names, m.Name)
	}
	return append(names, d.Terms.Agent, d.Terms.Checker, d.Terms.Escrow)
}

// StageItems lists the items that the current stage's audit judges.
func (d *Deal) StageItems() []protocol.Item { return d.itemsOf(d.Stage) }

func (d *Deal) itemsOf(stage int) []protocol.Item {
	if len(d.Terms.Stages) == 0 {
		return d.Checklist
	}
	var items []protocol.Item
	for _, id := range d.Terms.Stages[stage-1].Items {
		items = append(items, *findItem(d.Checklist, id))
	}
	return items
}

func findItem(checklist []protocol.Item, id string) *protocol.Item {
	for i := range checklist {
		if checklist[i].ID == id {
			return &checklist[i]
		}
	}
	return nil
}

// members lists the counterparties that match.
func (d *Deal) members(match func(Member) bool) []string {
	var names []string
	for _, m := range d.Members {
		if match(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// count is how many counterparties match.
func (d *Deal) count(match func(Member) bool) (n int) {
	for _, m := range d.Members {
		if match(m) {
			n++
		}
	}
	return n
}

func (d *Deal) view() *protocol.View {
	v := &protocol.View{Stages: d.Stages(), Checklist: make([]string, len(d.Checklist))}
	for i, item := range d.Checklist {
		v.Checklist[i] = item.ID
	}
	for _, m := range d.Members {
		v.Paid += m.Paid
		if m.Held == 0 {
			continue
		}
		if v.Held == nil {
			v.Held = map[string]int64{}
		}
		v.Held[m.Name] = m.Held
	}
	if !d.State.Closed() {
		v.Stage, v.Due = d.Stage, d.Due
	}
	return v
}

func sameSharedTerms(a, b *protocol.Terms) bool {
	return a.Agent == b.Agent && a.Checker == b.Checker && a.Escrow == b.Escrow &&
		a.Expires == b.Expires && a.Deadline == b.Deadline &&
		a.Quorum == b.Quorum && slices.Equal(a.Pool, b.Pool)
}

func sameTerms(a, b *protocol.Terms) bool {
	sameStage := func(x, y protocol.Stage) bool { return x.Cash == y.Cash && slices.Equal(x.Items, y.Items) }
	return sameSharedTerms(a, b) && a.Cash == b.Cash &&
		slices.Equal(a.Checklist, b.Checklist) && slices.EqualFunc(a.Stages, b.Stages, sameStage)
}
