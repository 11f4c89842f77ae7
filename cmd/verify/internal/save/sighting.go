package save

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dealverify/dealverify/cmd/verify/internal/terminal"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/finding"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// logEvery spaces the lines of progress where there is no terminal.
const logEvery = 2 * time.Second

// shrinkFurther follows the story of a failure whose shrinking ran out of time.
const shrinkFurther = "To go on, give the trace to verify shrink, with a longer --shrink-time."

// sighting is the failure that is being shrunk.
type sighting struct {
	file        *finding.File
	first, told time.Time
	shortest    int
}

func (s *Saver) announce(failing traces.Transcript, file *finding.File, saved bool) sighting {
	news := "found a failure of " + describe.Count(len(failing.Steps), "message")
	if name := cmp.Or(failing.Meta.Rule, failing.Meta.Property); name != "" {
		news += " (" + name + ")"
	}
	if saved {
		news += ", saved in " + file.Path
	}
	if s.ShrinkTime > 0 {
		news += fmt.Sprint("; shrinking it for up to ", s.ShrinkTime)
	}
	s.Status.Say("%s", describe.Printable(news))
	return sighting{file: file, first: time.Now(), told: time.Now(), shortest: len(failing.Steps)}
}

func (s *sighting) showProgress(status terminal.Progress, messages int) {
	s.shortest = min(s.shortest, messages)
	news := fmt.Sprintf("shrinking: %s after %s", describe.Count(s.shortest, "message"), report.Seconds(time.Since(s.first).Seconds()))
	status.Show("%s", news)
	if !status.Shows() && time.Since(s.told) >= logEvery {
		s.told = time.Now()
		status.Say("%s", news)
	}
}
