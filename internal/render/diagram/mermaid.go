package diagram

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Mermaid draws the diagram as a Mermaid sequence diagram.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, "    "+format+"\n", args...) }
	note := func(text string) { line("Note over %s: %s", d.everyLane(), mermaidText(text)) }
	out.WriteString("sequenceDiagram\n")
	for i, lane := range d.Lanes {
		line("participant p%d as %s", i, mermaidText(strings.TrimSuffix(lane.Name+" ("+lane.Role+")", " ()")))
	}
	if len(d.Lanes) == 0 {
		line("participant p0 as engine")
	}
	if d.Title != "" {
		note("FAIL " + d.Title)
		note(d.Rule)
	}
	for _, text := range d.Notes {
		note(text)
	}
	for _, s := range d.Steps {
		if s.Failing {
			line("rect rgba(220, 50, 50, 0.2)")
		}
		switch label := mermaidText(fmt.Sprint(s.Number, ". ", s.Message)); {
		case s.Sender == None:
			line("Note over %s: %s", d.everyLane(), label)
		case s.Addressee != None:
			line("p%d->>p%d: %s", s.Sender, s.Addressee, label)
		case s.Rejected:
			line("p%d--xp%[1]d: %s", s.Sender, label)
		default:
			line("p%d->>p%[1]d: %s", s.Sender, label)
		}
		if s.Failing && s.Details != "" {
			note(s.Details)
		}
		if result := mermaidResult(s); result != "" {
			line("Note right of p%d: %s", max(0, len(d.Lanes)-1), result)
		}
		if s.More != "" {
			note(s.More)
		}
		if s.Failing {
			for _, finding := range d.Findings {
				note(finding.Label + ": " + finding.Text)
			}
			line("end")
		}
	}
	return out.String()
}

func mermaidResult(s Step) string {
	var lines []string
	for part := range strings.SplitSeq(s.State+"; "+s.OutcomeVia(), "; ") {
		if part != "" {
			lines = append(lines, mermaidText(part))
		}
	}
	return strings.Join(lines, "<br/>")
}

func (d *Diagram) everyLane() string {
	if len(d.Lanes) < 2 {
		return "p0"
	}
	return fmt.Sprint("p0,p", len(d.Lanes)-1)
}

// Mermaid acts on a colon that follows one of these words, wherever it is.
var mermaidKeyword = regexp.MustCompile(`wrap|style|classDef`)

// mermaidText wraps a text, and spells as entities all but the characters known to mean nothing to Mermaid.
func mermaidText(text string) string {
	const columns = 56
	plain := " _-.,()/+'"
	if !mermaidKeyword.MatchString(text) {
		plain += ":"
	}
	var out strings.Builder
	for i, line := range wrap(text, columns) {
		if i > 0 {
			out.WriteString("<br/>")
		}
		for _, r := range line {
			if isLetter := unicode.IsLetter(r) && r != 'ﬂ'; isLetter || unicode.IsDigit(r) || strings.ContainsRune(plain, r) { // Mermaid marks entities with ﬂ
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, "#%d;", r)
			}
		}
	}
	return out.String()
}
