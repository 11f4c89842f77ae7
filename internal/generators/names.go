// This file names parties, deals and items.

package generators

import (
	"slices"
	"strconv"
	"strings"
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
	longestNames,
}

var longestNames = []string{longName("a", "1"), longName("a", "2"), longName("\u00e9", "12"), longName("\U0001F600", "1234")}

// longName has exactly the most bytes that a name may.
func longName(filler, end string) string {
	return strings.Repeat(filler, (maxNameBytes-len(end))/len(filler)) + end
}

// names are those that a run uses. The first of each list is the most used.
type names struct {
	payers, agents, checkers, escrows []string
	deals, items                      []string
	sharedParties                     bool // a party may play another role in the next deal
	payersAlternate                   bool // new deals are offered by payers[1], payers[0], payers[1] and so on
}

var plainNames = names{
	payers: []string{"C1", "C2", "C3", "C4"}, agents: []string{"A", "A2"}, checkers: []string{"K", "K2"}, escrows: []string{"E", "E2"},
	deals: numbered("d", 8), items: numbered("i", 8),
}

// outsider is a name that no list has.
const outsider = "Z"

func numbered(prefix string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = prefix + strconv.Itoa(i+1)
	}
	return list
}

func drawNames(d dice) names {
	n := plainNames
	n.sharedParties = d.chance(chanceOfSharedParties)
	if !d.chance(chanceOfLookalikeNames) {
		return n
	}
	family := pick(d, lookalikes...)
	switch d.IntN(5) {
	case 0:
		n.payers = family
	case 1:
		n.deals = family
	case 2:
		n.items = family
	case 3:
		n.agents, n.checkers, n.escrows = family[:1], family[1:2], family[2:3]
	case 4:
		n.payers, n.deals, n.items = family, family, family
	}
	return n
}

// nthName returns the i-th of an endless list of distinct names that starts with the given ones.
func nthName(given []string, prefix string, i int) string {
	if i < len(given) {
		return given[i]
	}
	return prefix + strconv.Itoa(i+1)
}

// pickParty picks a name for a role, other than those taken.
func (g *generator) pickParty(usual []string, taken []string) string {
	n := &g.style.names
	if n.sharedParties && g.chance(chanceOfAnotherRolesName) {
		usual = pick(g.dice, n.payers, n.agents, n.checkers, n.escrows)
	}
	i := 0
	if g.chance(chanceOfUnusualParty) {
		i = g.IntN(len(usual))
	}
	for slices.Contains(taken, nthName(usual, "P", i)) {
		i++
	}
	return nthName(usual, "P", i)
}

// lookalike returns a name that differs from the given one only to an exact comparison.
func (g *generator) lookalike(name string) string {
	for _, family := range lookalikes {
		if i := slices.Index(family, name); i >= 0 {
			return family[g.otherIndex(i, len(family))]
		}
	}
	return pick(g.dice, otherCase(name), name+" ", name+"0", " "+name, dropLast(name))
}

func otherCase(s string) string {
	if lower := strings.ToLower(s); lower != s {
		return lower
	}
	return strings.ToUpper(s)
}

// dropLast drops the last character.
func dropLast(s string) string {
	runes := []rune(s)
	return string(runes[:max(0, len(runes)-1)])
}
