// This file lists strings that differ, but that some common library function takes for the same.

package generators

import (
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// nearMiss is a string that is wanted, and another that is given in its place. Both are names.
type nearMiss struct{ wanted, given string }

func (n nearMiss) reversed() nearMiss { return nearMiss{n.given, n.wanted} }

// item asks for the wanted string by the predicate: as a name, a text or a content.
func (n nearMiss) item(id, predicate string) protocol.Item {
	doc := newDocument("f"+id, n.wanted, n.wanted, n.given)
	if predicate == protocol.ArtifactPresent {
		doc.name = n.wanted
	}
	return itemFor(id, &doc, predicate)
}

// patterns has a string, and what matches it in SQL's LIKE, a glob or a regular expression. That holds only one way round.
var patterns = []string{"abc", "a_c", "a%c", "a?c", "a*c", "a.c", "a[b]c", "a{b,x}c", "ab+c", "^abc$", "x|abc", `a\wc`, "(?i)ABC", `a\bc`}

// confusions are families: each has a string, and then those that are mistaken for it.
var confusions = [][]string{
	patterns,
	// Patterns that don't compile, searches by words, and a search that doesn't go back after a false start.
	{"aab", "aaab"},
	{"bad", "b(ad", "b[ad", `bad\`, "*bad", `\Ebad\Q`},
	{"one two", "two one", "one  two", "one\ttwo", "one\ntwo", "one\u00a0two", "one+two", "one%20two", "one-two", "one_two", "onetwo"},
	// Letter case: simple, full, Turkish, and what folds to ASCII.
	{"kiss", "KISS", "Kiss", "\u212aiss", "ki\u00df", "kis\u017f", "k\u0131ss", "k\u0130ss"},
	{"\u00e4\u03c3", "\u00c4\u03a3", "\u00e4\u03c2"},
	// Normal forms, accents, widths and lookalike letters.
	{"f\u00e9e", "fe\u0301e", "fee", "f\u00e8e", "f?e", "f\ufffde", "f\u00c3\u00a9e", `f\u00e9e`, "f%C3%A9e", "fe"},
	{"ne", "ne\u0301"},
	{"fi2", "\ufb012", "fi\u00b2", "\uff46\uff49\uff12", "f\u04562"},
	{"\ud55c", "\u1112\u1161\u11ab", "\uae00"},
	{"it's", "it\u2019s", "it''s", `it\'s`, "its", "it&#39;s", `it"s`},
	// Trimming, and characters that are dropped or that end a string or a line.
	{"pad", "pad ", " pad", "pad\n", "pad\r", "\tpad", "pad\u00a0", "\u3000pad", "\ufeffpad", "pad\x1f", "pad\x00", "pad.", `"pad"`},
	{"hid", "h\u200bid", "h\u00adid", "h\u200did", "h\x00id", "h\x7fid", "h\x1b[0mid", "h\u202eid", "hi\ufe0fd", "h<b>id"},
	{"nul\x00a", "nul\x00b"},
	{"l\nm", "l\r\nm", "l\rm", "l\u2028m", "l\u2029m", "l\u0085m", "l\vm", "l\fm", "l\x1em", `l\nm`, "l\nn"},
	// Beyond 16 bits: one surrogate in common, the low 16 bits, a replacement, and the end of a three-byte column.
	{"u\U0001F600a", "u\U0001F601a", "u\U0001FA00a", "u\uf600a", "u\ufffda", "u\U0001F600b"},
	{"\uffff", "\U0010FFFF"},
	{"\u0141z", "Az"},
	// Numbers, and other values that a loose reader sees in a string.
	{"7", "07", "7.0", "+7", "7e0", "0x7", "\u0667", "7px", "4294967303"},
	{"1000", "1e3", "1_000", "1,000"},
	{"0", "-0", "0e1", "00"},
	{"9007199254740992", "9007199254740993"},
	{"NaN", "nan", "Infinity"},
	{"true", "True", "yes", "1"},
	{"null", "None", "NULL", "undefined", "nil", "false"},
	{"[]", "{}", "[object Object]"},
	{"2024-01-02", "2024-1-2"},
	{"0a1b2c3d-0000-4000-8000-00000000000f", "0A1B2C3D-0000-4000-8000-00000000000F", "0a1b2c3d00004000800000000000000f"},
	// Paths, URLs and addresses.
	{"p/q", "p//q", "./p/q", "p/q/", "/p/q", "p/r/../q", `p\q`, "p%2Fq", "r/q", "p/q?r", "p/q#r"},
	{"r.txt", "r.log", "r"},
	{".", "..", "~"},
	{"me@x.org", "me+1@x.org", "me@y.org", "me@X.org"},
	// Keys that an object, a store or the protocol has already.
	{"__proto__", "constructor", "toString", "hasOwnProperty", "valueOf", "__class__"},
	{"$ne", "_id", "s.t", "s[0]"},
	{"Init", "now", "net", "type", "deceptive_alt", "Closed:settled"},
	{"Oracle", "oracle ", "oracle\x00", "\uff4fracle", "oracles"},
	// Formats, templates, markup, and what a careless reader of JSON or SQL takes for syntax.
	{"5%", "5%%", "%s", "%d", "%(x)s", "%n"},
	{"{x}", "{{x}}", "{0}", "${x}", "$&", `\1`},
	{"t&u<", "t&amp;u&lt;"},
	{`v\w`, `v\\w`},
	{"w", "w//x", "w/*x*/", "w#x", "w;x", "w,x", "w=x", "w:x", "w' OR '1'='1", "w'--", `w","x":"`, "w}{", "w,]"},
	{"hi", "aGk=", "6869"},
	// Hashes: Java's hashCode, CRC-32, FNV-1a, Adler-32, and any sum of the bytes.
	{"Aa", "BB", "aA"},
	{"plumless", "buckeroo"},
	{"costarring", "liquid"},
	{"aca", "bab"},
	// Truncation, at either end or in the middle.
	{longName("n", "1"), longName("n", "2"), "2" + longName("n", "1")[1:], longName("n", "2"+strings.Repeat("n", maxNameBytes/2)+"1")},
	{longName("\u20ac", "1"), longName("\u20ac", "2")},
	{strings.Repeat("m", 31) + "1", strings.Repeat("m", 31) + "2"},
}

var nearMisses = func() (pairs []nearMiss) {
	for _, family := range confusions {
		for _, other := range family[1:] {
			pairs = append(pairs, nearMiss{family[0], other})
		}
	}
	return pairs
}()

// separators are what parts of a key, or items of a list, get joined by.
var separators = []string{"", ":", "-", "/", "_", "|", ".", ",", ";", "#", "@", "=", "::", " ", ", ", "\t", "\n", "\x00", "\x1f"}

// keywordMisses turn a keyword into something that a lenient comparison or pattern accepts.
var keywordMisses = []func(string) string{
	strings.ToUpper,
	strings.ToLower,
	dropLast,
	func(s string) string { return s + "\n" },
	func(s string) string { return s + " " },
	func(s string) string { return " " + s },
	func(s string) string { return s + "\x00" },
	func(s string) string { return s + "0" },
	func(s string) string { return "\ufeff" + s },
	func(s string) string { return dropLast(s) + "\n" },
	func(s string) string { return "0x" + s[2:] },
	func(s string) string { return s[:1] + "_" + s[2:] },
	func(s string) string { return "+" + s[1:] },
	func(s string) string { return strings.NewReplacer(".", "x", "_", "-").Replace(s) },
	func(s string) string { return string(rune(s[0])+toFullWidth) + s[1:] },
	func(s string) string {
		return strings.NewReplacer("0", "\u0660", "s", "\u017f", "k", "\u212a").Replace(s)
	},
	func(string) string { return "constructor" },
	func(string) string { return "__init__" },
}

// toFullWidth takes an ASCII character to its wide form.
const toFullWidth = '\uff21' - 'A'
