package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// termsEdit changes one offer's terms. It must replace their lists, not write to them.
type termsEdit func(t *protocol.Terms)

// offeredFor is the deal whose terms the message states, or "".
func offeredFor(m protocol.Message) string {
	switch m.Type() {
	case protocol.TypeOffer:
		return m.OfferID()
	case protocol.TypeOfferSupersede:
		return m.Get("new_offer_id").Text()
	}
	return ""
}

func asOffer(m protocol.Message) protocol.Message {
	return m.With("type", protocol.String(protocol.TypeOffer)).With("offer_id", protocol.String(offeredFor(m))).Without("new_offer_id")
}

// termsIn returns the terms of a well-formed offer, or nil.
func (s *shrinker) termsIn(m protocol.Message) *protocol.Terms {
	if offeredFor(m) == "" {
		return nil
	}
	if created := model.New(s.best.world).Try(asOffer(m)).Deals; len(created) > 0 {
		return created[0].Terms
	}
	return nil
}

// edited applies an edit to every offer for a deal. It rewrites only the
// fields that change, since the way the others are spelled may be what fails.
func (s *shrinker) edited(steps []step, id string, edit termsEdit) []step {
	steps = slices.Clone(steps)
	for i, st := range steps {
		if offeredFor(st.message) != id {
			continue
		}
		terms := s.termsIn(st.message)
		if terms == nil {
			continue
		}
		changed := *terms
		edit(&changed)
		before, after := protocol.Offer("", "", *terms), protocol.Offer("", "", changed)
		for _, field := range slices.Concat(before, after) {
			if v := after.Get(field.Key); !v.Equal(before.Get(field.Key)) {
				steps[i].message = steps[i].message.With(field.Key, v)
			}
		}
	}
	return steps
}

// offers yields each deal id that has a well-formed offer, with the terms of the first.
func (s *shrinker) offers(yield func(string, *protocol.Terms) bool) {
	seen := map[string]bool{}
	for _, st := range s.steps {
		if id := offeredFor(st.message); !seen[id] {
			if terms := s.termsIn(st.message); terms != nil {
				if seen[id] = true; !yield(id, terms) {
					return
				}
			}
		}
	}
}

// simplifyShapes drops a pool member, a stage or a supersede, with the messages that depend on it.
func (s *shrinker) simplifyShapes() bool {
	for id, terms := range s.offers {
		if s.dissolvePool(id, terms) || s.dropMembers(id, terms) || s.dropStages(id, terms) {
			return true
		}
	}
	for i, st := range s.steps {
		if st.message.Type() == protocol.TypeOfferSupersede && st.outcome.Reply.OK {
			steps := slices.Clone(s.steps)
			steps[i] = step{message: asOffer(st.message)}
			old := func(earlier step) bool { return earlier.message.OfferID() == st.message.OfferID() }
			if s.tryExactly(slices.DeleteFunc(steps, old)) {
				return true
			}
		}
	}
	return false
}

// groups lists ranges of a list to try dropping: its halves if it is long, and its elements, or some of them.
func groups(n int) (ranges [][2]int) {
	for size := n / 2; size > 1 && n > 4; size /= 2 {
		ranges = append(ranges, [2]int{n - size, n}, [2]int{0, size})
	}
	for i := n - 1; i >= 0; i-- {
		if n <= 12 || i == 0 || i == n-1 {
			ranges = append(ranges, [2]int{i, i + 1})
		}
	}
	return ranges
}

// dissolvePool gives the whole deal, and every member's messages, to one member.
func (s *shrinker) dissolvePool(id string, terms *protocol.Terms) bool {
	if len(terms.Pool) == 0 {
		return false
	}
	d := s.worldAfter(s.steps).Deal(id)
	if d == nil {
		return false
	}
	steps := s.edited(s.steps, id, func(t *protocol.Terms) { t.Pool, t.Checklist = nil, d.Checklist })
	first := slices.IndexFunc(steps, func(st step) bool { return offeredFor(st.message) == id })
	return slices.ContainsFunc(terms.Pool[:min(len(terms.Pool), 3)], func(heir string) bool {
		steps[first].message = steps[first].message.With("from", protocol.String(heir))
		return s.tryRefitted(steps)
	})
}

func (s *shrinker) dropMembers(id string, terms *protocol.Terms) bool {
	for _, r := range groups(len(terms.Pool)) {
		gone := func(name string) bool { return slices.Contains(terms.Pool[r[0]:r[1]], name) }
		rest := s.without(func(st step) bool {
			sender := st.message.From()
			if st.before != nil && st.message.Type() == protocol.TypeEscrowHold {
				sender = payerOf(st.message, st.before)
			}
			return st.message.OfferID() == id && gone(sender)
		})
		for _, lowered := range [...]int{r[1] - r[0], 0} {
			if s.tryRefitted(s.edited(rest, id, func(t *protocol.Terms) {
				t.Pool = slices.DeleteFunc(slices.Clone(t.Pool), gone)
				if t.Quorum = max(1, min(t.Quorum-lowered, len(t.Pool))); len(t.Pool) < 2 {
					t.Pool = nil
				}
			})) {
				return true
			}
		}
	}
	// A lower quorum spares a Settle.
	for i, st := range s.steps[:len(s.steps)-1] {
		if terms.Quorum > 1 && st.message.OfferID() == id && st.message.Type() == protocol.TypeSettle &&
			s.tryRefitted(s.edited(s.withoutRange(i, i+1), id, func(t *protocol.Terms) { t.Quorum = max(1, t.Quorum-1) })) {
			return true
		}
	}
	return false
}

func (s *shrinker) dropStages(id string, terms *protocol.Terms) bool {
	for _, r := range groups(len(terms.Stages)) {
		edit := func(t *protocol.Terms) { dropStageRange(t, r[0], r[1]) }
		rest := s.without(func(st step) bool {
			d := st.before
			return d != nil && d.ID == id && d.Stage > r[0] && d.Stage <= r[1] && d.Members[0].Held > 0
		})
		if s.tryRefitted(s.edited(rest, id, edit)) || s.tryRefitted(s.edited(s.steps, id, edit)) {
			return true
		}
	}
	return false
}

func dropStageRange(t *protocol.Terms, start, end int) {
	if end > len(t.Stages) {
		return
	}
	for _, stage := range t.Stages[start:end] {
		t.Cash -= stage.Cash
		t.Checklist = slices.DeleteFunc(slices.Clone(t.Checklist), func(item protocol.Item) bool { return slices.Contains(stage.Items, item.ID) })
	}
	if t.Stages = slices.Concat(t.Stages[:start], t.Stages[end:]); len(t.Stages) < 2 {
		t.Stages = nil
	}
}

var plainItem = protocol.Item{ID: "i1", Predicate: protocol.ArtifactPresent, Name: "f"}

var plainTerms = []termsEdit{
	func(t *protocol.Terms) { t.Agent, t.Checker, t.Escrow = "A", "K", "E" },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 1, 1 },
	func(t *protocol.Terms) { setAmounts(t, func(int) int64 { return 1 }) },
	plainItems,
}

func plainItems(t *protocol.Terms) {
	t.Checklist = slices.Clone(t.Checklist)
	for i, item := range t.Checklist {
		t.Checklist[i], t.Checklist[i].ID = plainItem, item.ID
	}
}

var lessPlainTerms = []termsEdit{
	func(t *protocol.Terms) { t.Expires = 1 },
	func(t *protocol.Terms) { t.Deadline = 1 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 2, 1 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 1, 2 },
	func(t *protocol.Terms) { t.Expires, t.Deadline = 2, 2 },
	func(t *protocol.Terms) { setAmounts(t, func(i int) int64 { return int64(i + 1) }) },
	func(t *protocol.Terms) { setAmounts(t, func(int) int64 { return 2 }) },
}

func setAmounts(t *protocol.Terms, amount func(stage int) int64) {
	t.Cash, t.Stages = amount(0), slices.Clone(t.Stages)
	for i := range t.Stages {
		if t.Stages[i].Cash = amount(i); i > 0 {
			t.Cash += amount(i)
		}
	}
}

// simplifyTerms makes roles, deadlines, amounts and items plain, and refits the messages that follow.
func (s *shrinker) simplifyTerms() (progress bool) {
	all := func(t *protocol.Terms) {
		for _, edit := range plainTerms {
			edit(t)
		}
	}
	for id, terms := range s.offers {
		edits := slices.Concat([]termsEdit{all}, plainTerms, lessPlainTerms)
		for _, r := range groups(len(terms.Checklist)) {
			edits = append(edits, func(t *protocol.Terms) { dropItems(t, terms.Checklist[r[0]:r[1]]) })
		}
		for _, edit := range edits {
			progress = s.tryRefitted(s.edited(s.steps, id, edit)) || progress
		}
	}
	return s.graftPlainTerms() || progress
}

func dropItems(t *protocol.Terms, items []protocol.Item) {
	gone := func(id string) bool {
		return slices.ContainsFunc(items, func(item protocol.Item) bool { return item.ID == id })
	}
	checklist := slices.DeleteFunc(slices.Clone(t.Checklist), func(item protocol.Item) bool { return gone(item.ID) })
	stages := slices.Clone(t.Stages)
	for i := range stages {
		if stages[i].Items = slices.DeleteFunc(slices.Clone(stages[i].Items), gone); len(stages[i].Items) == 0 {
			return
		}
	}
	if len(checklist) > 0 {
		t.Checklist, t.Stages = checklist, stages
	}
}

// graftPlainTerms simplifies one offer at a time, malformed ones too, by giving it a plain offer's fields.
func (s *shrinker) graftPlainTerms() (progress bool) {
	plain := protocol.Offer("", "", protocol.Terms{Checklist: []protocol.Item{plainItem}, Cash: 1})
	grafts := []func(protocol.Message) protocol.Message{
		func(m protocol.Message) protocol.Message { return m.With("consideration", plain.Get("consideration")) },
		func(m protocol.Message) protocol.Message { return m.With("obligation", plain.Get("obligation")) },
		func(m protocol.Message) protocol.Message {
			return tree.Set(tree.Set(m, protocol.Value{}, "consideration", "mode"), protocol.Value{}, "consideration", "stages")
		},
	}
	for i := 0; i < len(s.steps); i++ {
		for _, graft := range grafts {
			if i < len(s.steps) && s.steps[i].message.Has("consideration") {
				progress = s.tryReplacing(i, graft(s.steps[i].message)) || progress
			}
		}
	}
	return progress
}
