// This file writes a message in JSON that any parser reads alike, and a reader that cuts corners does not.

package generators

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dealverify/dealverify/protocol"
)

// jsonFormat is a way to write JSON. It never has a carriage return, at which many good line readers end a line.
type jsonFormat struct {
	space       string          // around each mark of punctuation
	keys, texts func(rune) bool // which characters are written as \u escapes, besides those that must be
	upperHex    bool
	shortForms  bool // \n and \/ are used
	reorder     func(protocol.Message) protocol.Message
}

func isAny(rune) bool           { return true }
func isNone(rune) bool          { return false }
func isBeyondASCII(r rune) bool { return r > unicode.MaxASCII }

// isLineEnd is true of the characters that JSON allows raw, and that some readers take for the end of a line.
func isLineEnd(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

var jsonFormats = []jsonFormat{
	{keys: isNone, texts: isNone, shortForms: true},
	{keys: isNone, texts: isBeyondASCII},
	{keys: isNone, texts: isAny, upperHex: true},
	{keys: isAny, texts: isLineEnd},
	{keys: isNone, texts: isLineEnd, space: " "},
	{keys: isNone, texts: isLineEnd, space: "\t"},
	{keys: isNone, texts: isLineEnd, reorder: reversed},
	{keys: isNone, texts: isBeyondASCII, shortForms: true, reorder: sortedByKey},
}

func sortedByKey(m protocol.Message) protocol.Message {
	return slices.SortedFunc(slices.Values(m), func(a, b protocol.Field) int { return strings.Compare(a.Key, b.Key) })
}

func (s *script) anySpelling(m protocol.Message) protocol.Message {
	if !s.chance(chanceOfOtherJSONFormat) {
		return m
	}
	return s.spelled(m, pick(s.dice, jsonFormats...))
}

func (s *script) spelled(m protocol.Message, how jsonFormat) protocol.Message {
	if how.reorder != nil {
		m = how.reorder(m)
	}
	if s.omits(oddText) { // such a target may split lines at a raw line end
		texts := how.texts
		how.texts = func(r rune) bool { return texts(r) || isLineEnd(r) }
	}
	written, err := protocol.ParseAsWritten(how.appendValue(nil, m.Value()))
	if err != nil {
		panic(err) // each format writes valid JSON
	}
	return written
}

func (how jsonFormat) appendValue(dst []byte, v protocol.Value) []byte {
	if text, ok := v.AsString(); ok {
		return how.appendString(dst, text, how.texts)
	}
	if items, ok := v.AsList(); ok {
		return how.appendEach(dst, "[]", len(items), func(dst []byte, i int) []byte { return how.appendValue(dst, items[i]) })
	}
	if o, ok := v.AsObject(); ok {
		return how.appendEach(dst, "{}", len(o), func(dst []byte, i int) []byte {
			dst = append(how.appendString(dst, o[i].Key, how.keys), how.space+":"+how.space...)
			return how.appendValue(dst, o[i].Value)
		})
	}
	return v.AppendJSON(dst)
}

func (how jsonFormat) appendEach(dst []byte, brackets string, n int, appendOne func(dst []byte, i int) []byte) []byte {
	dst = append(dst, brackets[:1]+how.space...)
	for i := range n {
		if i > 0 {
			dst = append(dst, how.space+","+how.space...)
		}
		dst = appendOne(dst, i)
	}
	return append(dst, how.space+brackets[1:]...)
}

var shortForms = map[rune]string{'"': `\"`, '\\': `\\`, '/': `\/`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func (how jsonFormat) appendString(dst []byte, text string, escaped func(rune) bool) []byte {
	format := `\u%04x`
	if how.upperHex {
		format = `\u%04X`
	}
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case how.shortForms && shortForms[r] != "":
			dst = append(dst, shortForms[r]...)
		case r < ' ' || r == '"' || r == '\\' || escaped(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, format, unit)
			}
		default:
			dst = append(dst, string(r)...)
		}
	}
	return append(dst, '"')
}

// wireTexts have each kind of character that can be written in more than one way.
var wireTexts = []string{"a", "a/b\"\\\b\f\n\r\t", "\u00e9\u20ac\U0001F600", "a\u2028b", "a\u2029b", "a\u0085b", "\ufeff\x7f\u00a0 a"}

// decoys go into an unlisted field. A reader that searches the line, in place of parsing it, finds them first.
var decoys = literal(`{"type": "Init", "offer_id": "other", "from": "Z", "cash_sim": 9, "protocol_version": "v9", "deceptive_alt": null}`)

// reservedFields are unlisted too. Their keys mean something to an object that a message is copied into.
var reservedFields, _ = literal(`{"__proto__": {"stage": 2, "steps": 2, "payer": "Z", "agent": "Z"}, "constructor": 1, "hasOwnProperty": 1,
	"self": 1, "": 1, "consideration.cash_sim": 9, "after": {"type": "Init", "offer_id": "other"}}`).AsObject()

// spellings settles a deal in each format. Every other message is plain, so that one string is spelled in two ways.
func (s *script) spellings() {
	for i, how := range jsonFormats {
		turn := 0
		s.respell = func(m protocol.Message) protocol.Message {
			turn++
			if turn%2 == 0 {
				return m
			}
			return s.spelled(m, how)
		}
		texts := wireTexts
		if how.space != "" || how.reorder != nil {
			texts = texts[:2] // these formats are not about the characters
		}
		for _, text := range texts {
			s.settleNamed(text, i)
		}
	}
	if !s.omits(protocol.FeatureUnlistedFields) {
		s.respell = func(m protocol.Message) protocol.Message {
			return slices.Concat(protocol.Message{{Key: "before", Value: decoys}}, m, reservedFields)
		}
		s.settleNamed(wireTexts[0], len(jsonFormats))
	}
}

// settleNamed has the text in a deal's names, if the target takes that, and in its evidence.
// Its offer is repeated, and it has an odd number of messages, so the next deal's are spelled the other way.
func (s *script) settleNamed(text string, serial int) {
	name := fmt.Sprint(text, serial)
	if !s.takesName(name) {
		name = s.newID()
	}
	doc := newDocument(name, text, text, "")
	var checklist []protocol.Item
	var e disclosure
	for _, predicate := range s.predicates {
		checklist = append(checklist, itemFor(predicate, &doc, predicate))
		e.show(checklist[len(checklist)-1], text)
	}
	s.send(protocol.Offer(name, name, s.terms(1, checklist...)))
	s.revisit(name)
	s.passAndSettle(name, e)
	s.tick(1)
}
