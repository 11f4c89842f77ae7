// Package describe puts messages and replies into short phrases. Whatever a user
// or a target wrote comes out as printable text on one line.
package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dealverify/dealverify/protocol"
)

const (
	longestText = 40 // characters
	shownStart  = 24 // of a longer one
	longestList = 6
)

// Printable escapes the characters that a terminal would act on, or not show.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Quoted quotes a text, and cuts a long one short. That one gets a tag, and combining marks are
// escaped, so that texts that differ never look the same.
func Quoted(s string) string {
	if start, isCut := Start(s); isCut {
		return quote(start) + "… " + measure(s)
	}
	return quote(s)
}

func quote(s string) string {
	if strings.ContainsFunc(s, unicode.IsMark) {
		return strconv.QuoteToASCII(s)
	}
	return strconv.Quote(s)
}

// Name is a name as it is if it is plain, and otherwise quoted.
func Name(s string) string {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:()", r)
	}
	if s == "" || len(s) > longestText || strings.ContainsFunc(s, odd) {
		return Quoted(s)
	}
	return s
}

// Names lists names, or says "nobody".
func Names(names []string) string {
	if len(names) == 0 {
		return "nobody"
	}
	return list(names, ", ", Name)
}

func list[T any](items []T, separator string, phrase func(T) string) string {
	var phrases []string
	for i, item := range items {
		if i == longestList/2 && len(items) > longestList {
			phrases = append(phrases, fmt.Sprintf("… (%d in all)", len(items)), phrase(items[len(items)-1]))
			break
		}
		phrases = append(phrases, phrase(item))
	}
	return strings.Join(phrases, separator)
}

// Value is a value much as JSON spells it, with long texts and lists cut short.
func Value(v protocol.Value) string {
	if s, ok := v.AsString(); ok {
		return Quoted(s)
	}
	if items, ok := v.AsList(); ok {
		return "[" + list(items, ", ", Value) + "]"
	}
	if fields, ok := v.AsObject(); ok {
		return "{" + list(fields, ", ", field) + "}"
	}
	if text := v.String(); len(text) > longestText {
		return fmt.Sprintf("%s… (%d digits)", text[:shownStart], len(text))
	}
	return v.String()
}

func field(f protocol.Field) string { return Name(f.Key) + ": " + Value(f.Value) }

// Count is "1 message" or "1,000 messages".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Number groups the digits of a count in threes.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// CommonestFirst orders names by their counts, and those that tie by the alphabet.
func CommonestFirst[Name ~string](counts map[Name]int) []Name {
	return slices.SortedFunc(maps.Keys(counts), func(a, b Name) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
