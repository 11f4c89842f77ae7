package diagram

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/rivo/uniseg"
)

//go:embed svg.tmpl
var svgSource string

var svgTemplate = template.Must(template.New("svg").Parse(svgSource + Marks))

// Marks is the template of the shapes that a drawn diagram uses, each around its origin.
const Marks = `{{define "marks"}}<circle id="dot" class="head" r="3.5"/><circle id="ring" class="ring" r="3.5"/>
<path id="right" class="head" d="M1 0l-10-5v10z"/><path id="left" class="head" d="M-1 0l10-5v10z"/>
<path id="cross" class="cross" d="M-5-5l10 10m0-10l-10 10"/>{{end}}`

// The picture's measures, in pixels. Its font is monospaced, so that text can be fitted without a browser.
const (
	margin     = 16
	gutter     = 44 // for the numbers
	laneWidth  = 116
	resultSize = 230
	cashSize   = 170
	lineHeight = 17
	charWidth  = 7.3
)

// picture is a diagram as shapes.
type picture struct {
	Width, Height int
	Title         string
	Boxes         []box
	Lines         []segment
	Marks         []mark
	Texts         []label
}

type (
	box struct {
		Class               string
		X, Y, Width, Height int
	}
	segment struct {
		Class          string
		X1, Y1, X2, Y2 int
	}
	mark struct {
		Shape string
		X, Y  int
	}
	label struct {
		Class, Text string
		X, Y        int
	}
)

// SVG draws the diagram as a picture that stands alone.
func (d *Diagram) SVG(w io.Writer) error {
	lanesEnd := gutter + max(len(d.Lanes), 3)*laneWidth
	p := &picture{Width: lanesEnd + resultSize + cashSize + margin, Title: "Messages between the parties"}
	y := margin
	if d.Title != "" {
		p.Title = "FAIL " + d.Title
		y = p.text("bad strong", p.Title, margin, y, p.Width-2*margin)
		y = p.text("", d.Rule, margin, y, p.Width-2*margin) + lineHeight
	}
	y = p.header(d.Lanes, y, lanesEnd)
	top := y
	for _, s := range d.Steps {
		y = p.step(s, y, lanesEnd)
	}
	for i := range d.Lanes {
		p.Lines = append([]segment{{"life", laneX(i), top, laneX(i), y}}, p.Lines...)
	}
	y = p.findings(d.Findings, y) + margin/2
	for _, note := range slices.Concat(d.Notes, d.Key()) {
		y = p.text("faint", note, margin, y, p.Width-2*margin)
	}
	p.Height = y + margin
	return svgTemplate.Execute(w, p)
}

func laneX(lane int) int { return gutter + lane*laneWidth + laneWidth/2 }

// text wraps a text to a width, and returns where it ends.
func (p *picture) text(class, text string, x, y, width int) int {
	for _, line := range wrap(text, int(float64(width)/charWidth)) {
		y += lineHeight
		p.Texts = append(p.Texts, label{class, line, x, y - 4})
	}
	return y
}

func (p *picture) header(lanes []Lane, top, lanesEnd int) (bottom int) {
	bottom = top + 2*lineHeight
	for i, lane := range lanes {
		y := p.text("middle strong", lane.Name, laneX(i), top, laneWidth-8)
		bottom = max(bottom, p.text("middle faint", lane.Role, laneX(i), y, laneWidth))
	}
	p.text("faint", "state and events", lanesEnd, bottom-lineHeight, resultSize)
	p.text("faint", "net cash", lanesEnd+resultSize, bottom-lineHeight, cashSize)
	return bottom + 6
}

func (p *picture) step(s Step, top, lanesEnd int) (bottom int) {
	p.Lines = append(p.Lines, segment{"rule", margin, top, p.Width - margin, top})
	y := top + 5
	class, cashClass := "", "faint"
	if s.Failing {
		class = "bad strong"
	}
	if s.CashMoved {
		cashClass = ""
	}
	p.text("faint "+class, strconv.Itoa(s.Number), margin+4, y, lanesEnd)

	// The label starts at the arrow's left end, or as near as leaves it room.
	left := max(0, s.Sender)
	if s.Addressee != None {
		left = min(left, s.Addressee)
	}
	x := max(laneX(0), min(laneX(left), lanesEnd-2*margin-int(charWidth*float64(uniseg.StringWidth(s.Message)+1)))) + 8
	arrowY := p.text(class, s.Message, x, y, lanesEnd-margin-x) + 6
	p.arrow(s, arrowY, lanesEnd)
	details := p.text("faint", s.Clock, laneX(0)+8, arrowY+4, lanesEnd-margin-laneX(0))
	details = p.text("faint", s.Details, laneX(0)+8, details, lanesEnd-margin-laneX(0))

	result := p.text("strong", s.State, lanesEnd, y, resultSize-margin)
	result = p.text("", s.OutcomeVia(), lanesEnd, result, resultSize-margin)
	bottom = max(details, result, p.text(cashClass, s.Cash, lanesEnd+resultSize, y, cashSize)) + 6
	if s.More != "" {
		bottom = p.text("strong", s.More, laneX(0)+8, bottom, lanesEnd-margin-laneX(0)) + 6
	}
	if s.Failing {
		p.Boxes = append(p.Boxes, box{"failing", margin, top, p.Width - 2*margin, bottom - top})
	}
	return bottom
}

func (p *picture) arrow(s Step, y, lanesEnd int) {
	for _, lane := range s.Copies {
		p.Marks = append(p.Marks, mark{"ring", laneX(lane), y})
	}
	if s.Sender == None {
		p.Lines = append(p.Lines, segment{"arrow dashed", laneX(0), y, lanesEnd - laneWidth/2, y})
	} else {
		p.Marks = append(p.Marks, mark{s.SenderMark(), laneX(s.Sender), y})
	}
	if s.Sender != None && s.Addressee != None {
		p.Lines = append(p.Lines, segment{"arrow", laneX(s.Sender), y, laneX(s.Addressee), y})
		p.Marks = append(p.Marks, mark{s.Direction(), laneX(s.Addressee), y})
	}
}

// SenderMark names the shape at the start of the step's arrow.
func (s Step) SenderMark() string {
	if s.Rejected {
		return "cross"
	}
	return "dot"
}

// Direction names the shape at the end of the step's arrow.
func (s Step) Direction() string {
	if s.Addressee < s.Sender {
		return "left"
	}
	return "right"
}

func (p *picture) findings(findings []Finding, top int) int {
	if len(findings) == 0 {
		return top
	}
	const textX = gutter + 80
	y := top + 4
	for _, f := range findings {
		class := "bad strong"
		if f.Label == "expected" {
			class = "good strong"
		}
		p.text(class, f.Label, gutter, y, textX)
		y = max(y+lineHeight, p.text("", f.Text, textX, y, p.Width-textX-2*margin))
	}
	p.Boxes = append(p.Boxes, box{"failing", margin, top, p.Width - 2*margin, y + 8 - top})
	return y + 8
}
