package save

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// Incentives writes each run in which an honest side loses or a coalition gains, and lists them as the failures.
// A run that answers several questions is written once.
func (s *Saver) Incentives(r *report.Incentives) {
	var saved report.Report
	for _, p := range r.Failing() {
		i := slices.IndexFunc(saved.Failures, func(f report.Failure) bool {
			return slices.EqualFunc(f.Transcript.Messages(), p.Sent, protocol.Message.Equal)
		})
		if i < 0 {
			s.Save(&saved, &p.Run, p.Run.Transcript)
			saved.Failures = append(saved.Failures, p.Run)
		} else {
			p.Run.Trace, p.Run.Reproduce = saved.Failures[i].Trace, saved.Failures[i].Reproduce
		}
		p.Trace = p.Run.Trace
		p.Run.Story = append(p.Run.Story, "Every reply follows the rules, so its replay passes.")
		r.Failures = append(r.Failures, p.Run)
	}
	s.NoteLeftovers(&saved)
	r.Notes = append(r.Notes, saved.Notes...)
}

// Comparison writes the runs of the changes, the effects and the games to a folder, unless that is "".
func (s *Saver) Comparison(r *report.Comparison, dir string) {
	if dir == "" {
		return
	}
	write := func(name string, run *report.Failure) string {
		if err := s.example(run, dir, name); err != nil {
			r.Notes = append(r.Notes, err.Error())
		} else {
			r.Folder = dir
		}
		return run.Trace
	}
	for _, change := range r.Differences {
		if change.Shortest != nil {
			change.Trace = write("change-"+change.Option, change.Shortest)
		}
	}
	for i, e := range r.Effects {
		e.Trace = write("property-"+fileName(e.Property, i), &e.Run)
		if e.Loop > 0 {
			e.Run.Reproduce = nil // a replay shows one turn, and passes
		}
	}
	for _, g := range r.Games {
		for side, answers := range map[string]*report.Answers{"from": g.From, "to": g.To} {
			if answers == nil {
				continue
			}
			for _, p := range slices.Concat(answers.Failing(), answers.Endless()) {
				question := strings.NewReplacer("'s ", "-", " ", "-", "+", "").Replace(p.Name)
				p.Trace = write(fmt.Sprint(side, "-", report.Mode(g.Game), "-", question), &p.Run)
			}
		}
	}
}
