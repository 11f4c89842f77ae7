package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/report"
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
	"run":            func(f report.Failure) run { return run{Failure: f, Status: report.Fail} },
	"diagram":        drawTranscript,
	"timeline":       timelineOf,
	"passingHistory": passingHistory,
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
