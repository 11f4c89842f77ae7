package page

import (
	"fmt"

	"github.com/dealverify/dealverify/internal/render/report"
)

// Matrix is a table whose cells open runs.
type Matrix struct {
	Title, Text string
	Columns     []string
	Rows        []MatrixRow
}

// MatrixRow is one line of it.
type MatrixRow struct {
	Label string
	Cells []Cell
}

// Cell is an answer, and the id of the case that shows it.
type Cell struct {
	Text, Link string
	Status     report.Status
}

// NewIncentives presents a game that has been concluded.
func NewIncentives(r *report.Incentives) *Page {
	p := &Page{Status: r.Status, Summary: r.Summary(), Facts: r.Facts()}
	p.addGames([]game{{r.Rules(), r.Answers}})
	return p
}

// game is one column of the tables of risks and gains.
type game struct {
	name string
	*report.Answers
}

func (p *Page) addGames(games []game) {
	risks := Matrix{
		Title: "What each side risks",
		Text:  "A's payoff is the real cash that it is paid, less the cost of what it disclosed. C's is the value of that, less the cash. A side's worst is its lowest while it is honest and nobody else is.",
	}
	gains := Matrix{
		Title: "What each coalition gains",
		Text:  "The most by which its members' summed payoff can exceed the honest one, while the others are honest. K and E have no payoff of their own.",
	}
	for _, g := range games {
		risks.Columns, gains.Columns = append(risks.Columns, g.name), append(gains.Columns, g.name)
		runs := Group{Title: "Runs: " + g.name, Status: report.Pass, Verdict: "RUNS"}
		cell := func(answer any, run *report.Played) Cell {
			c := playedCase(run)
			c.ID = fmt.Sprint("game-", len(p.Groups), "-", len(runs.Cases))
			runs.Cases = append(runs.Cases, c)
			return Cell{fmt.Sprint(answer), c.ID, c.Status}
		}
		honest := g.AllHonest.Payoffs
		risks.put("all honest", cell(fmt.Sprintf("A %d, C %d", honest.Agent, honest.Counterparty), g.AllHonest))
		for _, r := range g.Risks() {
			risks.put(r.Name, cell(r.Worst, r.Played))
		}
		for _, endless := range g.Endless() {
			risks.put(endless.Name, cell("never closes", endless))
		}
		for _, c := range g.Coalitions {
			gains.put(c.Name, cell(c.Gain, c.Played))
		}
		p.Groups = append(p.Groups, runs)
	}
	if len(games) > 0 {
		p.Matrices = append(p.Matrices, risks.padded(), gains)
	}
}

// put fills the last column's cell of the row with the label, which may be new.
func (m *Matrix) put(label string, cell Cell) {
	i := 0
	for i < len(m.Rows) && m.Rows[i].Label != label {
		i++
	}
	if i == len(m.Rows) {
		m.Rows = append(m.Rows, MatrixRow{Label: label})
	}
	m.Rows[i].pad(len(m.Columns) - 1)
	m.Rows[i].Cells = append(m.Rows[i].Cells, cell)
}

func (m Matrix) padded() Matrix {
	for i := range m.Rows {
		m.Rows[i].pad(len(m.Columns))
	}
	return m
}

func (r *MatrixRow) pad(cells int) {
	for len(r.Cells) < cells {
		r.Cells = append(r.Cells, Cell{Text: "none"})
	}
}

func playedCase(run *report.Played) Case {
	c := Case{Name: run.Name, Remark: run.Claim, Status: report.Pass, Verdict: "SAFE"}
	switch {
	case run.Loop > 0:
		c.Status, c.Verdict = report.Unknown, "ENDLESS"
	case run.Fails:
		c.Status, c.Verdict, c.Failure = report.Fail, "", &run.Run
		return c
	}
	c.Description, c.Transcript = run.Run.Story[0], run.Run.Transcript
	return c
}
