package page

import (
	"cmp"
	"html/template"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
)

// contrast is two values, with the parts marked in which they differ.
type contrast struct {
	ExpectedLabel, GotLabel string
	Expected, Got           template.HTML
}

// fieldNames are for the fields of a reply whose own names would mislead in a label.
var fieldNames = map[string]string{"ok": "decision", "to": "recipients"}

// Contrasts labels each difference with the part of the reply that it is in.
func (r run) Contrasts(differences []checker.Difference) (all []contrast) {
	for _, d := range differences {
		c := contrast{ExpectedLabel: r.ExpectedLabel() + " " + cmp.Or(fieldNames[d.Field], d.Field), GotLabel: r.GotLabel()}
		c.Expected, c.Got = markDifferences(d.Expected, d.Got)
		all = append(all, c)
	}
	return all
}

// Contrasts has the case's one.
func (c foldedCase) Contrasts() []contrast {
	expected, got := markDifferences(c.Expected, c.Got)
	return []contrast{{"expected", "got", expected, got}}
}

var (
	token   = regexp.MustCompile(`-?[\pL\d_]+|(?s:.)`)
	wordEnd = regexp.MustCompile(`[\pL\d_]$`)
)

func markDifferences(expected, got string) (template.HTML, template.HTML) {
	a, b := token.FindAllString(describe.Printable(expected), -1), token.FindAllString(describe.Printable(got), -1)
	differsA, differsB := make([]bool, len(a)), make([]bool, len(b))
	for _, d := range lcs.DiffLines(a, b) {
		for i := d.Start; i < d.End; i++ {
			differsA[i] = true
		}
		for i := d.ReplStart; i < d.ReplEnd; i++ {
			differsB[i] = true
		}
	}
	if !sharesWord(a, differsA) { // then all would be marked, which says nothing
		return phrase(expected), phrase(got)
	}
	return marked(a, differsA), marked(b, differsB)
}

func isWord(token string) bool { return wordEnd.MatchString(token) }

func sharesWord(tokens []string, differs []bool) bool {
	for i, token := range tokens {
		if !differs[i] && isWord(token) {
			return true
		}
	}
	return false
}

// marked marks each run of tokens that differ. A lone space or sign that happens to match does not end a run.
func marked(tokens []string, differs []bool) template.HTML {
	for i := 1; i < len(tokens)-1; i++ {
		differs[i] = differs[i] || differs[i-1] && differs[i+1] && !isWord(tokens[i])
	}
	var out template.HTML
	for start, end := 0, 0; start < len(tokens); start = end {
		for end < len(tokens) && differs[end] == differs[start] {
			end++
		}
		if run := text(strings.Join(tokens[start:end], "")); differs[start] {
			out += "<mark>" + run + "</mark>"
		} else {
			out += run
		}
	}
	return keepTogether(out)
}
