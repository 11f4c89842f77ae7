package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/report"
)

//go:embed *.tmpl style.css
var files embed.FS

var pageTemplate = template.Must(template.Must(template.New("page.tmpl").Funcs(template.FuncMap{
	"text":      describe.Printable,
	"log":       logText,
	"number":    describe.Number,
	"upper":     func(s report.Status) string { return strings.ToUpper(string(s)) },
	"diagram":   diagram.New,
	"ofFailure": diagram.OfFailure,
	"arrange":   arrange,
	"history":   newHistory,
	"timeline":  timeline,
	"legend":    func() string { return diagram.Legend },
	"laneX":     laneX,
	"align":     align,
}).Parse(diagram.Marks)).ParseFS(files, "*.tmpl", "style.css"))

// HTML renders the page.
func (p *Page) HTML() ([]byte, error) {
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, p)
	return out.Bytes(), err
}

type foldedCase struct {
	Case
	Open bool
}

// arrange puts the worst cases first. One fault can fail many, so only a few start unfolded.
func arrange(cases []Case) []foldedCase {
	const mostOpen = 3
	var all []foldedCase
	for _, status := range []report.Status{report.Fail, report.Unknown, report.Pass} {
		for _, c := range cases {
			if c.Status == status {
				all = append(all, foldedCase{c, len(cases) == 1 || status == report.Fail && len(all) < mostOpen})
			}
		}
	}
	return all
}

func logText(log string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(log), "\n")
	for i, line := range lines {
		lines[i] = describe.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// laneX places a lane in percent, so that the diagram fits any screen while its text keeps its size.
func laneX(d *diagram.Diagram, lane int) string {
	return fmt.Sprintf("%.2f%%", 100*(float64(lane)+0.5)/float64(max(1, len(d.Lanes))))
}

// align puts a step's label by its arrow, on the side that has more room.
func align(d *diagram.Diagram, s diagram.Step) template.CSS {
	left, right, last := s.Sender, s.Sender, len(d.Lanes)-1
	if s.Addressee != diagram.None {
		left, right = min(left, s.Addressee), max(right, s.Addressee)
	}
	switch {
	case last < 1 || left < 0:
		return "text-align: center"
	case left > last-right:
		return template.CSS("text-align: right; margin-right: " + laneX(d, last-right))
	}
	return template.CSS("margin-left: " + laneX(d, left))
}
