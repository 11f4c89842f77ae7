// This file turns text into HTML that wraps well. All of it escapes what it is given.

package page

import (
	"html/template"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/dealverify/dealverify/internal/describe"
)

const (
	noBreakSpace = "\u00a0"
	longestWord  = 30 // characters that fit any column of a phone
)

var (
	// The space in "C1: -1", "stage 2", "pay 100" or "100 cash", but not one that follows a comma or a full stop.
	nameAndNumber = regexp.MustCompile(`([\pL\d]:?(?:</mark>)?) ((?:<mark>)?[-+]?\d)|(\d) (cash|bytes)\b`)
	// In prose, only the space in "; 1 kill" or "(seed 7)", since a long run of words that can't break wraps badly.
	countAndNoun = regexp.MustCompile(`(; \d[\d,]*) (\pL)|(\(\pL+) (\d)`)
	wordJoints   = strings.NewReplacer(".", ".<wbr>", "/", "/<wbr>", ",", ",<wbr>", "(", "<wbr>(")
)

// text is any text. A flag in it does not break at its hyphens, nor a count from what it counts.
func text(s string) template.HTML {
	return template.HTML(countAndNoun.ReplaceAllString(string(words(s, "--")), "${1}${3}"+noBreakSpace+"${2}${4}"))
}

// command does not break at any hyphen, and copies as it was given.
func command(s string) template.HTML { return words(s, "-") }

// words lets a word that may be too long for its line break at its joints, and keeps whole one that has the hyphens.
func words(s, hyphens string) template.HTML {
	all := strings.Split(describe.Printable(s), " ")
	for i, word := range all {
		all[i] = template.HTMLEscapeString(word)
		if utf8.RuneCountInString(word) > longestWord {
			all[i] = joints(all[i])
		}
		if strings.Contains(word, hyphens) {
			all[i] = `<span class="word">` + all[i] + "</span>"
		}
	}
	return template.HTML(strings.Join(all, " "))
}

func joints(word string) string {
	if jointed := wordJoints.Replace(word); jointed != word {
		return jointed
	}
	return strings.ReplaceAll(word, "_", "_<wbr>")
}

// phrase is a text about a message or a reply, in which a number stays on the line of its name.
func phrase(s string) template.HTML { return keepTogether(text(s)) }

func keepTogether(html template.HTML) template.HTML {
	return template.HTML(nameAndNumber.ReplaceAllString(string(html), "${1}${3}"+noBreakSpace+"${2}${4}"))
}

func logText(log string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(log), "\n")
	for i, line := range lines {
		lines[i] = describe.Printable(line)
	}
	return strings.Join(lines, "\n")
}
