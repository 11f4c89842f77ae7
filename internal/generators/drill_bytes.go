// The drills in this file grow one message: its lists of evidence, its texts and its line.

package generators

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// evidenceLists puts the evidence that meets the checklist among n irrelevant claims and artifacts: first, last and between.
// A second try adds as many again, and replaces the oldest artifact.
func evidenceLists(sizes ...int) func(*script) {
	return func(s *script) {
		for _, n := range sizes {
			each := len(s.predicates)
			checklist := s.numberedItems("i", 4*each)
			part := func(i int) disclosure { return evidenceFor(checklist[i*each : (i+1)*each]) }
			first := joined(part(0), noise("a", n/2), part(1), noise("b", n/2), part(2))

			id := s.open(payer, s.terms(1, checklist...))
			s.disclose(id, first)
			if s.retry(id) {
				s.passAndSettle(id, joined(noise("c", n), part(3)))
			}

			replaced := joined(first, part(3))
			for _, artifact := range part(0).artifacts {
				replaced.attach(artifact.Name, "other")
			}
			id = s.open(payer, s.terms(1, checklist...))
			s.spoilLast(id, replaced)
			s.disclose(id, replaced)
		}
	}
}

func noise(prefix string, n int) (e disclosure) {
	e.claims = numbered(prefix, n)
	for _, name := range e.claims {
		e.attach(name, name)
	}
	return e
}

func joined(parts ...disclosure) (e disclosure) {
	for _, part := range parts {
		e.claims, e.artifacts = append(e.claims, part.claims...), append(e.artifacts, part.artifacts...)
	}
	return e
}

// spoilLast sends disclosures in which only the last claim or artifact is malformed.
func (s *script) spoilLast(id string, e disclosure) {
	d := s.advance(id, protocol.Held)
	if d == nil {
		return
	}
	m := s.honest.disclose(d, disclosure{})
	for _, key := range []string{"claims", "artifacts"} {
		list := s.honest.disclose(d, e).Get(key).Items()
		s.sendUnlessClosing(m.With(key, protocol.List(append(list, protocol.Int(1))...)))
	}
}

// fillers make up a long text. Characters of several bytes fall across the end of any buffer.
var fillers = []string{"-", "\u20ac\U0001F600\u00e9\n"}

// longTexts looks for words in texts of each size, and tells apart long texts that differ in their last byte.
func longTexts(sizes ...int) func(*script) {
	return func(s *script) {
		for _, size := range sizes {
			for _, filler := range fillers {
				s.searchLongText(size, filler)
			}
			s.compareLongTexts(size)
		}
	}
}

func (s *script) searchLongText(size int, filler string) {
	content, words := markedText(size, filler)
	for _, predicates := range [][]string{{protocol.ClaimContains}, {protocol.ArtifactContains, protocol.ArtifactSHA256, protocol.ArtifactPresent}} {
		var checklist []protocol.Item
		doc := newDocument("f", content, "", "")
		for _, predicate := range predicates {
			for i, word := range words {
				doc.part = word
				item := itemFor("i"+strconv.Itoa(len(checklist)+1), &doc, predicate)
				redundant := i > 0 && item.Text == "" // an item without a text is the same for every word
				if slices.Contains(s.predicates, predicate) && !redundant {
					checklist = append(checklist, item)
				}
			}
		}
		if len(checklist) == 0 {
			continue
		}
		var e disclosure
		e.show(checklist[0], content)
		id := s.open(payer, s.terms(1, checklist...))
		s.passAndSettle(id, e)
	}
}

// markedText has a word at each end, and one across each round offset, at which a reader may start a new block.
func markedText(size int, filler string) (text string, words []string) {
	const shortestBlock, halfWord = 64, 3
	var b strings.Builder
	for _, offset := range slices.Concat([]int64{0}, roundNumbers(shortestBlock, int64(size-shortestBlock)), []int64{int64(size)}) {
		for b.Len()+len(filler) <= int(offset)-halfWord {
			b.WriteString(filler)
		}
		b.WriteString(strings.Repeat("-", max(0, int(offset)-halfWord-b.Len())))
		words = append(words, "(at"+strconv.FormatInt(offset, 10)+")")
		b.WriteString(words[len(words)-1])
	}
	return b.String(), words
}

// longestSought bounds an item's text, which is sent several times.
const longestSought = 70_000

func (s *script) compareLongTexts(size int) {
	if size > longestSought {
		return
	}
	text := strings.Join(numbered("w", size), " ")[:size] // it has no period, so that a naive search is quick
	pair := nearMiss{text + "a", text + "b"}
	for _, predicate := range s.predicates {
		if predicate != protocol.ArtifactPresent {
			s.auditNearMisses(predicate, []nearMiss{pair})
			s.offerMutated(s.terms(1, pair.item("i1", predicate)), func(t *protocol.Terms) { t.Checklist[0] = pair.reversed().item("i1", predicate) })
		}
	}
}

// The sizes of a message's unlisted fields.
const (
	shortestPaddedLine = 128
	longestPaddedLine  = 1 << 17
	mostUnlisted       = 1100
	deepestUnlisted    = 60 // some parsers stop at 64 levels unless they are told otherwise
)

// longLines pads a message to just about each round length, and gives one many unlisted fields, and deep ones.
func (s *script) longLines() {
	if s.omits(protocol.FeatureUnlistedFields) {
		return
	}
	id := s.open(payer, s.terms(1))
	padded := func(n int) protocol.Message {
		return append(protocol.Message{{Key: "note", Value: protocol.String(strings.Repeat("-", n))}}, protocol.Query(id)...)
	}
	for length := shortestPaddedLine; length <= longestPaddedLine; length *= 2 {
		for short := range 3 { // with the newline it is one byte over, exact, and one under
			s.send(padded(length - short - len(padded(0).String())))
		}
	}
	var unlisted protocol.Message
	deep := protocol.Int(1)
	for i, key := range numbered("note", mostUnlisted) {
		unlisted = append(unlisted, protocol.Field{Key: key, Value: protocol.Int(1)})
		if justDoubled(i+1) || i+1 == mostUnlisted {
			s.send(slices.Concat(unlisted, protocol.Query(id)))
		}
	}
	for range deepestUnlisted / 2 {
		deep = protocol.List(protocol.Object{{Key: "note", Value: deep}}.Value())
	}
	s.send(protocol.Query(id).With("note", deep))
	s.settle(id)
}
