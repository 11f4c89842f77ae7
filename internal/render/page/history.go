package page

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// history is a concurrent transcript. Its calls have no one order, so it has no diagram and no running cash.
type history struct {
	Hidden int
	Calls  []call
}

type call struct {
	report.Row
	Client int
	Time   string
}

func newHistory(t traces.Transcript) history {
	const mostCalls = 100
	h := history{Hidden: max(0, len(t.Steps)-mostCalls)}
	for _, row := range report.Rows(t, h.Hidden) {
		c, step := call{Row: row}, t.Steps[row.Number-1]
		if step.Call != nil {
			c.Client, c.Time = step.Call.Client, fmt.Sprint(step.Call.Start, "–", step.Call.Return)
			if step.Reply == nil {
				c.Time, c.Outcome = fmt.Sprint(step.Call.Start, "–"), "never returned"
			}
		}
		h.Calls = append(h.Calls, c)
	}
	return h
}

// timeline is a whole page, which goes into a frame of its own.
func timeline(write func(io.Writer) error) (string, error) {
	var out strings.Builder
	err := write(&out)
	// porcupine measures its text as it loads, when a sandboxed frame may have no size yet.
	const draw = "render(data)"
	html := out.String()
	if i := strings.LastIndex(html, draw); i >= 0 {
		html = html[:i] + ";(function wait() { document.body.clientWidth ? " + draw + " : setTimeout(wait, 20) })()" + html[i+len(draw):]
	}
	return html, err
}

// Scripted reports whether the page has a timeline, the only part that may run a script.
func (p *Page) Scripted() bool {
	return p.Timeline != nil || slices.ContainsFunc(p.Failures, func(f report.Failure) bool { return f.Timeline != nil })
}
