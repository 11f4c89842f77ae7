package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

//go:embed *.tmpl style.css
var files embed.FS

//go:embed page.js
var script string

var pageTemplate = template.Must(template.Must(template.New("page.tmpl").Funcs(template.FuncMap{
	"text":           text,
	"phrase":         phrase,
	"command":        command,
	"plain":          describe.Printable,
	"log":            logText,
	"number":         describe.Number,
	"count":          describe.Count,
	"upper":          func(s report.Status) string { return strings.ToUpper(string(s)) },
	"list":           list,
	"run":            newRun,
	"diagram":        drawTranscript,
	"timeline":       timelineOf,
	"passingHistory": passingHistory,
	"reproduce":      reproduce,
	"laneX":          laneX,
	"align":          align,
}).Parse(diagram.Marks)).ParseFS(files, "*.tmpl", "style.css"))

// document is a page whose body has been rendered, so that the glossary can explain just the terms in it.
type document struct {
	*Page
	Body       template.HTML
	Glossary   Facts
	Script     template.JS
	ScriptHash string // no other script may run
}

// HTML renders the page.
func (p *Page) HTML() ([]byte, error) {
	var body strings.Builder
	if err := pageTemplate.ExecuteTemplate(&body, "body", p); err != nil {
		return nil, err
	}
	hash := sha256.Sum256([]byte(script))
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, document{
		Page: p, Body: template.HTML(body.String()), Glossary: glossary(body.String()),
		Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
	return out.Bytes(), err
}

// run is a transcript whose last step is the point of it: a failure, a weakness that is known, or an example.
type run struct {
	report.Failure
	Status report.Status
}

func newRun(f report.Failure, status report.Status) run { return run{f, status} }

// Diagram marks the last step.
func (r run) Diagram() drawing {
	d := draw(diagram.OfFailure(r.Failure), r.Transcript)
	d.Status = r.Status
	return d
}

// drawing is a diagram on a page.
type drawing struct {
	*diagram.Diagram
	Status report.Status // of its marked step
}

func drawTranscript(t traces.Transcript) drawing { return draw(diagram.New(t), t) }

func draw(d *diagram.Diagram, t traces.Transcript) drawing {
	for i, step := range d.Steps {
		d.Steps[i].Details = describe.Widen(step.Details, t.Steps[step.Number-1].Message)
	}
	return drawing{Diagram: d}
}

// laneX places a lane in percent, so that the diagram fits any screen while its text keeps its size.
func laneX(d drawing, lane int) string {
	return fmt.Sprintf("%.4g%%", 100*(float64(lane)+0.5)/float64(max(1, len(d.Lanes))))
}

// align puts a step's label by its arrow, on the side that has more room.
func align(d drawing, s diagram.Step) template.CSS {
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
