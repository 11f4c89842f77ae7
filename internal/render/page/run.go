package page

import (
	"fmt"
	"html/template"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/diagram"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// run is a transcript whose last step is the point of it: a failure, a weakness that is known, or an example.
type run struct {
	report.Failure
	Status report.Status
	brief  bool
}

// Run is for a case that has a Failure.
func (c foldedCase) Run() run { return run{*c.Failure, c.Status, c.brief} }

// Reproduction carries no trace for a run that is brief.
func (r run) Reproduction() (reproduction, error) {
	if r.brief || len(r.Transcript.Steps) == 0 {
		return reproduction{Commands: r.Reproduce}, nil
	}
	return reproduce(r.Failure)
}

// Diagram marks the last step, and has what is wrong with it.
func (r run) Diagram() drawing {
	d := draw(diagram.OfFailure(r.Failure), r.Transcript)
	d.Status, d.Contrasts = r.Status, r.Contrasts(r.Differences)
	if r.brief && len(d.Steps) > 1 {
		d.Steps = d.Steps[len(d.Steps)-1:]
		d.Notes, d.Key = []string{"To draw the messages before this one, add --html FILE to the command below."}, nil
	}
	return d
}

// drawing is a diagram on a page.
type drawing struct {
	*diagram.Diagram
	Key []string

	// Of its marked step.
	Status    report.Status
	Contrasts []contrast
}

func drawTranscript(t traces.Transcript) drawing { return draw(diagram.New(t), t) }

func draw(d *diagram.Diagram, t traces.Transcript) drawing {
	for i, step := range d.Steps {
		d.Steps[i].Details = describe.Widen(step.Details, t.Steps[step.Number-1].Message)
	}
	return drawing{Diagram: d, Key: d.Key()}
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
