package page

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/dealverify/dealverify/internal/render/report"
)

// Chart shows rates, or differences between rates, each with its interval.
type Chart struct {
	Title, Text string
	Status      report.Status // "" for no badge
	Verdict     string        // as in [Case]
	Signed      bool          // it has differences, from -1 to 1, and not rates, from 0 to 1
	Rows        []ChartRow
	Notes       []string
}

// ChartRow is one outcome, with a bar for each agent.
type ChartRow struct {
	Label, Meaning string
	Bars           []Bar
}

// Bar is one estimate.
type Bar struct {
	Series   int    // from 0; it chooses the colour
	Name     string // of the series, if there are several
	Text     string // the figures
	Remark   string
	Case     string // the ID of a case that shows it, or ""
	Wrong    bool   // it counts runs that failed
	Value    float64
	Interval Span
	Bounds   *Span // a wider interval, that also allows for lost runs
}

// Span is an interval.
type Span struct{ Low, High float64 }

// Ticks label the chart's axis.
func (c Chart) Ticks() []string {
	if c.Signed {
		return []string{"−100", "0", "+100"}
	}
	return []string{"0%", "50%", "100%"}
}

// Place positions a span on the chart's axis.
func (c Chart) Place(s Span) template.CSS {
	percent := func(x float64) float64 {
		if c.Signed {
			x = (x + 1) / 2
		}
		return 100 * x
	}
	return template.CSS(fmt.Sprintf("left: %.2f%%; width: %.2f%%", percent(s.Low), percent(s.High)-percent(s.Low)))
}

// Filled is the span from 0 to the bar's value.
func (b Bar) Filled() Span { return Span{min(0, b.Value), max(0, b.Value)} }

// Class names the bar's colour.
func (b Bar) Class() string {
	const colours = 4
	if b.Wrong {
		return "wrong"
	}
	return fmt.Sprint("series-", b.Series%colours)
}

// HasBounds reports whether some chart allows for lost runs.
func (p *Page) HasBounds() bool {
	return slices.ContainsFunc(p.Charts, func(c Chart) bool {
		return slices.ContainsFunc(c.Rows, func(r ChartRow) bool {
			return slices.ContainsFunc(r.Bars, func(b Bar) bool { return b.Bounds != nil })
		})
	})
}
