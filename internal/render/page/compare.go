package page

import (
	"fmt"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/compare"
	"github.com/dealverify/dealverify/internal/render/report"
)

// NewComparison presents a comparison that has been concluded.
func NewComparison(c *report.Comparison, replay Replay) *Page {
	p := &Page{Status: c.Status, Verdict: c.Verdict(), Summary: c.Summary(), Facts: c.Facts()}
	var games []game
	for _, g := range c.Games {
		for _, side := range []game{{c.FromName, g.From}, {c.ToName, g.To}} {
			if side.Answers != nil {
				games = append(games, game{side.name + ", " + report.Mode(g.Game), side.Answers})
			}
		}
	}
	p.Groups = withCases(changes(c.Differences))
	if c.Status == report.Pass && len(c.Effects) > 0 {
		p.addEffects(c, replay)
	}
	p.addGames(games)
	return p
}

func changeID(option string) string { return "change-" + option }

func changes(all []*report.Change) Group {
	g := Group{Title: "Changes", Status: report.Unknown, Verdict: "DIFFERS", Text: "Each with a shortest transcript on whose last message it does something else."}
	for _, change := range all {
		c := Case{ID: changeID(change.Option), Name: change.Option, Remark: change.Values(), Status: g.Status, Verdict: g.Verdict}
		c.Description = "It decides " + change.Meaning + "."
		if change.Run == nil {
			c.Description += " " + report.NeverShows
		}
		c.Failure = change.Run
		g.Cases = append(g.Cases, c)
	}
	return g
}

func (p *Page) addEffects(c *report.Comparison, replay Replay) {
	m := Matrix{
		Title: "Changes against properties",
		Text:  fmt.Sprintf("Each line between the first and the last is %s with just those changes. A cell opens the run that breaks the property or, where it holds, what becomes of that run.", c.FromName),
	}
	type line struct {
		label string
		compare.Variant
	}
	lines := []line{{c.FromName, c.Found.From}}
	for _, v := range c.Found.Between {
		lines = append(lines, line{"with " + c.Settings(v.Changes), v})
	}
	lines = append(lines, line{c.ToName, c.Found.To})
	for _, l := range lines {
		m.Rows = append(m.Rows, MatrixRow{Label: l.label})
	}
	for column, e := range c.Found.Effects {
		m.Columns = append(m.Columns, e.Property)
		runs := Group{Title: "Runs: " + e.Property, Text: "The property: " + e.Text, Status: report.Pass, Verdict: "RUNS"}
		for row, l := range lines {
			run := verdictCase(e, l.Verdicts[e.Property], replay)
			run.ID, run.Name = fmt.Sprint("run-", row, "-", column), l.label
			runs.Cases = append(runs.Cases, run)
			m.Rows[row].Cells = append(m.Rows[row].Cells, Cell{strings.ToLower(run.Verdict), run.ID, run.Status})
		}
		p.Groups = append(p.Groups, runs)
	}
	p.Matrices = append(p.Matrices, m)
}

func verdictCase(e compare.Effect, v compare.Verdict, replay Replay) Case {
	run := report.RunOf(e, v.Run)
	run.Trace, run.Reproduce = e.Property, []string{replay(e.Property)} // it was not saved, but the page carries it
	switch v.Status {
	case checker.Failed:
		if v.Run.Loop > 0 {
			run.Reproduce = nil // a replay shows one turn, and passes
		}
		return Case{Status: report.Fail, Verdict: "FAILS", Remark: v.Run.Detail, Failure: &run}
	case checker.Seen:
		return Case{Status: report.Pass, Verdict: "SEEN", Remark: "an example of " + e.Property, Failure: &run}
	case checker.NeverSeen:
		return Case{Status: report.Fail, Verdict: "NEVER SEEN", Remark: "the messages that are an example elsewhere", Transcript: run.Transcript}
	}
	return Case{Status: report.Pass, Verdict: "HOLDS", Remark: "the messages that break " + e.Property + " elsewhere", Transcript: run.Transcript}
}
