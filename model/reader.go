package model

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

const (
	maxNameBytes = 256
	maxAmount    = 1e12
	maxCount     = 1e6
)

// Past these sizes a value is unusual enough to be the first suspect when an engine refuses it.
const (
	usualNameBytes = 32
	usualNumber    = 10_000
	usualListSize  = 8
)

// reader checks the form of a message's values. It reads on after a fault, and the first decides.
type reader struct {
	formNotes
	dialect *protocol.Dialect
	broken  *Rule
	field   string  // the field that broke it
	faults  RuleSet // the rules that were broken after it
	allowed RuleSet
	unread  int // fields of the objects opened so far that nothing has read
}

// formNotes tell which features a message's form uses, where no rule does.
type formNotes struct {
	fault     protocol.Feature // the part of malformed that its first fault is
	blankText bool
}

func (r *reader) require(ok bool, rule *Rule, field string, fault protocol.Feature) {
	switch {
	case ok:
	case r.broken == nil:
		r.broken, r.field, r.fault = rule, field, fault
	case rule != r.broken:
		r.faults.Add(rule)
	}
}

// requireType is for a value that is missing or mistyped unless ok.
func (r *reader) requireType(ok bool, v protocol.Value, rule *Rule, field string) {
	if !ok {
		r.mistyped(v, rule, field)
	}
}

func (r *reader) mistyped(v protocol.Value, rule *Rule, field string) {
	if v.Absent() {
		r.require(false, rule, field, protocol.MalformedMissing)
	} else {
		r.require(false, rule, field, protocol.MalformedType)
	}
}

// requireSize is for the length of a text or a list.
func (r *reader) requireSize(size, least, most int, rule *Rule, field string) {
	r.require(size > 0, rule, field, protocol.MalformedEmpty)
	r.require(size >= least && size <= most, rule, field, protocol.MalformedLimit)
}

func (r *reader) allow(unusual bool, rule *Rule) {
	if unusual {
		r.allowed.Add(rule)
	}
}

// get reads a listed field. Each is read once, so that what is left over is unlisted.
func (r *reader) get(o protocol.Object, key string) protocol.Value {
	for i := range o {
		if field := &o[i]; field.Key == key {
			r.unread--
			r.allow(field.Value.Absent(), allowsNull)
			return field.Value
		}
	}
	return protocol.Value{}
}

func (r *reader) open(v protocol.Value, field string, rule *Rule) protocol.Object {
	o, ok := v.AsObject()
	r.requireType(ok, v, rule, field)
	r.unread += len(o)
	return o
}

func (r *reader) listOrNone(o protocol.Object, key string, rule *Rule) []protocol.Value {
	if v := r.get(o, key); !v.Absent() {
		return r.asList(v, key, rule)
	}
	return nil
}

func (r *reader) asList(v protocol.Value, field string, rule *Rule) []protocol.Value {
	items, ok := v.AsList()
	r.requireType(ok, v, rule, field)
	return items
}

func (r *reader) asText(v protocol.Value, field string, rule *Rule) string {
	text, ok := v.AsString()
	r.requireType(ok, v, rule, field)
	return text
}

func (r *reader) asChoice(v protocol.Value, field string, rule *Rule, choices ...string) string {
	text := r.asText(v, field, rule)
	r.require(slices.Contains(choices, text), rule, field, protocol.MalformedChoice)
	return text
}

func (r *reader) name(o protocol.Object, key string, rule *Rule) string {
	return r.asName(r.get(o, key), key, rule)
}

func (r *reader) nameOr(fallback string, o protocol.Object, key string, rule *Rule) string {
	if v := r.get(o, key); !v.Absent() {
		return r.asName(v, key, rule)
	}
	return fallback
}

func (r *reader) asName(v protocol.Value, field string, rule *Rule) string {
	s, ok := v.AsString()
	r.requireType(ok, v, rule, field)
	if ok && !isName(s) {
		r.requireSize(len(s), 1, maxNameBytes, valueName, field)
	}
	r.allow(!isUsualName(s), allowsAnyName)
	return s
}

func isName(s string) bool { return len(s) >= 1 && len(s) <= maxNameBytes }

func isUsualName(s string) bool {
	for i := range len(s) {
		if c := s[i]; c <= ' ' || c > '~' {
			return false
		}
	}
	return len(s) <= usualNameBytes
}

func (r *reader) amount(o protocol.Object, key string, rule *Rule) int64 {
	return r.asWhole(r.get(o, key), key, rule, valueAmount, maxAmount)
}

func (r *reader) count(o protocol.Object, key string, rule *Rule) int64 {
	return r.asWhole(r.get(o, key), key, rule, valueCount, maxCount)
}

func (r *reader) countOr(fallback int64, o protocol.Object, key string, rule *Rule) int64 {
	if v := r.get(o, key); !v.Absent() {
		return r.asWhole(v, key, rule, valueCount, maxCount)
	}
	return fallback
}

func (r *reader) asWhole(v protocol.Value, field string, rule, rangeRule *Rule, limit float64) int64 {
	n, ok := v.AsNumber()
	if !ok {
		r.mistyped(v, rule, field)
		return 0
	}
	if fault := rangeFault(n, limit); fault != "" {
		r.require(false, rangeRule, field, fault)
		return 0
	}
	r.allow(!v.Equal(protocol.Int(int64(n))), allowsFloat)
	r.allow(n > usualNumber, allowsBigNumber)
	return int64(n)
}

// rangeFault says how a number fails to be a whole one from 1 to the limit, or is "".
func rangeFault(n, limit float64) protocol.Feature {
	switch {
	case n != math.Trunc(n):
		return protocol.MalformedFraction
	case n < 0:
		return protocol.MalformedNegative
	case n == 0:
		return protocol.MalformedEmpty
	case n > limit:
		return protocol.MalformedLimit
	}
	return ""
}
