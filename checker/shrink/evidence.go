// The passes in this file make checklists and evidence canonical, even where that makes them no shorter.

package shrink

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// plainText is the plainest claim or content.
const plainText = "x"

// itemsTriedAlone is how many of a checklist's items, from the first, are made plain one by one.
const itemsTriedAlone = 4

// usePlainItems asks for the same plain thing in every item or, failing that, for some plain thing in one.
func (s *minimizer) usePlainItems() bool {
	unusual := func(item protocol.Item) bool { return item.Predicate != s.plainItem.Predicate }
	if s.isLong() {
		return s.tryIfChanged(s.candidateOf(s.editTerms(s.steps, everyDeal, s.makeItemsPlain)))
	}
	for id, terms := range s.offers {
		try := func(edit termsEdit) bool {
			return s.tryIgnoringCost(repair(s.best.init, s.editTerms(s.steps, id, edit)))
		}
		if slices.ContainsFunc(terms.Checklist, unusual) && try(s.makeItemsPlain) {
			return true
		}
		for _, item := range firstOf(terms.Checklist, itemsTriedAlone) {
			if unusual(item) && try(replaceItem(item, s.plainItemFor(item))) {
				return true
			}
		}
	}
	return false
}

// plainItemFor keeps the item's id and file, so that the other items' evidence doesn't meet it.
func (s *minimizer) plainItemFor(item protocol.Item) protocol.Item {
	plain := s.plainItem
	plain.ID = item.ID
	if plain.Name != "" {
		const otherFile = "g" // not the plain item's "f"
		plain.Name = cmp.Or(item.Name, otherFile)
	}
	return plain
}

func (s *minimizer) makeItemsPlain(t *protocol.Terms) {
	t.Checklist = slices.Clone(t.Checklist)
	for i, item := range t.Checklist {
		t.Checklist[i] = s.plainItem
		t.Checklist[i].ID = item.ID
	}
}

func replaceItem(old, plain protocol.Item) termsEdit {
	return func(t *protocol.Terms) {
		if i := slices.Index(t.Checklist, old); i >= 0 {
			t.Checklist = slices.Replace(slices.Clone(t.Checklist), i, i+1, plain)
		}
	}
}

// usePlainTexts turns the text that an item looks for, and the evidence that is just that text, into plainText.
func (s *minimizer) usePlainTexts() bool {
	for _, terms := range s.offers {
		for _, item := range firstOf(terms.Checklist, itemsTriedAlone) {
			if item.Text == "" || item.Text == plainText {
				continue
			}
			plain := s.best.mapNodes(func(n tree.Node) (protocol.Value, bool) {
				isEvidence := n.Key == "text" || n.Key == "claims" || n.Key == "content"
				return protocol.String(plainText), isEvidence && n.Value.Text() == item.Text
			})
			if s.tryIgnoringCost(plain) {
				return true
			}
		}
	}
	return false
}
