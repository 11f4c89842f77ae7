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
	wordJoints    = strings.NewReplacer(".", ".<wbr>", "/", "/<wbr>", "_", "_<wbr>", "(", "<wbr>(")
)

// text is any text. A word that may be too long for its line breaks at its joints.
func text(s string) template.HTML {
	words := strings.Split(describe.Printable(s), " ")
	for i, word := range words {
		if words[i] = template.HTMLEscapeString(word); utf8.RuneCountInString(word) > longestWord {
			words[i] = wordJoints.Replace(words[i])
		}
	}
	return template.HTML(strings.Join(words, " "))
}

// phrase is a text about a message or a reply, in which a number stays on the line of its name.
func phrase(s string) template.HTML { return keepTogether(text(s)) }

func keepTogether(html template.HTML) template.HTML {
	return template.HTML(nameAndNumber.ReplaceAllString(string(html), "${1}${3}"+noBreakSpace+"${2}${4}"))
}

// command keeps a flag or a file's name from breaking at a hyphen, and copies as it was given.
func command(s string) template.HTML {
	words := strings.Split(template.HTMLEscapeString(describe.Printable(s)), " ")
	for i, word := range words {
		if strings.Contains(word, "-") {
			words[i] = "<span>" + word + "</span>"
		}
	}
	return template.HTML(strings.Join(words, " "))
}

func logText(log string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(log), "\n")
	for i, line := range lines {
		lines[i] = describe.Printable(line)
	}
	return strings.Join(lines, "\n")
}
