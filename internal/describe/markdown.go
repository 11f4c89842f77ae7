package describe

import (
	"strings"
	"unicode"
)

// Markdown is text that stays text in a Markdown table or list: on one line, with no markup, HTML or link.
func Markdown(s string) string { return markdown(s, true) }

// LinkedMarkdown is [Markdown] for a table cell, in which a URL or an address may show as a link.
func LinkedMarkdown(s string) string { return markdown(s, false) }

func markdown(s string, strict bool) string {
	runes := []rune(Printable(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		before, after := string(runes[max(0, i-3):i]), string(runes[i+1:min(len(runes), i+3)])
		markup := strings.ContainsRune("\\`*[]<>|&~$", r) || r == '_' && (!inWord(i-1) || !inWord(i+1))
		link := r == '#' || r == '@' || r == ':' && after == "//" || r == '.' && strings.EqualFold(before, "www")
		if bullet := i == 0 && (r == '-' || r == '+'); markup || strict && (link || bullet) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
