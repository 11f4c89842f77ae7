package lang

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// compareWhole reports a comparison that expr finds false for the types alone.
func (s *speller) compareWhole(subject ast.Node, got *shape, other ast.Node) {
	if got.parts != nil || got.items == nil {
		return
	}
	_, isList := other.(*ast.ArrayNode)
	_, isMap := other.(*ast.MapNode)
	if isList && got.typed && got.items.record != nil {
		s.report(other, "%s never equals a list that is written out; use len, all or any", subject)
	} else if isMap && got.typed {
		s.report(other, "%s never equals a map that is written out; use len, keys or values", subject)
	}
}

// compare reports a string on either side that the other can never equal.
func (s *speller) compare(a, b *shape) {
	s.match(a, "==", b)
	s.match(b, "==", a)
	if a.parts != nil && b.parts != nil {
		for _, name := range slices.Sorted(maps.Keys(a.parts)) {
			s.compare(a.parts[name], cmp.Or(b.parts[name], anything))
		}
	} else if a.items != nil && b.items != nil {
		s.compare(a.item(), b.item())
	}
}

// stringTests are the ways to hold a value against a string, by operator or function.
var stringTests = map[string]struct {
	never string
	holds func(value, text string) bool
}{
	"==":         {"is never", func(value, text string) bool { return value == text }},
	"contains":   {"never contains", strings.Contains},
	"indexOf":    {"never contains", strings.Contains},
	"startsWith": {"never starts with", strings.HasPrefix},
	"hasPrefix":  {"never starts with", strings.HasPrefix},
	"endsWith":   {"never ends with", strings.HasSuffix},
	"hasSuffix":  {"never ends with", strings.HasSuffix},
	"matches": {"never matches", func(value, pattern string) bool {
		matched, err := regexp.MatchString(pattern, value)
		return matched || err != nil // the compiler reports a bad pattern
	}},
}

// match reports a written string for which the test fails on every value that the subject can have.
func (s *speller) match(subject *shape, operator string, operand *shape) {
	test, isTest := stringTests[operator]
	if !isTest || subject.open || subject.known == nil || operand.open || operand.known != nil {
		return // beside a field, a string is a default, which is meant to differ
	}
	possible := append(subject.texts(), "")
	for _, text := range operand.written {
		if !slices.ContainsFunc(possible, func(value string) bool { return test.holds(value, text.Value) }) {
			s.report(text, "%s %s %q; its values are %s", subject.field, test.never, text.Value, strings.Join(subject.known, ", "))
		}
	}
}
