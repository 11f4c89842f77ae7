package compliance

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// missing stands for whatever the implementer did not supply. It is markup, so no supplied text comes out the same.
const missing = "*missing*"

// page is Markdown being written. Users' text enters it only through plain, linkOrMissing and block.
type page struct {
	strings.Builder
	format int
}

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, format+"\n\n", args...) }

func (p *page) table(header []string, rows [][]string) {
	row := func(cells []string) { fmt.Fprintf(p, "| %s |\n", strings.Join(cells, " | ")) }
	row(header)
	fmt.Fprintf(p, "%s|\n", strings.Repeat("|---", len(header)))
	for _, cells := range rows {
		row(cells)
	}
	p.WriteString("\n")
}

// block adds text verbatim, inside a fence that it can't close.
func (p *page) block(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	p.WriteString(fence + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		p.WriteString(describe.Printable(line) + "\n")
	}
	p.WriteString(fence + "\n\n")
}

// plain escapes a text for a table cell, where it then shows as it is, on one line and with no link or mention.
func (p *page) plain(text string) string {
	if p.format == linkingFormat {
		return describe.LinkedMarkdown(oneLine(text))
	}
	return describe.Markdown(oneLine(text))
}

func (p *page) orMissing(text string) string { return cmp.Or(p.plain(text), missing) }

// linkOrMissing is for an address that the implementer gives, and means to be followed.
func linkOrMissing(text string) string {
	return cmp.Or(describe.LinkedMarkdown(oneLine(text)), missing)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
