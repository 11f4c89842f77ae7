// The pass in this file makes the values in offers plain.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

var plainTerms = []termsEdit{
	func(t *protocol.Terms) {
		t.Agent, t.Checker, t.Escrow = protocol.RoleAgent, protocol.RoleChecker, protocol.RoleEscrow
	},
	func(t *protocol.Terms) { t.Expires, t.Deadline = 1, 1 },
	func(t *protocol.Terms) { setAmounts(t, func(int) int64 { return 1 }) },
}

// nearlyPlainTerms are for failures that need a deadline that one Tick does not reach, or amounts that differ.
var nearlyPlainTerms = []termsEdit{
	func(t *protocol.Terms) { t.Expires = 1 },
	func(t *protocol.Terms) { t.Deadline = 1 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 2, 1 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 1, 2 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 2, 2 },
	func(t *protocol.Terms) { setAmounts(t, func(i int) int64 { return int64(i + 1) }) },
	func(t *protocol.Terms) { setAmounts(t, func(int) int64 { return 2 }) },
}

func setAmounts(t *protocol.Terms, amount func(stage int) int64) {
	if len(t.Stages) == 0 {
		t.Cash = amount(0)
		return
	}
	t.Stages = slices.Clone(t.Stages)
	t.Cash = 0
	for i := range t.Stages {
		t.Stages[i].Cash = amount(i)
		t.Cash += amount(i)
	}
}

// simplifyTerms makes roles, deadlines, amounts and items plain, and repairs the messages that follow.
func (s *minimizer) simplifyTerms() (progress bool) {
	plain := append(slices.Clone(plainTerms), s.makeItemsPlain)
	all := func(t *protocol.Terms) {
		for _, edit := range plain {
			edit(t)
		}
	}
	if s.isLong() {
		for _, edit := range slices.Concat([]termsEdit{all}, plain, []termsEdit{keepOneItem}) {
			if s.tryEdit(everyDeal, edit) {
				progress = true
			}
		}
	}
	for id, terms := range s.offers {
		edits := slices.Concat([]termsEdit{all}, plain, nearlyPlainTerms)
		for _, gone := range spansToDrop(len(terms.Checklist)) {
			edits = append(edits, func(t *protocol.Terms) { dropItems(t, terms.Checklist[gone.start:gone.end]) })
		}
		for _, edit := range edits {
			if s.tryEdit(id, edit) {
				progress = true
			}
		}
	}
	if !s.isLong() && s.copyPlainFields() {
		progress = true
	}
	return progress
}

// tryEdit repairs nothing for an edit that changes nothing, as most do once the terms are plain.
func (s *minimizer) tryEdit(id string, edit termsEdit) bool {
	steps := s.editTerms(s.steps, id, edit)
	unchanged := slices.EqualFunc(steps, s.steps, func(a, b step) bool { return a.message.Equal(b.message) })
	return !unchanged && s.tryRepaired(steps)
}

func keepOneItem(t *protocol.Terms) { dropItems(t, t.Checklist[1:]) }

// dropItems changes nothing if a stage or the checklist would be left empty.
func dropItems(t *protocol.Terms, items []protocol.Item) {
	gone := func(id string) bool {
		return slices.ContainsFunc(items, func(item protocol.Item) bool { return item.ID == id })
	}
	checklist := slices.DeleteFunc(slices.Clone(t.Checklist), func(item protocol.Item) bool { return gone(item.ID) })
	stages := slices.Clone(t.Stages)
	for i := range stages {
		stages[i].Items = slices.DeleteFunc(slices.Clone(stages[i].Items), gone)
		if len(stages[i].Items) == 0 {
			return
		}
	}
	if len(checklist) > 0 {
		t.Checklist, t.Stages = checklist, stages
	}
}

// copyPlainFields simplifies one offer at a time, malformed ones too, by giving it a plain offer's fields.
func (s *minimizer) copyPlainFields() (progress bool) {
	plain := protocol.Offer("", "", protocol.Terms{Checklist: []protocol.Item{s.plainItem}, Cash: 1})
	changes := []func(protocol.Message) protocol.Message{
		func(m protocol.Message) protocol.Message { return m.With("consideration", plain.Get("consideration")) },
		func(m protocol.Message) protocol.Message { return m.With("obligation", plain.Get("obligation")) },
		func(m protocol.Message) protocol.Message {
			m = tree.Set(m, tree.Removed(), "consideration", "mode")
			return tree.Set(m, tree.Removed(), "consideration", "stages")
		},
	}
	for i := 0; i < len(s.steps); i++ {
		for _, change := range changes {
			hasTerms := i < len(s.steps) && s.steps[i].message.Has("consideration") // a success may have cut the steps short
			if hasTerms && s.tryReplacing(i, change(s.steps[i].message)) {
				progress = true
			}
		}
	}
	return progress
}
