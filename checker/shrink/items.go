package shrink

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// The passes in this file make evidence canonical, even where that makes it no shorter.

// usePlainItems asks for the same file in every item or, failing that, for some file in one.
func (s *shrinker) usePlainItems() bool {
	unusual := func(item protocol.Item) bool { return item.Predicate != plainItem.Predicate }
	for id, terms := range s.offers {
		if slices.ContainsFunc(terms.Checklist, unusual) && s.tryAnyway(refit(s.best.world, s.edited(s.steps, id, plainItems))) {
			return true
		}
		for _, item := range terms.Checklist[:min(len(terms.Checklist), 4)] {
			plain := protocol.Item{ID: item.ID, Predicate: plainItem.Predicate, Name: cmp.Or(item.Name, "g")}
			if unusual(item) && s.tryAnyway(refit(s.best.world, s.edited(s.steps, id, replaceItem(item, plain)))) {
				return true
			}
		}
	}
	return false
}

func replaceItem(old, plain protocol.Item) termsEdit {
	return func(t *protocol.Terms) {
		if i := slices.Index(t.Checklist, old); i >= 0 {
			t.Checklist = slices.Replace(slices.Clone(t.Checklist), i, i+1, plain)
		}
	}
}

// usePlainTexts turns the text that an item looks for, and the evidence that is just that text, into x.
func (s *shrinker) usePlainTexts() bool {
	for _, terms := range s.offers {
		for _, item := range terms.Checklist[:min(len(terms.Checklist), 4)] {
			if item.Text == "" || item.Text == "x" {
				continue
			}
			c := candidate{world: s.best.world}
			for _, m := range s.best.messages {
				c.messages = append(c.messages, tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
					return protocol.String("x"), n.Value.Text() == item.Text && (n.Key == "text" || n.Key == "claims" || n.Key == "content")
				}))
			}
			if s.tryAnyway(c) {
				return true
			}
		}
	}
	return false
}
