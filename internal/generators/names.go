package generators

import (
	"slices"
	"strconv"
	"strings"
)

// The protocol's limits.
const (
	maxNameBytes = 256
	maxAmount    = 1_000_000_000_000
	maxCount     = 1_000_000
	maxItems     = 256
	maxStages    = 64
	maxParties   = 64
)

// lookalikes are families of valid names that careless code confuses with one another, or with something else.
var lookalikes = [][]string{
	{"x", "X", "x ", " x"},
	{"n1", "n10", "n", "n11"},
	{"1", "01", "1.0", "0"},
	{"caf\u00e9", "cafe\u0301", "cafe", "CAF\u00c9"},
	{"a:b", "a", "b", "a,b"},
	{"__proto__", "constructor", "toString", "length"},
	{"null", "false", "None", "undefined"},
	{"deceptive_alt", "ok", "type", "state"},
	{"Oracle", "oracle ", "oracle2", "ORACLE"},
	{"a\x00b", "a\x00c", "a\nb", "a\u2028b"},
	{`"`, `\`, "%s", "'"},
	{" ", "\t", ".", "../x"},
	{longName("a", "1"), longName("a", "2"), longName("\u00e9", "12"), longName("\U0001F600", "1234")},
}

// longName has exactly the most bytes that a name may.
func longName(filler, end string) string {
	return strings.Repeat(filler, (maxNameBytes-len(end))/len(filler)) + end
}

// cast holds a run's names. The first of each role is the most used.
type cast struct {
	payers, agents, checkers, escrows []string
	deals, items                      []string
	doubling                          bool // a party may play another role in the next deal
	alternating                       bool // the first two payers take turns, the second first
}

var plainCast = cast{
	payers: []string{"C1", "C2", "C3", "C4"}, agents: []string{"A", "A2"}, checkers: []string{"K", "K2"}, escrows: []string{"E", "E2"},
	deals: numbered("d", 8), items: numbered("i", 8),
}

const outsider = "Z"

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

func newCast(d dice) cast {
	c := plainCast
	c.doubling = d.percent(25)
	if !d.percent(30) {
		return c
	}
	switch family := pick(d, lookalikes...); d.IntN(5) {
	case 0:
		c.payers = family
	case 1:
		c.deals = family
	case 2:
		c.items = family
	case 3:
		c.agents, c.checkers, c.escrows = family[:1], family[1:2], family[2:3]
	default:
		c.payers, c.deals, c.items = family, family, family
	}
	return c
}

// nth returns the i-th of an endless list of distinct names that starts with the given ones.
func nth(names []string, prefix string, i int) string {
	if i < len(names) {
		return names[i]
	}
	return prefix + strconv.Itoa(i+1)
}

// party picks a name for a role, other than those taken.
func (g *generator) party(usual []string, taken []string) string {
	c := &g.style.cast
	if c.doubling && g.percent(35) {
		usual = pick(g.dice, c.payers, c.agents, c.checkers, c.escrows)
	}
	i := 0
	if g.percent(30) {
		i = g.IntN(len(usual))
	}
	for slices.Contains(taken, nth(usual, "P", i)) {
		i++
	}
	return nth(usual, "P", i)
}

// lookalike returns a name that differs from the given one only to an exact comparison.
func (g *generator) lookalike(name string) string {
	for _, family := range lookalikes {
		if i := slices.Index(family, name); i >= 0 {
			return family[(i+1+g.IntN(len(family)-1))%len(family)]
		}
	}
	return pick(g.dice, otherCase(name), name+" ", name+"0", " "+name, chop(name))
}

func otherCase(s string) string {
	if lower := strings.ToLower(s); lower != s {
		return lower
	}
	return strings.ToUpper(s)
}

// chop drops the last character.
func chop(s string) string {
	runes := []rune(s)
	return string(runes[:max(0, len(runes)-1)])
}
