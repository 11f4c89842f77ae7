package page

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/compare"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/protocol"
)

func comparison(t *testing.T) *Page {
	config := compare.Config{
		From: protocol.Preset(protocol.V03), To: sample.ParseDialect(`{"earned":"never", "tries":"unlimited"}`),
		Bounds: []explore.Bounds{{Deals: 1, Parties: 1, Stages: 1}},
	}
	found, err := compare.Run(t.Context(), config)
	require.NoError(t, err)
	r := report.NewComparison("v0.3", "proposal.yaml", config, found)
	r.Conclude()
	return NewComparison(r, replay)
}

func endlessGame(t *testing.T) *Page {
	game := incentives.DefaultGame()
	game.FakeCash = true
	solved, err := incentives.Solve(t.Context(), sample.ParseDialect(`{"tries":"unlimited"}`), game)
	require.NoError(t, err)
	return NewIncentives(&report.Incentives{Status: report.Fail, Version: protocol.V03, Answers: report.NewAnswers(game, solved)})
}

func TestEachCellOpensItsRun(t *testing.T) {
	const opened = ".case:target"
	open := func(b tab, matrix, row, column int) {
		b.tap(fmt.Sprintf("section:nth-of-type(%d) .matrix tr:nth-child(%d) td:nth-of-type(%d) a", matrix, row+1, column))
		b.await(`document.querySelector('.case:target')?.open`)
	}
	b := visit(t, comparison(t), phone)
	assert.Equal(t, []string{"holds", "holds", "holds", "fails", "fails", "holds", "fails", "fails"}, b.texts(".matrix td a"))
	open(b, 1, 2, 2)
	assert.Contains(t, b.text(opened), "FAILS with earned: never stage 1 of d1 passed its audit")
	assert.Contains(t, b.text(opened+" .failing"), "refund 1 to C1")

	b = visit(t, comparison(t), phone)
	open(b, 1, 3, 2)
	assert.Contains(t, b.text(opened), "HOLDS with tries: unlimited")
	assert.Contains(t, b.text(opened), "pay 1 from C1")

	b = visit(t, endlessGame(t), phone)
	open(b, 2, 2, 1)
	assert.Contains(t, b.text(opened), "C gains 20")
	assert.Contains(t, b.text(opened), "Payoffs: A -8, C 30")
}

func TestEveryCellLinksToACase(t *testing.T) {
	for _, p := range []*Page{comparison(t), endlessGame(t)} {
		html := render(t, p)
		for _, m := range p.Matrices {
			for _, row := range m.Rows {
				require.Len(t, row.Cells, len(m.Columns))
				for _, cell := range row.Cells {
					assert.Contains(t, html, `<details class="case" id="`+cell.Link+`"`)
				}
			}
		}
	}
}
